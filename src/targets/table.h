/// What a profile supports, in words.
#pragma once

#include <string>
#include <vector>

#include "litho/target.h"
#include "targets/profile.h"

namespace litho::targets {

std::vector<SupportRow> support_table(const Profile& profile);

/// The rules that the table leaves out, because they name no operator.
std::vector<std::string> general_restrictions(const Profile& profile);

}  // namespace litho::targets
