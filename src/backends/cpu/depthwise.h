#pragma once

#include <optional>

#include "plan/backend.h"

namespace litho::cpu {

/// For a convolution that makes each channel from that channel alone.
std::optional<plan::Plan> plan_depthwise(const plan::Site& site);

}  // namespace litho::cpu
