#pragma once

#include "plan/backend.h"

namespace litho::cpu {

/// Of a matrix product that `ir::is_dynamic_range`.
plan::Lowering lower_dynamic_range(const plan::Site& site);

}  // namespace litho::cpu
