#include "passes/match.h"
#include "passes/passes.h"

namespace litho::passes {
namespace {

using ir::Binary;
using ir::Unary;

/// Bounds the work at each node. No pattern is deeper.
constexpr int kMaxDepth = 6;

/// The coefficients of 1, x, x^2 and x^3.
using Cubic = std::array<double, 4>;

bool is_about(const std::optional<Cubic>& found, const Cubic& wanted) {
  return found && std::ranges::equal(*found, wanted, [](double a, double b) { return passes::is_about(a, b); });
}

std::optional<Cubic> multiply(const std::optional<Cubic>& a, const std::optional<Cubic>& b) {
  if (!a || !b) {
    return std::nullopt;
  }
  Cubic product = {};
  for (std::size_t i = 0; i < product.size(); ++i) {
    for (std::size_t j = 0; j < product.size(); ++j) {
      if (i + j < product.size()) {
        product[i + j] += (*a)[i] * (*b)[j];
      } else if ((*a)[i] != 0 && (*b)[j] != 0) {
        return std::nullopt;
      }
    }
  }
  return product;
}

/// A value as a scalar times other values, none of which is a product that only it reads.
struct Product {
  double coefficient = 1;
  std::vector<ValueId> factors;

  void take(const Editor& editor, const Node& node, int depth = 0) {
    const std::optional<Scaled> scaled = as_scaled(editor, &node);
    coefficient *= scaled ? scaled->factor : 1;
    for (const ValueId id : scaled ? std::vector{scaled->value} : node.inputs) {
      const Node* inner = sole_float_producer(editor, id);
      if (depth < kMaxDepth && is_product(editor, inner)) {
        take(editor, *inner, depth + 1);
      } else {
        factors.push_back(id);
      }
    }
  }

  static bool is_product(const Editor& editor, const Node* node) {
    return is_function(node, Binary::Mul) || as_scaled(editor, node);
  }
};

/// Reads values as functions of one, x.
class FunctionsOf {
 public:
  FunctionsOf(const Editor& editor, ValueId x) : editor_(editor), x_(unreshaped(editor, peel(editor, x))) {}

  ValueId x() const { return x_; }
  bool is_x(ValueId id) const { return unreshaped(editor_, peel(editor_, id)) == x_; }

  std::optional<Cubic> polynomial(ValueId id, int depth = 0) const {
    if (is_x(id)) {
      return Cubic{0, 1};
    }
    if (const std::optional<float> scalar = scalar_of(editor_, id)) {
      return Cubic{*scalar};
    }
    const Node* node = depth < kMaxDepth ? sole_float_producer(editor_, id) : nullptr;
    const auto of = [&](ValueId operand) { return polynomial(operand, depth + 1); };
    if (const std::optional<Scaled> scaled = as_scaled(editor_, node)) {
      return multiply(of(scaled->value), Cubic{scaled->factor});
    }
    if (is_function(node, Binary::Mul)) {
      return multiply(of(node->inputs[0]), of(node->inputs[1]));
    }
    if (is_function(node, Unary::Neg)) {
      return multiply(of(node->inputs[0]), Cubic{-1});
    }
    const float exponent = is_function(node, Binary::Pow) ? scalar_of(editor_, node->inputs[1]).value_or(0) : 0;
    if (is_function(node, Unary::Square) || exponent == 2 || exponent == 3) {
      const std::optional<Cubic> base = of(node->inputs[0]);
      return exponent == 3 ? multiply(multiply(base, base), base) : multiply(base, base);
    }
    std::optional<Cubic> sum = is_function(node, Binary::Add) ? of(node->inputs[0]) : std::nullopt;
    const std::optional<Cubic> addend = sum ? of(node->inputs[1]) : std::nullopt;
    if (!addend) {
      return std::nullopt;
    }
    std::ranges::transform(*sum, *addend, sum->begin(), std::plus());
    return sum;
  }

  /// The activation that is x times `coefficient` times `gate`.
  std::optional<Unary> gated(ValueId gate, double coefficient) const {
    const Node* node = sole_float_producer(editor_, gate);
    if (is_function(node, Unary::Logistic) && coefficient == 1) {
      const std::optional<Cubic> argument = polynomial(node->inputs[0]);
      const auto steepness = static_cast<float>(argument.value_or(Cubic{})[1]);
      if (std::isnormal(steepness) && is_about(argument, {0, steepness})) {
        return Unary{Unary::Swish, steepness};
      }
    }
    if (const auto* clamp = primitive<ir::Clamp>(node); clamp != nullptr && clamp->min == 0) {
      if (passes::is_about(coefficient * clamp->max, 1) &&
          is_about(polynomial(node->inputs[0]), {clamp->max / 2, clamp->max / 6})) {
        return Unary{Unary::HardSwish};
      }
    }
    if (is_function(node, Binary::Add) && coefficient == 0.5 &&
        (is_gelu_gate(node->inputs[0], node->inputs[1]) || is_gelu_gate(node->inputs[1], node->inputs[0]))) {
      return Unary{Unary::GeluTanh};
    }
    return std::nullopt;
  }

