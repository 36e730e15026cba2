#pragma once

#include <vector>

#include "backends/cpu/microkernels.h"

namespace litho::cpu {

/// The sets that were built and that this processor can run, the best first.
std::vector<const Microkernels*> available_sets();

}  // namespace litho::cpu
