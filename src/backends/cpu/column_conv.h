#pragma once

#include <optional>

#include "plan/backend.h"

namespace litho::cpu {

/// For a convolution of images one pixel wide, as converters make of sequences. Kernels work along rows, so it runs
/// with height and width swapped, which moves no data.
std::optional<plan::Plan> plan_column(const plan::Site& site);

}  // namespace litho::cpu
