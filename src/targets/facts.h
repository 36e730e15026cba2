/// What rules can see of a model.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "litho/operator.h"
#include "tflite/model.h"

namespace litho::targets {

/// A tensor's place in the graph, which the file does not state.
struct TensorUses {
  int producer = -1;
  int readers = 0;
  int last_reader = -1;
  bool is_needed = false;  ///< A result or an effect of its subgraph depends on it, other than for a stored size.
  bool is_foldable = false;
  bool is_graph_input = false;
  bool is_graph_output = false;
};

struct ModelFacts {
  explicit ModelFacts(const tflite::Model& model);

  const tflite::Model& file;
  std::vector<std::vector<TensorUses>> uses;  ///< By subgraph and tensor.
  std::int64_t operator_count = 0;
};

struct TensorFacts {
  const SubgraphInfo& graph() const { return model->file.subgraphs[subgraph]; }
  const TensorInfo& info() const { return graph().tensors[index]; }
  const tflite::TensorDetails& details() const { return model->file.details[subgraph].tensors[index]; }
  const TensorUses& uses() const { return model->uses[subgraph][index]; }

  const ModelFacts* model = nullptr;
  int subgraph = 0;
  int index = -1;  ///< -1 for an operand that is left out.
};

class OperatorFacts {
 public:
  OperatorFacts(const ModelFacts& model, int subgraph, int index) : model_(model), subgraph_(subgraph), index_(index) {}

  const ModelFacts& model() const { return model_; }
  int subgraph() const { return subgraph_; }
  const OperatorInfo& info() const { return model_.file.subgraphs[subgraph_].operators[index_]; }
  const tflite::OperatorDetails& details() const { return model_.file.details[subgraph_].operators[index_]; }
  /// With the members of enumerations by name.
  const OperatorOptions& options() const;

  /// Null if it is left out.
  const TensorInfo* input(std::size_t position) const { return operand(info().inputs, position); }
  const TensorInfo* output(std::size_t position) const { return operand(info().outputs, position); }

 private:
  const TensorInfo* operand(const std::vector<int>& tensors, std::size_t position) const;

  const ModelFacts& model_;
  int subgraph_;
  int index_;
  mutable std::optional<OperatorOptions> options_;
};

}  // namespace litho::targets
