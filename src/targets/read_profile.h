#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "targets/profile.h"

namespace litho::targets {

/// Reads a profile's text. `read_parent` is given what its `extends` says. Throws `Error`, with the line, on a mistake.
Profile read_profile(std::string_view text, const std::string& default_name,
                     FunctionRef<Profile(const std::string&)> read_parent);

}  // namespace litho::targets
