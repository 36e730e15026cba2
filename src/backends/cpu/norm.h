#pragma once

#include "plan/backend.h"

namespace litho::cpu {

plan::Lowering lower(const ir::Norm& norm, const plan::Site& site);
plan::Lowering lower(const ir::Softmax& softmax, const plan::Site& site);
plan::Lowering lower(const ir::ByteSoftmax& softmax, const plan::Site& site);

}  // namespace litho::cpu
