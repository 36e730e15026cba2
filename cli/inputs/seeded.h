#pragma once

#include <vector>

#include "entry_point.h"

namespace litho::cli {

/// Fills inputs with values that the model is likely to take. A seed gives the same values on every machine.
void feed_seeded(const std::vector<const Port*>& inputs, int seed, Session& session);

}  // namespace litho::cli
