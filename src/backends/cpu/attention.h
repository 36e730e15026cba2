#pragma once

#include "plan/backend.h"

namespace litho::cpu {

plan::Lowering lower(const ir::Attention& attention, const plan::Site& site);

}  // namespace litho::cpu
