/// A large model has thousands of operators but few that differ, and most rules need only be asked of one of each.
#pragma once

#include <vector>

#include "targets/expression.h"

namespace litho::targets {

/// A number for each operator, by subgraph. It is the same for those with the same name, options, axes and bounds,
/// whose operands have the same types, shapes and quantisation.
std::vector<std::vector<int>> find_likenesses(const ModelFacts& model);

/// Whether it has one value for all operators of one likeness.
bool follows_from_likeness(const Expression& expression);

}  // namespace litho::targets
