/// A profile's answers.
#pragma once

#include <string>
#include <vector>

#include "litho/target.h"
#include "targets/profile.h"
#include "tflite/model.h"

namespace litho::targets {

/// Fills in the findings and the operators of a report, but not its totals.
Report check_model(const Profile& profile, const tflite::Model& model);

/// The operator may have the name of a row.
Support check_operator(const Profile& profile, const Operator& op);

std::vector<SupportRow> support_table(const Profile& profile);

/// The rules that the table leaves out, because they name no operator.
std::vector<std::string> general_restrictions(const Profile& profile);

}  // namespace litho::targets
