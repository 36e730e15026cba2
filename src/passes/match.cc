#include "passes/match.h"

#include <cfloat>

namespace litho::passes {

bool is_function(const Node* node, ir::Unary::Function function) {
  const auto* unary = primitive<ir::Unary>(node);
  return unary != nullptr && unary->function == function;
}

bool is_function(const Node* node, ir::Binary::Function function) {
  const auto* binary = primitive<ir::Binary>(node);
  return binary != nullptr && binary->function == function;
}

bool is_alias(const Node* node) { return node != nullptr && node->op.is<ir::Reshape, ir::ExpandDims, ir::Squeeze>(); }

bool is_elementwise(const Node& node) {
  if (const auto* quantize = node.op.as<ir::Quantize>()) {
    return quantize->quantization.scales.size() == 1;
  }
  if (const auto* dequantize = node.op.as<ir::Dequantize>()) {
    return dequantize->quantization.scales.size() == 1;
  }
  return node.op.is<ir::Unary, ir::Clamp, ir::Lookup, ir::Interpolate, ir::QuantizedUnary, ir::Binary,
                    ir::QuantizedBinary, ir::Compare, ir::Select, ir::Convert, ir::Rescale>();
}

bool is_finite_clamp(const Node* node) { return is_lower_bound(node, -FLT_MAX); }

bool is_lower_bound(const Node* node, double min) {
  const auto* clamp = primitive<ir::Clamp>(node);
  return clamp != nullptr && clamp->min == min && clamp->max >= FLT_MAX;
}

ValueId unreshaped(const Editor& editor, ValueId id) {
  while (is_alias(editor.producer(id))) {
    id = editor.producer(id)->inputs[0];
  }
  return id;
}

ValueId reshaped(Editor& editor, ValueId id, const Shape& shape) {
  const ValueId source = unreshaped(editor, id);
  if (editor[source].shape == shape) {
    return source;
  }
  return editor[id].shape == shape ? id : editor.add(ir::Reshape{}, {source, editor.integers(shape)});
}

const Node* sole_producer(const Editor& editor, ValueId id) {
  while (editor.is_read_once(id) && is_alias(editor.producer(id))) {
    id = editor.producer(id)->inputs[0];
  }
  return editor.is_read_once(id) ? editor.producer(id) : nullptr;
}

ValueId peel(const Editor& editor, ValueId id) {
  while (editor.is_read_once(id) && (is_alias(editor.producer(id)) || is_finite_clamp(editor.producer(id)))) {
    id = editor.producer(id)->inputs[0];
  }
  return id;
}

const Node* sole_float_producer(const Editor& editor, ValueId id) { return sole_producer(editor, peel(editor, id)); }

std::optional<float> scalar_of(const Editor& editor, ValueId id) {
  const ir::Value& value = editor[id];
  if (!value.has_data() || value.dtype != DType::Float32 || value.elements() != 1 ||
      !std::isfinite(*value.read<float>())) {
    return std::nullopt;
  }
  return *value.read<float>();
}

bool is_about(double a, double b) { return std::abs(a - b) <= 4 * FLT_EPSILON * std::abs(b); }

std::optional<Scaled> as_scaled(const Editor& editor, const Node* node) {
  const bool divides = is_function(node, ir::Binary::Div);
  if (!divides && !is_function(node, ir::Binary::Mul)) {
    return std::nullopt;
  }
  if (const float rhs = scalar_of(editor, node->inputs[1]).value_or(0); rhs != 0) {
    return Scaled{node->inputs[0], divides ? 1 / double{rhs} : rhs};
  }
  if (const float lhs = scalar_of(editor, node->inputs[0]).value_or(0); lhs != 0 && !divides) {
    return Scaled{node->inputs[1], lhs};
  }
  return std::nullopt;
}

bool is_per_channel(const ir::TensorType& operand, const ir::TensorType& result) {
  return operand.elements() == 1 || (result.rank() > 0 && operand.elements() == operand.shape.back() &&
                                     operand.shape.back() == result.shape.back());
}

ValueId in_either_order(const Node& node, FunctionRef<ValueId(ValueId, ValueId)> match) {
  const ValueId found = match(node.inputs[0], node.inputs[1]);
  return found != ValueId::None ? found : match(node.inputs[1], node.inputs[0]);
}

}  // namespace litho::passes
