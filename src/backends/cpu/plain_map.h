#pragma once

#include "plan/backend.h"

namespace litho::cpu {

/// The elementwise primitives that have no microkernel, such as comparisons and integer arithmetic: their own
/// functions, in loops that the compiler can vectorise.
plan::Lowering lower_plain_map(const plan::Site& site);

}  // namespace litho::cpu
