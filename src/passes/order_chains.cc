#include "ir/readers.h"
#include "passes/passes.h"

namespace litho::passes {

void order_chains(ir::Graph& graph) {
  constexpr int kNone = -1;
  const int count = static_cast<int>(graph.nodes.size());
  const std::vector<int> readers = ir::count_readers(graph);
  std::vector<int> window_that_makes(graph.values.size(), kNone);
  std::vector<int> feeder(count, kNone);
  std::vector<bool> waits(count);
  bool is_apart = false;
  for (int index = 0; index < count; ++index) {
    const ir::Node& node = graph.nodes[index];
    if (!node.op.is<ir::Conv, ir::Pool>() || node.outputs.size() != 1) {
      continue;
    }
    const std::size_t input = index_of(node.inputs[0]);
    if (readers[input] == 1 && window_that_makes[input] != kNone) {
      feeder[index] = window_that_makes[input];
      waits[feeder[index]] = true;
      is_apart |= feeder[index] != index - 1;
    }
    window_that_makes[index_of(node.outputs[0])] = index;
  }
  if (!is_apart) {
    return;
  }

  std::vector<ir::Node> ordered;
  ordered.reserve(count);
  std::vector<int> chain;
  for (int index = 0; index < count; ++index) {
    for (int link = waits[index] ? kNone : index; link != kNone; link = feeder[link]) {
      chain.push_back(link);
    }
    for (; !chain.empty(); chain.pop_back()) {
      ordered.push_back(std::move(graph.nodes[chain.back()]));
    }
  }
  graph.nodes = std::move(ordered);
}

}  // namespace litho::passes
