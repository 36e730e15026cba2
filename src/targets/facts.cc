#include "targets/facts.h"

#include <algorithm>

#include "targets/likeness.h"

namespace litho::targets {
namespace {

/// Whether equal inputs always give equal outputs, as far as the name tells.
bool is_pure(const OperatorInfo& op) {
  const std::string& name = op.name;
  return !op.is_custom && !op.inputs.empty() && !name.starts_with("RANDOM_") && name != "MULTINOMIAL" && name != "IF" &&
         name != "WHILE";
}

/// Whether an input says no more than the stored shape of the output does.
bool is_stored_size(const OperatorInfo& op, std::size_t position) {
  return position == 1 && !op.is_custom && (op.name == "RESHAPE" || op.name.starts_with("RESIZE_"));
}

void mark_needed(const SubgraphInfo& subgraph, std::vector<TensorUses>& uses) {
  std::vector<int> pending = subgraph.outputs;
  std::vector<bool> is_visited(subgraph.operators.size());
  const auto visit = [&](int index) {
    const OperatorInfo& op = subgraph.operators[index];
    is_visited[index] = true;
    for (std::size_t position = 0; position < op.inputs.size(); ++position) {
      if (op.inputs[position] >= 0 && !is_stored_size(op, position)) {
        pending.push_back(op.inputs[position]);
      }
    }
  };
  for (int index = 0; index < std::ssize(subgraph.operators); ++index) {
    if (subgraph.operators[index].outputs.empty()) {
      visit(index);
    }
  }
  while (!pending.empty()) {
    TensorUses& tensor = uses[pending.back()];
    pending.pop_back();
    tensor.is_needed = true;
    if (tensor.producer >= 0 && !is_visited[tensor.producer]) {
      visit(tensor.producer);
    }
  }
}

std::vector<TensorUses> find_uses(const SubgraphInfo& subgraph) {
  std::vector<TensorUses> uses(subgraph.tensors.size());
  for (std::size_t tensor = 0; tensor < uses.size(); ++tensor) {
    uses[tensor].is_foldable = subgraph.tensors[tensor].is_constant;
  }
  for (const int tensor : subgraph.inputs) {
    uses[tensor].is_graph_input = true;
  }
  for (const int tensor : subgraph.outputs) {
    uses[tensor].is_graph_output = true;
  }
  for (int index = 0; index < std::ssize(subgraph.operators); ++index) {
    const OperatorInfo& op = subgraph.operators[index];
    bool is_foldable = is_pure(op);
    for (const int tensor : op.inputs) {
      if (tensor >= 0) {
        ++uses[tensor].readers;
        uses[tensor].last_reader = index;
        is_foldable &= uses[tensor].is_foldable;
      }
    }
    for (const int tensor : op.outputs) {
      if (tensor >= 0) {
        uses[tensor].producer = index;
        uses[tensor].is_foldable = is_foldable;
      }
    }
  }
  mark_needed(subgraph, uses);
  return uses;
}

}  // namespace

ModelFacts::ModelFacts(const tflite::Model& model) : file(model) {
  for (const SubgraphInfo& subgraph : model.subgraphs) {
    uses.push_back(find_uses(subgraph));
    operator_count += std::ssize(subgraph.operators);
  }
  likenesses = find_likenesses(*this);
}

const TensorInfo* OperatorFacts::operand(const std::vector<int>& tensors, std::size_t position) const {
  const bool is_present = position < tensors.size() && tensors[position] >= 0;
  return is_present ? &model_.file.subgraphs[subgraph_].tensors[tensors[position]] : nullptr;
}

}  // namespace litho::targets
