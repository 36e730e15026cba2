#include "tflite/single_operator.h"

#include <utility>

#include "base/dtype.h"
#include "base/shape.h"
#include "tflite/elements.h"
#include "tflite/macs.h"
#include "tflite/named_options.h"

namespace litho::tflite {
namespace {

void complete_shape(TensorInfo& tensor) {
  if (tensor.shape_signature.empty()) {
    tensor.shape_signature = tensor.shape;
  }
  require(tensor.shape_signature.size() == tensor.shape.size(), "its shape has {} axes, and its signature {}",
          tensor.shape.size(), tensor.shape_signature.size());
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    std::int64_t& size = tensor.shape[axis];
    const std::int64_t open = tensor.shape_signature[axis];
    require(size >= kUnknown && size <= kMaxDimension, "its shape has the size {}, and a size is from 0 to {}, or -1",
            size, kMaxDimension);
    require(open == size || open == kUnknown, "axis {} is {} in its shape, and {} in its signature", axis, size, open);
    require(size != kUnknown || !tensor.is_constant, "the shape of a constant cannot have an open size");
    size = size == kUnknown ? 1 : size;
  }
  element_count(Shape(tensor.shape));
}

void complete_quantization(Quantization& quantization, const Dims& shape) {
  const std::size_t count = quantization.scales.size();
  std::vector<std::int64_t>& zero_points = quantization.zero_points;
  require(zero_points.size() <= std::min<std::size_t>(count, 1) || zero_points.size() == count,
          "it has {} scales but {} zero points", count, zero_points.size());
  zero_points.resize(count, zero_points.empty() ? 0 : zero_points[0]);
  quantization.axis = count > 1 ? normalize_axis(quantization.axis, static_cast<int>(shape.size())) : 0;
  if (count > 1) {
    require(std::cmp_equal(count, shape[quantization.axis]), "it has {} scales, but axis {} of its shape {} has {}",
            count, quantization.axis, Shape(shape), shape[quantization.axis]);
  }
}

/// A large block costs nothing until it is read.
SharedBytes stored_zeros(const TensorInfo& tensor) {
  const std::int64_t count = element_count(Shape(tensor.shape));
  if (tensor.dtype != DType::String) {
    return SharedBytes::adopt(Buffer(stored_bytes(tensor.dtype, count)));
  }
  Buffer empty_strings((count + 2) * sizeof(std::int32_t));
  *empty_strings.as<std::int32_t>() = static_cast<std::int32_t>(count);
  return SharedBytes::adopt(std::move(empty_strings));
}

int add_tensor(Model& model, const TensorInfo& given, std::string_view role, std::size_t position) {
  try {
    TensorInfo& tensor = model.subgraphs[0].tensors.emplace_back(completed(given));
    TensorDetails& details = model.details[0].tensors.emplace_back();
    if (tensor.is_constant && tensor.data.empty()) {
      const SharedBytes zeros = stored_zeros(tensor);
      tensor.data = zeros.bytes;
      details.owner = zeros.owner;
    }
    return static_cast<int>(model.subgraphs[0].tensors.size()) - 1;
  } catch (const Error&) {
    rethrow_within(fmt::format("{} {}", role, position));
  }
}

}  // namespace

Operator operator_at(const Model& model, int subgraph, int index) {
  require(subgraph >= 0 && subgraph < std::ssize(model.subgraphs), "subgraph index {} is out of range: there are {}",
          subgraph, model.subgraphs.size());
  const SubgraphInfo& graph = model.subgraphs[subgraph];
  require(index >= 0 && index < std::ssize(graph.operators), "operator index {} is out of range: there are {}", index,
          graph.operators.size());
  const OperatorInfo& info = graph.operators[index];
  const OperatorDetails& details = model.details[subgraph].operators[index];
  Operator op = {.name = info.name, .options = named_options(info, details.options), .is_custom = info.is_custom};
  if (info.is_custom) {
    op.custom_options = details.custom_options;
  }
  for (const int tensor : info.inputs) {
    op.inputs.push_back(tensor >= 0 ? std::optional(graph.tensors[tensor]) : std::nullopt);
  }
  for (const auto& [indices, tensors] :
       {std::pair(&info.outputs, &op.outputs), std::pair(&details.intermediates, &op.intermediates)}) {
    for (const int tensor : *indices) {
      tensors->push_back(tensor >= 0 ? graph.tensors[tensor] : TensorInfo{.shape = {0}, .shape_signature = {0}});
    }
  }
  return op;
}

TensorInfo completed(TensorInfo tensor) {
  require(static_cast<int>(tensor.dtype) < kDTypeCount, "its element type, {}, is unknown",
          static_cast<int>(tensor.dtype));
  require(!tensor.is_constant || !tensor.is_variable, "it cannot be both a constant and a variable");
  tensor.is_constant |= !tensor.is_variable && !tensor.data.empty();
  complete_shape(tensor);
  complete_quantization(tensor.quantization, tensor.shape);
  if (stored_bits(tensor.dtype) == 0) {
    require(!tensor.is_constant || tensor.dtype == DType::String, "a {} cannot be a constant", tensor.dtype);
  } else if (!tensor.data.empty()) {
    expect_stored_count(tensor, element_count(Shape(tensor.shape)));
  }
  return tensor;
}

Model single_operator_model(const Operator& op) {
  Model model = {.subgraphs = {{}}, .details = {{}}};
  SubgraphInfo& graph = model.subgraphs[0];
  OperatorInfo& info = graph.operators.emplace_back(OperatorInfo{op.name, op.is_custom || is_litho_operator(op.name)});
  OperatorDetails& details = model.details[0].operators.emplace_back();
  for (const std::optional<TensorInfo>& input : op.inputs) {
    const int tensor = input ? add_tensor(model, *input, "input", info.inputs.size()) : -1;
    info.inputs.push_back(tensor);
    if (input && !graph.tensors[tensor].is_constant && !input->is_variable) {
      graph.inputs.push_back(tensor);
    }
  }
  for (const TensorInfo& output : op.outputs) {
    info.outputs.push_back(add_tensor(model, output, "output", info.outputs.size()));
  }
  for (const TensorInfo& intermediate : op.intermediates) {
    details.intermediates.push_back(add_tensor(model, intermediate, "intermediate", details.intermediates.size()));
  }
  graph.outputs = info.outputs;
  details.options = numbered_options(op);
  details.custom_options = op.custom_options;
  info.macs = count_macs(graph, info, details.options);
  return model;
}

}  // namespace litho::tflite
