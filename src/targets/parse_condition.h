#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "targets/expression.h"

namespace litho::targets {

using TypeSets = std::map<std::string, std::vector<DType>, std::less<>>;

/// The names that a condition may use, beyond the measures.
struct Vocabulary {
  const TypeSets& type_sets;
  /// The operators that it will be asked of, whose options it may name.
  std::vector<std::string> builtins;
  std::vector<std::string> customs;
};

// Each throws `Error` on a mistake, with a suggestion if it is a misspelt name.

Condition parse_condition(std::string_view text, const Vocabulary& vocabulary);

/// As in `inputs[1, 2]`.
Subject parse_subject(std::string_view text);

/// The name of a type, or of a set of them.
std::vector<DType> parse_types(std::string_view name, const TypeSets& type_sets);

}  // namespace litho::targets
