#pragma once

#include <vector>

#include "plan/backend.h"

namespace litho::cpu {

/// Joins chains of convolutions and pools into bands, where that saves more than it costs. A band runs them together
/// over a few rows at a time, so that what passes between them stays in the cache, and its threads meet only once.
/// There is a step for each node of the partition.
std::vector<plan::Step> join_bands(std::span<const plan::PlannedNode> partition, std::vector<plan::Step> steps,
                                   plan::Resources& resources);

}  // namespace litho::cpu
