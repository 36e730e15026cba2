/// Conditions in English, so that a profile need not say each thing twice. All of it is safe to print.
#pragma once

#include <string>
#include <vector>

#include "targets/evaluate.h"

namespace litho::targets {

/// As in: the rank of input 0.
std::string name_of(const Expression& expression);

/// As in: each input.
std::string name_of(const Subject& subject);

/// As in: input 1 ("weights").
std::string name_of(const Member& member);
/// Whether what is said of the operator may quote the name of a tensor.
bool names_an_operand(const OperatorFacts& op);

/// As in: the rank of input 0 is 4.
std::string word_fact(const Expression& condition);

/// As in: stride_w must be at most 3, if padding is SAME. `when` may be null.
std::string word_requirement(const Expression& required, const Expression* when);

struct Failure {
  std::string found;
  std::string limit;
};

/// Why a condition does not hold.
Failure word_failure(const Expression& condition, const Context& context);

/// The text itself, or in quotes if something in it has to be escaped.
std::string printable(std::string_view text);

/// As in: a, b or c.
std::string word_list(const std::vector<std::string>& items, std::string_view conjunction);

}  // namespace litho::targets
