#include "passes/passes.h"

#include "passes/editor.h"

namespace litho::passes {
namespace {

constexpr std::array kPasses = {
    remove_no_ops,
    remove_duplicates,
    // These know crops and blocks by their primitives, which composing views loses.
    contract_dilations,
    fold_padding,
    // Tables hold the reference's results, so they come before any pass that changes how a float is rounded.
    make_tables,
    contract_activations,
    contract_norms,
    compose_views,
    contract_attention,
    choose_layouts,
    compose_views,
    remove_duplicates,
    absorb_transposes,
    // What transposes stood between is now side by side.
    make_tables,
    contract_norms,
    fold_padding,
    fold_scales,
    skip_unread_pixels,
    remove_no_ops,
    fuse_tails,
};

}  // namespace

void optimize(ir::Graph& graph, ir::Evaluator evaluate) {
  Editor editor(std::move(graph), evaluate);
  for (const auto pass : kPasses) {
    pass(editor);
  }
  graph = std::move(editor).finish();
  order_chains(graph);
  for (const ir::Node& node : graph.nodes) {
    for (const auto& subgraph : node.op.subgraphs()) {
      optimize(*subgraph, evaluate);
    }
  }
}

}  // namespace litho::passes
