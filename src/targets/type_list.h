/// The `types` of a row.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "targets/profile.h"
#include "targets/wording.h"

namespace litho::targets {

void add_unique(std::vector<DType>& types, const std::vector<DType>& more);

/// Adds a type, a set of types or a signature. Throws `Error` on a mistake.
void add_types(TypeList& list, std::string_view text, const TypeSets& type_sets);

/// An entry for each plain type and each signature.
std::vector<std::string> word_types(const TypeList& list);

/// Nothing if the list takes the operator's types.
std::optional<Failure> check_types(const TypeList& list, const OperatorFacts& op);

}  // namespace litho::targets
