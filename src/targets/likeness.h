/// A large model has thousands of operators but few that differ, and most rules need only be asked of one of each.
#pragma once

#include <string>

#include "targets/expression.h"

namespace litho::targets {

/// Equal for operators with the same name, options, axes and bounds, whose operands have the same types, shapes and
/// quantisation.
std::string likeness_of(const OperatorFacts& op);

/// Whether it has one value for all operators of one likeness.
bool follows_from_likeness(const Expression& expression);

}  // namespace litho::targets
