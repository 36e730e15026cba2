/// What rules ask of the nodes behind a value.
#pragma once

#include <optional>

#include "passes/editor.h"

namespace litho::passes {

/// The primitive of a node that may be null, if it is of that type.
template <typename Primitive>
const Primitive* primitive(const Node* node) {
  return node != nullptr ? node->op.as<Primitive>() : nullptr;
}

bool is_function(const Node* node, ir::Unary::Function function);
bool is_function(const Node* node, ir::Binary::Function function);
bool is_alias(const Node* node);
/// Each element of the result depends on the elements at the same place alone, in one way for all places.
bool is_elementwise(const Node& node);
/// The clamp that ends the standard's float arithmetic. It changes only infinities, so patterns look through it.
bool is_finite_clamp(const Node* node);
/// A clamp of floats from `min` up.
bool is_lower_bound(const Node* node, double min);

/// The value whose bytes these are, before any reshapes.
ValueId unreshaped(const Editor& editor, ValueId id);
/// Adds a reshape only if one is needed, and never a second in a row.
ValueId reshaped(Editor& editor, ValueId id, const Shape& shape);

/// The plain node that makes a value, before any reshapes, if nothing else reads what it makes.
const Node* sole_producer(const Editor& editor, ValueId id);
/// Goes back through the reshapes and finite clamps that have no other reader.
ValueId peel(const Editor& editor, ValueId id);
/// `sole_producer`, before finite clamps too.
const Node* sole_float_producer(const Editor& editor, ValueId id);

/// The number, if the value is a finite float32 constant of one element.
std::optional<float> scalar_of(const Editor& editor, ValueId id);
/// Whether two constants differ by no more than the roundings of a few float operations.
bool is_about(double a, double b);

/// A float value as a constant factor times another.
struct Scaled {
  ValueId value;
  double factor;
};
/// If a node multiplies or divides by a scalar that is not zero.
std::optional<Scaled> as_scaled(const Editor& editor, const Node* node);

/// Whether an operand has one element, or one for each index of the last axis of `result`.
bool is_per_channel(const ir::TensorType& operand, const ir::TensorType& result);

/// Tries `match(a, b)` on a node's two operands in both orders. Gives the first result that is not `ValueId::None`.
ValueId in_either_order(const Node& node, FunctionRef<ValueId(ValueId, ValueId)> match);

}  // namespace litho::passes
