#pragma once

#include "exit_status.h"
#include "options.h"

namespace litho::cli {

/// `litho targets`.
ExitStatus execute(const TargetsOptions& options);

/// `litho backends`.
ExitStatus execute(const BackendsOptions& options);

}  // namespace litho::cli
