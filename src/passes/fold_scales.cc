#include "passes/match.h"
#include "passes/passes.h"

namespace litho::passes {
namespace {

using ir::Binary;

/// Scaling weights copies them out of the mapped file. Larger ones are scaled at run time, by a tail.
constexpr std::size_t kMaxScaledBytes = std::size_t{256} << 10;
constexpr int kWeights = 1;
constexpr int kBias = 2;

/// A convolution or matrix product of floats, with constant weights and bias.
bool is_float_layer(const Editor& editor, const Node* node) {
  if (node == nullptr || !node->op.is<ir::Conv, ir::ConvTranspose, ir::MatMul>() || node->inputs.size() <= kBias) {
    return false;
  }
  const ir::Value& weights = editor[node->inputs[kWeights]];
  return weights.dtype == DType::Float32 && weights.has_data() &&
         (node->inputs[kBias] == ValueId::None || editor[node->inputs[kBias]].has_data());
}

bool can_scale_weights(const Editor& editor, const Node& layer) {
  return editor.is_read_once(layer.inputs[kWeights]) && editor[layer.inputs[kWeights]].bytes() <= kMaxScaledBytes;
}

/// Whether a value is a finite constant for each channel of `x`, and the node that combines them adds no elements.
bool suits_channels(const Editor& editor, const Node& node, ValueId constant, const ir::Value& x) {
  const ir::Value& values = editor[constant];
  const ir::Value& result = editor.result(node);
  return values.has_data() && result.elements() == x.elements() && is_per_channel(values, result) &&
         is_per_channel(values, x) &&
         std::all_of(values.read<float>(), values.read<float>() + values.elements(),
                     [](float value) { return std::isfinite(value); });
}

/// A copy of a constant in which each index along an axis has been combined with its own element of `channels`, or
/// all with its only one.
ValueId combined(Editor& editor, ValueId id, int axis, Binary function, const ir::Value& channels) {
  const ir::Value& constant = editor[id];
  const std::int64_t run = element_count(constant.shape.slice(axis + 1, constant.rank()));
  Buffer elements(constant.bytes());
  auto* result = reinterpret_cast<float*>(elements.data());
  for (std::int64_t start = 0, count = constant.elements(), size = channels.elements(); start < count; start += run) {
    const float operand = channels.read<float>()[start / run % size];
    std::transform(constant.read<float>() + start, constant.read<float>() + start + run, result + start,
                   [&](float value) { return function(value, operand); });
  }
  return editor.constant(constant, std::move(elements));
}

/// layer(x) * constant, layer(x) + constant or layer(x) - constant.
ValueId fold_after(Editor& editor, const Node& node, ValueId sums, ValueId constant) {
  const Node* layer = sole_float_producer(editor, sums);
  const Binary function = *node.op.as<Binary>();
  if (!is_float_layer(editor, layer) || !suits_channels(editor, node, constant, editor.result(*layer)) ||
      (function.function == Binary::Mul && !can_scale_weights(editor, *layer))) {
    return ValueId::None;
  }
  std::vector<ValueId> inputs = layer->inputs;
  if (function.function == Binary::Mul) {
    const auto* matmul = layer->op.as<ir::MatMul>();
    const int axis = matmul == nullptr ? 0 : editor[inputs[kWeights]].rank() - (matmul->transpose_rhs ? 2 : 1);
    inputs[kWeights] = combined(editor, inputs[kWeights], axis, function, editor[constant]);
  } else if (inputs[kBias] == ValueId::None) {
    const ir::TensorType zeros = {DType::Float32, {editor.result(*layer).shape.back()}};
    inputs[kBias] = editor.constant(zeros, Buffer(zeros.bytes()));
  }
  if (inputs[kBias] != ValueId::None) {
    inputs[kBias] = combined(editor, inputs[kBias], editor[inputs[kBias]].rank() - 1, function, editor[constant]);
  }
  return reshaped(editor, editor.rebuild(*layer, layer->op, std::move(inputs)), editor.result(node).shape);
}

/// The axis of a layer's weights that runs over the channels of its input, if one does.
std::optional<int> input_axis(const Editor& editor, const Node& layer) {
  const Shape& weights = editor[layer.inputs[kWeights]].shape;
  if (const auto* matmul = layer.op.as<ir::MatMul>()) {
    return matmul->transpose_lhs ? std::nullopt : std::optional(weights.rank() - (matmul->transpose_rhs ? 1 : 2));
  }
  const std::int64_t channels = editor[layer.inputs[0]].shape.back();
  if (weights.back() == channels) {
    return weights.rank() - 1;
  }
  return weights.back() == 1 && weights[0] == channels ? std::optional(0) : std::nullopt;
}

/// layer(x * constant). An addition cannot move so, as it does not reach the layer's padding.
ValueId fold_before(Editor& editor, const Node& layer, const Node& product, ValueId x, ValueId constant) {
  const ir::Value& input = editor[layer.inputs[0]];
  const std::optional<int> axis = input_axis(editor, layer);
  if (!axis || !suits_channels(editor, product, constant, input) || editor[x].elements() != input.elements()) {
    return ValueId::None;
  }
  std::vector<ValueId> inputs = layer.inputs;
  inputs[0] = reshaped(editor, x, input.shape);
  inputs[kWeights] = combined(editor, inputs[kWeights], *axis, {Binary::Mul}, editor[constant]);
  return editor.rebuild(layer, layer.op, std::move(inputs));
}

}  // namespace

void fold_scales(Editor& editor) {
  editor.rewrite([&](const Node& node) {
    if (is_function(&node, Binary::Mul) || is_function(&node, Binary::Add)) {
      return in_either_order(node, [&](ValueId a, ValueId b) { return fold_after(editor, node, a, b); });
    }
    if (is_function(&node, Binary::Sub)) {
      return fold_after(editor, node, node.inputs[0], node.inputs[1]);
    }
    const bool is_scalable = is_float_layer(editor, &node) && can_scale_weights(editor, node);
    const Node* product = is_scalable ? sole_float_producer(editor, node.inputs[0]) : nullptr;
    return is_function(product, Binary::Mul)
               ? in_either_order(*product,
                                 [&](ValueId a, ValueId b) { return fold_before(editor, node, *product, a, b); })
               : ValueId::None;
  });
}

}  // namespace litho::passes
