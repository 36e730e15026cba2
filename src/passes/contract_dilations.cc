#include "passes/match.h"
#include "passes/passes.h"
#include "passes/windows.h"

namespace litho::passes {
namespace {

/// The block of a node, or null, that moves blocks between space and the batch in the given direction.
std::optional<Shape> batch_block(const Editor& editor, const Node* node, bool to_space) {
  const auto* move = primitive<ir::MoveBlocks>(node);
  if (move == nullptr || move->store != ir::MoveBlocks::Batch || move->to_space != to_space ||
      !editor[node->inputs[1]].has_data()) {
    return std::nullopt;
  }
  return editor[node->inputs[1]].integers();
}

}  // namespace

// Neighbours in the batch's images are a block apart in space, so the sums have the same terms.
void contract_dilations(Editor& editor) {
  if (!editor.has_met<ir::Conv>()) {
    return;
  }
  editor.rewrite([&](const Node& node) {
    const std::optional<Shape> block = batch_block(editor, &node, /*to_space=*/true);
    if (!block) {
      return ValueId::None;
    }
    const ActivatedConv layer(editor, node.inputs[0]);
    const Node* to_batch = layer.conv() != nullptr ? editor.producer(layer.conv()->inputs[0]) : nullptr;
    if (batch_block(editor, to_batch, /*to_space=*/false) != block) {
      return ValueId::None;
    }
    ir::Window window = explicit_window(editor, *layer.conv());
    if (window.rank() != block->rank()) {
      return ValueId::None;
    }
    for (int axis = 0; axis < window.rank(); ++axis) {
      ir::Window::Axis& along = window.axes[axis];
      const std::int64_t factor = (*block)[axis];
      const std::int64_t padded = editor[layer.conv()->inputs[0]].shape[axis + 1] + along.pad_before + along.pad_after;
      if (along.stride != 1 || padded > kMaxDimension / factor) {
        return ValueId::None;
      }
      along = {1, along.dilation * factor, along.pad_before * factor, along.pad_after * factor};
    }
    return layer.rebuild(editor, to_batch->inputs[0], std::move(window));
  });
}

}  // namespace litho::passes
