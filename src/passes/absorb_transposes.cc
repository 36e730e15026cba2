#include "ir/ops/dynamic_range.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "passes/views.h"

namespace litho::passes {
namespace {

/// What a value is a copy of, if that copy only swaps the last two axes and has no other reader.
ValueId untransposed(Editor& editor, ValueId id) {
  const Node* copy = sole_producer(editor, id);
  const std::optional<StridedView> view = view_of(editor, copy);
  std::optional<StridedView> walk = view ? with_shape(*view, editor[id].shape) : std::nullopt;
  if (!walk || editor[copy->inputs[0]].elements() != editor[id].elements()) {
    return ValueId::None;
  }
  const int rows = walk->shape.rank() - 2;
  std::swap(walk->shape[rows], walk->shape.back());
  std::swap(walk->strides[rows], walk->strides.back());
  return is_in_order(*walk) ? reshaped(editor, copy->inputs[0], walk->shape) : ValueId::None;
}

}  // namespace

void absorb_transposes(Editor& editor) {
  editor.rewrite([&](Node& node) {
    auto* matmul = node.op.as<ir::MatMul>();
    if (matmul == nullptr || ir::is_dynamic_range(editor[node.inputs[0]], editor[node.inputs[1]])) {
      return ValueId::None;
    }
    for (int position = 0; position < 2; ++position) {
      if (const ValueId source = untransposed(editor, node.inputs[position]); source != ValueId::None) {
        bool& transposes = position == 0 ? matmul->transpose_lhs : matmul->transpose_rhs;
        transposes = !transposes;
        editor.set_input(position, source);
      }
    }
    return ValueId::None;
  });
}

}  // namespace litho::passes