  /// How many times min(x, 0) a value is, or 0 if it is no multiple of that.
  double multiple_of_negative_part(ValueId id) const {
    const Node* node = sole_float_producer(editor_, id);
    if (is_lower_bound(node, 0)) {
      return is_about(polynomial(node->inputs[0]), {0, -1}) ? -1 : 0;
    }
    if (is_function(node, Binary::Sub) && is_x(node->inputs[0])) {
      const Node* magnitude = sole_float_producer(editor_, node->inputs[1]);
      return is_function(magnitude, Unary::Abs) && is_x(magnitude->inputs[0]) ? 2 : 0;
    }
    return is_function(node, Binary::Min) && is_x(node->inputs[0]) && scalar_of(editor_, node->inputs[1]) == 0 ? 1 : 0;
  }

 private:
  bool is_gelu_gate(ValueId one, ValueId curve) const {
    constexpr double kSqrt2OverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    const Node* tanh = sole_float_producer(editor_, curve);
    return scalar_of(editor_, one) == 1 && is_function(tanh, Unary::Tanh) &&
           is_about(polynomial(tanh->inputs[0]), {0, kSqrt2OverPi, 0, kSqrt2OverPi * 0.044715});
  }

  const Editor& editor_;
  ValueId x_;
};

/// Nothing if the result has more elements than x, as then operands were spread against each other.
ValueId add_unary(Editor& editor, const Node& node, Unary function, ValueId x) {
  const ir::Value& result = editor.result(node);
  return editor[x].elements() == result.elements() ? reshaped(editor, editor.add(function, {x}), result.shape)
                                                   : ValueId::None;
}

/// x times a gate that is a function of x.
ValueId contract_gate(Editor& editor, const Node& node) {
  Product product;
  product.take(editor, node);
  for (std::size_t first = 0; first < 2 && product.factors.size() == 2; ++first) {
    const FunctionsOf functions(editor, product.factors[first]);
    if (const std::optional<Unary> function = functions.gated(product.factors[1 - first], product.coefficient)) {
      return add_unary(editor, node, *function, functions.x());
    }
  }
  return ValueId::None;
}

/// max(x, slope * x), for a slope up to 1.
ValueId contract_maximum(Editor& editor, const Node& node, ValueId x, ValueId scaled) {
  const FunctionsOf functions(editor, x);
  const std::optional<Cubic> line = functions.polynomial(scaled);
  const auto slope = static_cast<float>(line.value_or(Cubic{})[1]);
  return slope > 0 && slope <= 1 && is_about(line, {0, slope})
             ? add_unary(editor, node, {Unary::LeakyRelu, slope}, functions.x())
             : ValueId::None;
}

/// max(x, 0) + sign * slopes * min(x, 0), with constant slopes.
ValueId contract_parts(Editor& editor, const Node& node, ValueId positive, ValueId negative, int sign) {
  const Node* relu = sole_float_producer(editor, positive);
  const Node* scaled = sole_float_producer(editor, negative);
  const bool is_relu =
      is_lower_bound(relu, 0) || (is_function(relu, Binary::Max) && scalar_of(editor, relu->inputs[1]) == 0);
  if (!is_relu || !Product::is_product(editor, scaled)) {
    return ValueId::None;
  }
  const FunctionsOf functions(editor, relu->inputs[0]);
  Product product;
  product.take(editor, *scaled);
  std::vector<ValueId>& factors = product.factors;
  if (editor[factors[0]].has_data()) {
    std::swap(factors[0], factors.back());
  }
  const auto slope = static_cast<float>(sign * product.coefficient * functions.multiple_of_negative_part(factors[0]));
  if (!std::isnormal(slope) || factors.size() > 2) {
    return ValueId::None;
  }
  if (factors.size() == 1) {
    return add_unary(editor, node, {Unary::LeakyRelu, slope}, functions.x());
  }
  const ir::Value& result = editor.result(node);
  if (!editor[factors[1]].has_data() || !is_per_channel(editor[factors[1]], result) ||
      editor[functions.x()].elements() != result.elements()) {
    return ValueId::None;
  }
  const ValueId factor = editor.constant({}, Buffer::copy_of(std::as_bytes(std::span(&slope, 1))));
  const ValueId slopes = editor.add(Binary{Binary::Mul}, {factors[1], factor});
  return reshaped(editor, editor.add(Binary{Binary::Prelu}, {reshaped(editor, functions.x(), result.shape), slopes}),
                  result.shape);
}

}  // namespace

void contract_activations(Editor& editor) {
  editor.rewrite([&](const Node& node) {
    if (editor.result(node).dtype != DType::Float32) {
      return ValueId::None;
    }
    if (is_function(&node, Binary::Max)) {
      return in_either_order(node, [&](ValueId a, ValueId b) { return contract_maximum(editor, node, a, b); });
    }
    if (is_function(&node, Binary::Add)) {
      return in_either_order(node, [&](ValueId a, ValueId b) { return contract_parts(editor, node, a, b, 1); });
    }
    if (is_function(&node, Binary::Sub)) {
      return contract_parts(editor, node, node.inputs[0], node.inputs[1], -1);
    }
    return Product::is_product(editor, &node) ? contract_gate(editor, node) : ValueId::None;
  });
}

}  // namespace litho::passes
