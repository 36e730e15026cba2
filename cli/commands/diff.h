#pragma once

#include <optional>
#include <string>
#include <vector>

#include "difference.h"
#include "exit_status.h"
#include "litho/model.h"
#include "options.h"

namespace litho::cli {

struct TensorDifference {
  int tensor = 0;
  std::optional<int> op;  ///< The operator that writes it, if any does.
  Difference difference;
};

struct DiffReport {
  std::string path;
  const SubgraphInfo* subgraph = nullptr;
  SessionOptions options;
  SessionOptions against;
  double tolerance = 0;
  std::vector<TensorDifference> layers;   ///< Every operator's results, from runs that keep them all.
  std::vector<TensorDifference> outputs;  ///< From ordinary runs, in which operators are fused.

  /// Null if all layers agree.
  const TensorDifference* first_difference() const;
  bool differs() const;
};

/// `litho diff`.
ExitStatus execute(const DiffOptions& options);

}  // namespace litho::cli
