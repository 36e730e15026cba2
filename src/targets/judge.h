/// A profile's answers.
#pragma once

#include "litho/target.h"
#include "targets/profile.h"

namespace litho::targets {

/// Fills in the findings and the operators of a report, but not its totals.
Report check_model(const Profile& profile, const ModelFacts& facts);

/// The operator may have the name of a row.
Support check_operator(const Profile& profile, const Operator& op);

}  // namespace litho::targets
