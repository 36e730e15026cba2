/// What rules can see of a model.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "tflite/model.h"

namespace litho::targets {

/// What a measure gives when there is nothing to measure.
struct Absent {};
/// What it gives when there is something, but the model does not hold it.
struct Unreadable {};

using Numbers = std::vector<double>;

/// A truth is the number 0 or 1.
using Value = std::variant<Absent, Unreadable, double, Numbers, std::string>;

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

/// Worked out once for a model, and shared by all profiles, on any thread.
struct ModelFacts {
  explicit ModelFacts(const tflite::Model& model);

  const tflite::Model& file;
  std::vector<std::vector<TensorUses>> uses;  ///< By subgraph and tensor.
  std::vector<std::vector<int>> likenesses;   ///< By subgraph and operator. See likeness.h.
  std::int64_t operator_count = 0;

  mutable std::mutex mutex;
  mutable std::map<int, std::vector<Value>> computed_shapes;  ///< Of the outputs, by likeness, as they are asked for.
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
  int likeness() const { return model_.likenesses[subgraph_][index_]; }

  /// Null if it is left out.
  const TensorInfo* input(std::size_t position) const { return operand(info().inputs, position); }
  const TensorInfo* output(std::size_t position) const { return operand(info().outputs, position); }

 private:
  const TensorInfo* operand(const std::vector<int>& tensors, std::size_t position) const;

  const ModelFacts& model_;
  int subgraph_;
  int index_;
};

}  // namespace litho::targets
