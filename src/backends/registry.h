/// The backends by name. Safe to use from any thread.
#pragma once

#include <memory>
#include <string_view>

#include "plan/backend.h"

namespace litho {

/// Litho's own, and then those from outside in the order of their registration. Some may be unavailable here.
plan::Backends registered_backends();

/// Fails, naming those that there are, if no backend has that name.
std::shared_ptr<const plan::Backend> find_backend(std::string_view name);

/// Puts a backend in the place of the one from outside that has the name, if any. A null one only removes.
/// Fails if the name is that of one of Litho's own.
void replace_backend(std::string_view name, std::shared_ptr<const plan::Backend> backend);

}  // namespace litho
