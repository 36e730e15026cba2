#pragma once

#include <string>
#include <vector>

#include "answer.h"
#include "exit_status.h"
#include "options.h"

namespace litho::cli {

struct CheckReport {
  std::string path;
  Model model;
  bool is_overview = false;  ///< No target was named.
  std::vector<Answer> answers;
};

/// `litho check`.
ExitStatus execute(const CheckOptions& options);

}  // namespace litho::cli
