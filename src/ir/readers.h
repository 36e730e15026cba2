#pragma once

#include <vector>

#include "ir/graph.h"

namespace litho::ir {

/// How often each value is read. Being an output counts.
inline std::vector<int> count_readers(const Graph& graph) {
  std::vector<int> readers(graph.values.size());
  const auto count = [&](const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) {
      if (id != ValueId::None) {
        ++readers[index_of(id)];
      }
    }
  };
  for (const Node& node : graph.nodes) {
    count(node.inputs);
  }
  count(graph.outputs);
  return readers;
}

}  // namespace litho::ir
