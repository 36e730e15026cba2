/// Where profiles come from: the library itself, or the user's files.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "targets/profile.h"

namespace litho::targets {

/// In alphabetical order.
std::vector<std::string_view> builtin_profile_names();

/// Each is read when it is first asked for. Throws `Error` if there is none of that name.
std::shared_ptr<const Profile> builtin_profile(std::string_view name);

/// Whether a target's name is the path of a profile.
bool is_profile_path(std::string_view name);

/// Throws `Error`, with the file and the line, on a mistake.
Profile load_profile(const std::filesystem::path& path);

}  // namespace litho::targets
