#include "targets/stored_shapes.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "backends/reference/backend.h"
#include "base/error.h"
#include "import/inference.h"
#include "tflite/single_operator.h"

namespace litho::targets {
namespace {

/// Its inputs have fixed shapes, and those whose values cannot shape its results are not constants, which spares
/// folding them. Nor are those that a support query gave no values. They have no names, which like operators do not
/// share.
litho::Operator without_weights(litho::Operator op) {
  for (std::optional<TensorInfo>& input : op.inputs) {
    if (!input) {
      continue;
    }
    input->name.clear();
    input->shape_signature = input->shape;
    if (input->data.empty() || input->data.size() > kMaxParameterBytes) {
      input->data = {};
      input->is_constant = false;
    }
  }
  return op;
}

/// As reals, because a file's sizes may overflow any integer.
std::vector<double> element_counts(const SubgraphInfo& graph, std::span<const int> tensors) {
  std::vector<double> counts;
  for (const int tensor : tensors) {
    const Dims& shape = tensor < 0 ? Dims{0} : graph.tensors[tensor].shape;
    counts.push_back(std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()));
  }
  return counts;
}

const SubgraphInfo* callee(const OperatorFacts& op, std::string_view option) {
  const std::vector<SubgraphInfo>& subgraphs = op.model().file.subgraphs;
  const std::int64_t index = op.details().options.integer(option);
  return index >= 0 && index < std::ssize(subgraphs) && index != op.subgraph() ? &subgraphs[index] : nullptr;
}

std::vector<Value> compute_shapes(const litho::Operator& op) {
  std::vector<Value> shapes(op.outputs.size());
  try {
    const tflite::Model alone = tflite::single_operator_model(without_weights(op));
    std::vector<importer::Knowledge> operands;
    for (const int input : alone.subgraphs[0].inputs) {
      operands.push_back(importer::Knowledge::of(alone.subgraphs[0].tensors[input]));
    }
    std::ranges::transform(importer::infer(alone, operands, reference::evaluate_pure), shapes.begin(),
                           [](const importer::Knowledge& result) {
                             const Shape& shape = result.now.shape;
                             return is_known(shape) ? Value(Numbers(shape.begin(), shape.end())) : Absent();
                           });
  } catch (const UnsupportedError&) {
    std::ranges::fill(shapes, Absent());
  } catch (const Error& error) {
    std::ranges::fill(shapes, fmt::format("none, because {}", error.what()));
  }
  return shapes;
}

}  // namespace

Value computed_shape(const TensorFacts& tensor) {
  const int producer = tensor.uses().producer;
  if (producer < 0) {
    return Absent();
  }
  const ModelFacts& model = *tensor.model;
  const OperatorFacts op(model, tensor.subgraph, producer);
  const std::lock_guard lock(model.mutex);
  std::vector<Value>& shapes = model.computed_shapes[op.likeness()];
  if (shapes.empty()) {
    shapes = compute_shapes(tflite::operator_at(model.file, tensor.subgraph, producer));
  }
  return shapes[std::ranges::find(op.info().outputs, tensor.index) - op.info().outputs.begin()];
}

Value fits_subgraphs(const OperatorFacts& op) {
  const bool is_loop = op.info().name == "WHILE";
  if (!is_loop && op.info().name != "IF") {
    return Absent();
  }
  const SubgraphInfo* first = callee(op, is_loop ? "cond_subgraph_index" : "then_subgraph_index");
  const SubgraphInfo* second = callee(op, is_loop ? "body_subgraph_index" : "else_subgraph_index");
  if (first == nullptr || second == nullptr || op.info().inputs.empty()) {
    return Absent();
  }
  const SubgraphInfo& caller = op.model().file.subgraphs[op.subgraph()];
  const std::vector<double> given = element_counts(caller, std::span(op.info().inputs).subspan(is_loop ? 0 : 1));
  const std::vector<double> taken = element_counts(caller, op.info().outputs);
  const bool fits = given == element_counts(*first, first->inputs) &&
                    given == element_counts(*second, second->inputs) &&
                    taken == (is_loop ? given : element_counts(*first, first->outputs)) &&
                    taken == element_counts(*second, second->outputs);
  return static_cast<double>(fits);
}

}  // namespace litho::targets
