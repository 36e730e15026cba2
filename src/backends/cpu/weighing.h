#pragma once

#include "plan/backend.h"

namespace litho::cpu {

/// Whether a convolution makes each result from its own run of one pixel's channels, as SVDF's does.
/// As matrix products, those would each be one column wide.
bool weighs_runs(const plan::Site& site);

plan::Plan plan_weighing(const plan::Site& site);

}  // namespace litho::cpu
