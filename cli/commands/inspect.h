#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "entry_point.h"
#include "exit_status.h"
#include "options.h"

namespace litho::cli {

/// All of a model's operators of one name.
struct OperatorCount {
  std::string name;
  bool is_custom = false;
  std::size_t count = 0;
  std::int64_t macs = 0;
};

struct InspectReport {
  const EntryPoint* entry = nullptr;
  std::string path;
  bool full = false;
  std::vector<OperatorCount> operators;  ///< The most work first.
  std::int64_t macs = 0;
  std::size_t weight_bytes = 0;
  std::optional<MemoryUse> memory;  ///< If the model can be built.
  std::string problem;              ///< If it cannot, why.
};

/// `litho inspect`.
ExitStatus execute(const InspectOptions& options);

}  // namespace litho::cli
