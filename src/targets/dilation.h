/// TensorFlow writes a dilated convolution as SPACE_TO_BATCH_ND, a plain convolution and BATCH_TO_SPACE_ND.
#pragma once

#include "targets/facts.h"

namespace litho::targets {

/// Whether `op` is the first or the last of such a chain. Reshapes that add or drop sizes of 1 may stand on each side
/// of the convolution, as they do for a sequence.
bool dilates(const OperatorFacts& op);

}  // namespace litho::targets
