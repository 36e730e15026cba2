#include "passes/match.h"
#include "passes/passes.h"

namespace litho::passes {
namespace {

/// Bounds the work of moving a node down the graph, and is longer than any tail that gains.
constexpr std::size_t kMaxTail = 12;

/// The functions that every backend with tails has, none of which can fail. A rarer one would cost its
/// producer the fast backend.
bool is_common_step(const ir::Op& op) {
  using enum ir::Binary::Function;
  if (const auto* unary = op.as<ir::Unary>()) {
    using enum ir::Unary::Function;
    constexpr std::array kCommon = {Abs,      Elu, Exp,   Gelu, GeluTanh, HardSwish, LeakyRelu,
                                    Logistic, Neg, Rsqrt, Sqrt, Square,   Swish,     Tanh};
    return std::ranges::count(kCommon, unary->function) != 0;
  }
  if (const auto* binary = op.as<ir::Binary>()) {
    return std::ranges::count(std::array{Add, Div, Max, Min, Mul, Prelu, SquaredDifference, Sub}, binary->function) !=
           0;
  }
  if (const auto* quantized = op.as<ir::QuantizedBinary>()) {
    return quantized->function != Div;
  }
  return op.is<ir::Clamp, ir::Lookup>();
}

bool has_common_types(const Editor& editor, const Node& node) {
  const DType result = editor.result(node).dtype;
  const bool on_bytes = node.op.is<ir::QuantizedBinary, ir::Lookup>() || (node.op.is<ir::Clamp>() && is_8_bit(result));
  const auto fits = [&](ValueId id) {
    return on_bytes ? is_8_bit(editor[id].dtype) : editor[id].dtype == DType::Float32;
  };
  return std::ranges::all_of(node.inputs, fits) && fits(node.outputs[0]);
}

bool can_have_tail(const Editor& editor, const Node& node) {
  const bool elementwise = is_common_step(node.op) && (!node.tail.empty() || has_common_types(editor, node));
  return (elementwise || node.op.is<ir::Conv, ir::ConvTranspose, ir::MatMul>()) && node.tail.size() < kMaxTail;
}

/// The node that makes a step's operand, if it can take the step. Reshapes may stand between the two.
const Node* find_host(const Editor& editor, const Node& step, int position) {
  const Node* host = sole_producer(editor, step.inputs[position]);
  const ir::Value& result = editor.result(step);
  if (host == nullptr || !can_have_tail(editor, *host) || editor.result(*host).elements() != result.elements()) {
    return nullptr;
  }
  // The other operand must be read beside a tile of the result with no more than a row and a column.
  const ir::Value& other = editor[step.inputs[step.inputs.size() - 1 - position]];
  const bool lines_up = other.elements() == result.elements() ||
                        (is_per_channel(other, result) && is_per_channel(other, editor.result(*host)));
  return lines_up ? host : nullptr;
}

/// The host takes the step's place, where the step's other operand is sure to be ready.
ValueId fuse(Editor& editor, const Node& step, int position, const Node& host) {
  const ir::Value& result = editor.result(step);
  const Shape& shape = editor.result(host).shape;
  Node fused = {host.op, host.inputs, {}, host.tail};
  ir::TailStep& added = fused.tail.emplace_back(ir::TailStep{step.op});
  if (step.inputs.size() == 2) {
    added.operand = static_cast<int>(fused.inputs.size());
    added.operand_is_first = position == 1;
    const ValueId other = step.inputs[1 - position];
    const std::int64_t elements = editor[other].elements();
    const Shape lined_up = elements == result.elements() ? shape : Shape{elements};
    fused.inputs.push_back(shape == result.shape ? other : reshaped(editor, other, lined_up));
  }
  return reshaped(editor, editor.rebuild(host, std::move(fused), {result.dtype, shape}), result.shape);
}

}  // namespace

void fuse_tails(Editor& editor) {
  editor.rewrite([&](const Node& step) {
    if (!is_common_step(step.op) || !has_common_types(editor, step)) {
      return ValueId::None;
    }
    const Node* first = find_host(editor, step, 0);
    const Node* second = step.inputs.size() == 2 ? find_host(editor, step, 1) : nullptr;
    // The later producer moves less far, which keeps its operands alive for less long.
    if (second != nullptr && (first == nullptr || editor.runs_later(*second, *first))) {
      return fuse(editor, step, 1, *second);
    }
    return first != nullptr ? fuse(editor, step, 0, *first) : ValueId::None;
  });
}

}  // namespace litho::passes
