#pragma once

#include "plan/backend.h"

namespace litho::cpu {

plan::Lowering lower(const ir::RealFft& fft, const plan::Site& site);
plan::Lowering lower(const ir::ComplexPart& complex_part, const plan::Site& site);

}  // namespace litho::cpu
