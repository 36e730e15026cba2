#pragma once

#include "plan/backend.h"

namespace litho::cpu {

/// A reduction by `Max` or `Min`.
plan::Lowering lower_extreme(const plan::Site& site);
plan::Lowering lower(const ir::ArgExtreme& extreme, const plan::Site& site);
plan::Lowering lower(const ir::TopK& top_k, const plan::Site& site);

}  // namespace litho::cpu
