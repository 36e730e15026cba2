#pragma once

#include <cstdint>
#include <optional>

#include "base/function_ref.h"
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
void for_each_member(const Subject& subject, const Context& context, FunctionRef<void(const Member&)> visit);

/// The tensor that a subject means just now.
Member resolve(const Subject& subject, const Context& context);

Value evaluate(const Expression& expression, const Context& context);

enum class Truth : std::uint8_t { False, True, Absent, Unreadable };

Truth test(const Expression& expression, const Context& context);

/// Visits a context for each member of the group, or without a group, the one given.
template <typename Visit>
void for_each_context(const std::optional<Subject>& group, const Context& context, const Visit& visit) {
  if (group) {
    for_each_member(*group, context, [&](const Member& member) { visit(Context{context.model, context.op, member}); });
  } else {
    visit(context);
  }
}

}  // namespace litho::targets
