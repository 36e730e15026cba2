#include <cfloat>

#include "passes/match.h"
#include "passes/passes.h"

namespace litho::passes {
namespace {

bool is_identity(const ir::Lookup& lookup) {
  std::uint8_t expected = 0;
  return std::ranges::all_of(lookup.table, [&](std::uint8_t entry) { return entry == expected++; });
}

/// Whether a value is the largest in each window of numbers that have been clamped to finite ones.
bool is_finite_maximum(const Editor& editor, ValueId id) {
  const Node* node = editor.producer(id);
  const auto* pool = primitive<ir::Pool>(node);
  if (pool == nullptr || pool->function != ir::Pool::Max) {
    return false;
  }
  const auto* clamp = primitive<ir::Clamp>(editor.producer(unreshaped(editor, node->inputs[0])));
  return clamp != nullptr && clamp->min >= -FLT_MAX && clamp->max <= FLT_MAX;
}

bool clamps_nothing(const Editor& editor, const Node& node, const ir::Clamp& clamp) {
  if (const DType dtype = editor.result(node).dtype; QuantizedTypes::contains(dtype)) {
    return clamp.min <= range_of(dtype).min && clamp.max >= range_of(dtype).max;
  }
  return (clamp.min == -HUGE_VAL && clamp.max == HUGE_VAL) ||
         (is_finite_clamp(&node) && is_finite_maximum(editor, node.inputs[0]));
}

/// Of a node whose result has the type of its first operand.
bool changes_nothing(const Editor& editor, const Node& node) {
  if (const auto* lookup = node.op.as<ir::Lookup>()) {
    return is_identity(*lookup);
  }
  if (const auto* clamp = node.op.as<ir::Clamp>()) {
    return clamps_nothing(editor, node, *clamp);
  }
  return node.op.is<ir::Convert, ir::Pad, ir::Concat>();
}

}  // namespace

void remove_no_ops(Editor& editor) {
  editor.rewrite([&](const Node& node) {
    const ValueId x = node.inputs[0];
    const ir::TensorType& result = editor.result(node);
    if (is_alias(&node)) {
      const bool is_needed = editor[x].shape != result.shape && unreshaped(editor, x) == x;
      return is_needed ? ValueId::None : reshaped(editor, unreshaped(editor, x), result.shape);
    }
    return result == editor[x] && changes_nothing(editor, node) ? x : ValueId::None;
  });
}

}  // namespace litho::passes
