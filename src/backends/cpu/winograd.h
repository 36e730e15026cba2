#pragma once

#include <optional>

#include "plan/backend.h"

namespace litho::cpu {

/// For a 3 x 3 convolution that Winograd's method makes faster. Integer results stay exact.
std::optional<plan::Plan> plan_winograd(const plan::Site& site);

}  // namespace litho::cpu
