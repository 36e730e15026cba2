#include "passes/match.h"
#include "passes/passes.h"
#include "passes/views.h"

namespace litho::passes {

void compose_views(Editor& editor) {
  editor.rewrite([&](const Node& node) {
    const std::optional<StridedView> outer = view_of(editor, &node);
    if (!outer) {
      return ValueId::None;
    }
    const ValueId x = node.inputs[0];
    const std::optional<StridedView> inner = view_of(editor, editor.producer(unreshaped(editor, x)));
    const bool moves_nothing = is_in_order(*outer) && editor.result(node).elements() == editor[x].elements();
    return moves_nothing || (inner && compose(*inner, *outer)) ? add_view(editor, x, *outer, editor.result(node).shape)
                                                               : ValueId::None;
  });
}

}  // namespace litho::passes
