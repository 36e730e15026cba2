#pragma once

#include <vector>

#include "ir/graph.h"

namespace litho::passes {

/// Who makes and who reads each value, as the graph stood when this was made.
class Uses {
 public:
  explicit Uses(ir::Graph& graph) : producers_(graph.values.size()), readers_(graph.values.size()) {
    for (ir::Node& node : graph.nodes) {
      count(node.inputs);
      for (const ir::ValueId id : node.outputs) {
        producers_[index_of(id)] = &node;
      }
    }
    count(graph.outputs);
  }

  /// Null for an input or a constant.
  ir::Node* producer(ir::ValueId id) const { return producers_[index_of(id)]; }

  /// Being an output of the graph counts as being read.
  bool is_read_once(ir::ValueId id) const { return readers_[index_of(id)] == 1; }

 private:
  void count(const std::vector<ir::ValueId>& read) {
    for (const ir::ValueId id : read) {
      if (id != ir::ValueId::None) {
        ++readers_[index_of(id)];
      }
    }
  }

  std::vector<ir::Node*> producers_;
  std::vector<int> readers_;
};

/// Records that `node` now does the work of the file operators behind `other` too.
inline void absorb_origins(ir::Node& node, const ir::Node& other) {
  for (const ir::Origin origin : other.origins) {
    if (std::ranges::find(node.origins, origin) == node.origins.end()) {
      node.origins.push_back(origin);
    }
  }
}

/// Removes the nodes whose positions are marked.
inline void erase_nodes(ir::Graph& graph, const std::vector<bool>& marked) {
  std::erase_if(graph.nodes, [&](const ir::Node& node) { return marked[&node - graph.nodes.data()]; });
}

}  // namespace litho::passes
