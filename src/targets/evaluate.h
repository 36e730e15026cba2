#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "targets/expression.h"

namespace litho::targets {

/// A tensor, and its place in the list that a subject drew it from.
struct Member {
  TensorFacts tensor;
  TensorList list = TensorList::Inputs;
  int position = 0;
};

/// What a condition is asked of.
struct Context {
  const ModelFacts& model;
  const OperatorFacts* op = nullptr;  ///< Null for a rule about the model.
  Member member;                      ///< Of the condition's group, if it names one.
};

/// Those that are left out too, unless the subject is a whole list.
std::vector<Member> members_of(const Subject& subject, const Context& context);

/// The tensor that a subject means just now.
Member resolve(const Subject& subject, const Context& context);

Value evaluate(const Expression& expression, const Context& context);

enum class Truth : std::uint8_t { False, True, Absent, Unreadable };

Truth test(const Expression& expression, const Context& context);

/// A context for each member of the group, or without a group, the one given.
std::vector<Context> contexts_for(const std::optional<Subject>& group, const Context& context);

}  // namespace litho::targets
