#include "passes/passes.h"
#include "passes/uses.h"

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

bool has_common_types(const ir::Graph& graph, const ir::Node& node) {
  const DType result = graph[node.outputs[0]].dtype;
  const bool on_bytes = node.op.is<ir::QuantizedBinary, ir::Lookup>() || (node.op.is<ir::Clamp>() && is_8_bit(result));
  const auto fits = [&](ir::ValueId id) {
    return on_bytes ? is_8_bit(graph[id].dtype) : graph[id].dtype == DType::Float32;
  };
  return std::ranges::all_of(node.inputs, fits) && fits(node.outputs[0]);
}

/// Whether an operand can be read beside a tile of a result with no more than a row and a column:
/// it has the result's shape, or one element, or one for each channel.
bool lines_up(const ir::TensorType& operand, const ir::TensorType& result) {
  return operand.elements() == result.elements() || operand.elements() == 1 ||
         (operand.elements() == operand.shape.back() && operand.shape.back() == result.shape.back());
}

bool can_have_tail(const ir::Graph& graph, const ir::Node& node) {
  const bool elementwise = is_common_step(node.op) && (!node.tail.empty() || has_common_types(graph, node));
  return (elementwise || node.op.is<ir::Conv, ir::ConvTranspose, ir::MatMul>()) && node.tail.size() < kMaxTail &&
         graph.is_static(node);
}

/// The position among a node's inputs of the result whose producer can take the node as a step, or -1.
int find_host(const ir::Graph& graph, const Uses& uses, const ir::Node& node) {
  if (!is_common_step(node.op) || !node.tail.empty() || !graph.is_static(node) || !has_common_types(graph, node)) {
    return -1;
  }
  const ir::Value& result = graph[node.outputs[0]];
  int best = -1;
  for (int position = 0; position < std::ssize(node.inputs); ++position) {
    const ir::ValueId id = node.inputs[position];
    const ir::Node* producer = uses.producer(id);
    const bool possible = producer != nullptr && uses.is_read_once(id) && can_have_tail(graph, *producer) &&
                          graph[id].shape == result.shape &&
                          (node.inputs.size() == 1 || lines_up(graph[node.inputs[1 - position]], result));
    // The later producer moves less far, which keeps its operands alive for less long.
    if (possible && (best < 0 || producer > uses.producer(node.inputs[best]))) {
      best = position;
    }
  }
  return best;
}

}  // namespace

void fuse_tails(ir::Graph& graph) {
  const Uses uses(graph);
  std::vector<bool> moved(graph.nodes.size());
  for (ir::Node& node : graph.nodes) {
    const int position = find_host(graph, uses, node);
    if (position < 0) {
      continue;
    }
    ir::Node& host = *uses.producer(node.inputs[position]);
    ir::TailStep step = {std::move(node.op)};
    if (node.inputs.size() == 2) {
      step.operand = static_cast<int>(host.inputs.size());
      step.operand_is_first = position == 1;
      host.inputs.push_back(node.inputs[1 - position]);
    }
    host.tail.push_back(std::move(step));
    host.outputs = node.outputs;
    absorb_origins(host, node);
    // The host takes the step's place, where the step's other operand is sure to be ready.
    moved[&host - graph.nodes.data()] = true;
    node = std::move(host);
  }
  erase_nodes(graph, moved);
}

}  // namespace litho::passes
