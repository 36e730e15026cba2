#pragma once

#include "plan/backend.h"

namespace litho::cpu {

plan::Lowering lower(const ir::ReadState& read, const plan::Site& site);
plan::Lowering lower(const ir::WriteState& write, const plan::Site& site);

}  // namespace litho::cpu
