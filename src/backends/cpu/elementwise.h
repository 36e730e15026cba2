#pragma once

#include "plan/backend.h"

namespace litho::cpu {

/// Whether each result comes from the operands' elements at its own place. No shape decides how these are lowered.
bool is_elementwise(const ir::Op& op);

plan::Lowering lower_elementwise(const plan::Site& site);

}  // namespace litho::cpu
