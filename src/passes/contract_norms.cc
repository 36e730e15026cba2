/// Converters write a normalisation in many ways. So this pass names each value that could be a term of one, from the
/// names of its operands, until it meets a value that is the whole.

#include <unordered_map>

#include "passes/match.h"
#include "passes/passes.h"
#include "passes/views.h"

namespace litho::passes {
namespace {

using ir::Binary;
using ir::Unary;

/// What a value is, in terms of the rows of a tensor x and their means m.
struct Term {
  enum Kind : std::uint8_t {
    None,
    Mean,            ///< m
    MeanSquared,     ///< m^2
    Centred,         ///< x - m
    Residue,         ///< The mean of x - m, which is zero but for rounding.
    ResidueSquared,  ///< What Keras takes off the variance.
    Squares,         ///< x^2, or (x - m)^2
    Variance,        ///< Their mean, plus epsilon.
    Deviation,       ///< Its root.
    Scale,           ///< gain / deviation
    Stretched,       ///< x * scale, where the mean is yet to be taken off.
    Shift,           ///< m * scale, or offset - m * scale.
    Whole,
  };
  Kind kind = None;
  ValueId x = ValueId::None;
  std::int64_t depth = 0;  ///< The length of a row, or 0 until a mean tells.
  bool is_centred = false;
  bool is_negated = false;
  float epsilon = 0;
  ValueId gain = ValueId::None;
  ValueId offset = ValueId::None;

  Term as(Kind other) const {
    Term term = *this;
    term.kind = other;
    return term;
  }
  bool has_rows_of(const Term& other) const { return x == other.x && depth == other.depth; }
};

/// The stride from one element of a row to the next, if an operand is spread over `result` in whole rows: 0 for one
/// with an element for each row, and 1 for one that is a row or has all elements.
std::optional<std::int64_t> stride_in_row(const ir::Value& operand, const ir::Value& result, std::int64_t depth) {
  const auto view = with_shape(broadcast_view(operand.shape, result.shape), {result.elements() / depth, depth});
  return view ? std::optional(view->strides[1]) : std::nullopt;
}

bool is_constant_row(const ir::Value& operand, const ir::Value& result, std::int64_t depth) {
  return operand.has_data() && operand.elements() == depth && stride_in_row(operand, result, depth) == 1;
}

class Terms {
 public:
  explicit Terms(const Editor& editor) : editor_(editor) {}

  Term learn(const Node& node) {
    const Term term = name(node);
    if (term.kind != Term::None && term.kind != Term::Whole) {
      terms_.emplace(node.outputs[0], term);
    }
    return term;
  }

 private:
  Term of(ValueId id) const {
    const auto found = terms_.find(unreshaped(editor_, id));
    return found != terms_.end() ? found->second : Term{};
  }

  Term name(const Node& node) const {
    const Term first = of(node.inputs[0]);
    const bool is_floored =
        is_lower_bound(&node, 0) || (is_function(&node, Binary::Max) && is_scalar(node.inputs[1], 0));
    if (is_finite_clamp(&node) || (is_floored && first.kind == Term::Variance)) {
      return first;
    }
    const auto is_power = [&](float exponent) {
      return is_function(&node, Binary::Pow) && is_scalar(node.inputs[1], exponent);
    };
    if (is_function(&node, Unary::Square) || is_power(2) ||
        (is_function(&node, Binary::Mul) && node.inputs[0] == node.inputs[1])) {
      return square(node.inputs[0]);
    }
    if (first.kind == Term::Variance && is_function(&node, Unary::Sqrt)) {
      return first.as(Term::Deviation);
    }
    if (first.kind == Term::Variance && (is_function(&node, Unary::Rsqrt) || is_power(-0.5F))) {
      return first.as(Term::Scale);
    }
    if (is_function(&node, Unary::Neg)) {
      return negated(first);
    }
    if (const auto* reduce = node.op.as<ir::Reduce>(); reduce != nullptr && reduce->function == ir::Reduce::Mean) {
      return mean(node);
    }
    if (const auto* binary = node.op.as<Binary>()) {
      const Term term = combine(node, binary->function, node.inputs[0], node.inputs[1]);
      const bool commutes =
          std::ranges::count(std::array{Binary::Add, Binary::Mul, Binary::SquaredDifference}, binary->function) != 0;
      return term.kind == Term::None && commutes ? combine(node, binary->function, node.inputs[1], node.inputs[0])
                                                 : term;
    }
    return {};
  }

  bool is_scalar(ValueId id, float value) const { return scalar_of(editor_, id) == value; }

  static Term negated(Term term) {
    term.is_negated = !term.is_negated;
    return (term.kind == Term::Mean || term.kind == Term::Shift) && term.offset == ValueId::None ? term : Term{};
  }

  Term square(ValueId id) const {
    switch (const Term term = of(id); term.kind) {
      case Term::Centred: return term.as(Term::Squares);
      case Term::Mean: return term.as(Term::MeanSquared);
      case Term::Residue: return term.as(Term::ResidueSquared);
      default: return {Term::Squares, unreshaped(editor_, id)};
    }
  }

  Term mean(const Node& node) const {
    const ir::Value& x = editor_[node.inputs[0]];
    const std::int64_t depth = x.elements() / editor_.result(node).elements();
    if (depth == 1 || !editor_[node.inputs[1]].has_data()) {
      return {};
    }
    const ir::Reduce::Axes reduced = ir::Reduce::axes(ir::Operands(editor_.operands(node)));
    std::int64_t trailing = 1;
    for (int axis = x.rank() - 1; axis >= 0 && (reduced[axis] || x.shape[axis] == 1); --axis) {
      trailing *= x.shape[axis];
    }
    if (trailing != depth) {
      return {};
    }
    Term term = of(node.inputs[0]);
    if (term.kind == Term::Squares && (term.depth == depth || term.depth == 0)) {
      term.depth = depth;
      return term.as(Term::Variance);
    }
    return term.kind == Term::Centred && term.depth == depth
               ? term.as(Term::Residue)
               : Term{Term::Mean, unreshaped(editor_, node.inputs[0]), depth};
  }

  /// Whether an operand meets each element of the result with its own element of x, or with that of its row.
  bool lines_up(ValueId id, const ir::Value& result, const Term& term) const {
    const ir::Value& operand = editor_[id];
    const std::int64_t all = editor_[term.x].elements();
    return operand.elements() == result.elements() ||
           (result.elements() == all && operand.elements() * term.depth == all &&
            stride_in_row(operand, result, term.depth) == 0);
  }

  /// The second operand must be a term.
  Term combine(const Node& node, Binary::Function function, ValueId lhs, ValueId rhs) const {
    const ir::Value& result = editor_.result(node);
    const Term b = of(rhs);
    if (b.depth == 0 || !lines_up(rhs, result, b)) {
      return {};
    }
    if (editor_[lhs].has_data()) {
      return with_constant(function, lhs, result, b);
    }
    if (!lines_up(lhs, result, b)) {
      return {};
    }
    if (unreshaped(editor_, lhs) == b.x) {
      return with_x(function, b);
    }
    const Term a = of(lhs);
    return a.has_rows_of(b) ? with_term(function, a, b) : Term{};
  }

  Term with_constant(Binary::Function function, ValueId constant, const ir::Value& result, Term b) const {
    const std::optional<float> scalar = scalar_of(editor_, constant);
    const bool is_row =
        result.elements() == editor_[b.x].elements() && is_constant_row(editor_[constant], result, b.depth);
    if (function == Binary::Sub) {
      function = Binary::Add;
      b = negated(b);
    }
    if (function == Binary::Add && b.kind == Term::Variance && scalar) {
      b.epsilon += *scalar;
    } else if (function == Binary::Add && b.kind == Term::Shift && b.offset == ValueId::None && is_row) {
      b.offset = constant;
    } else if (function == Binary::Mul && b.kind == Term::Scale && b.gain == ValueId::None && is_row) {
      b.gain = constant;
    } else if (function == Binary::Div && b.kind == Term::Deviation && scalar == 1) {
      b.kind = Term::Scale;
    } else if (function != Binary::Add || scalar != 0) {
      return {};
    }
    return b;
  }

  static bool divides_by(Binary::Function function, const Term& b) {
    return (function == Binary::Mul && b.kind == Term::Scale) || (function == Binary::Div && b.kind == Term::Deviation);
  }

  static bool subtracts(Binary::Function function, const Term& b) {
    return function == (b.is_negated ? Binary::Add : Binary::Sub);
  }

  static Term with_x(Binary::Function function, const Term& b) {
    if (b.kind == Term::Mean && subtracts(function, b)) {
      return {Term::Centred, b.x, b.depth, /*is_centred=*/true};
    }
    if (b.kind == Term::Mean && function == Binary::SquaredDifference && !b.is_negated) {
      return {Term::Squares, b.x, b.depth, /*is_centred=*/true};
    }
    return divides_by(function, b) ? b.as(b.is_centred ? Term::Stretched : Term::Whole) : Term{};
  }

  static Term with_term(Binary::Function function, Term a, Term b) {
    if (divides_by(function, b) && b.is_centred && (a.kind == Term::Centred || a.kind == Term::Mean)) {
      b.is_negated = a.is_negated;
      return b.as(a.kind == Term::Centred ? Term::Whole : Term::Shift);
    }
    if (function == Binary::Sub && a.kind == Term::Variance &&
        b.kind == (a.is_centred ? Term::ResidueSquared : Term::MeanSquared)) {
      a.is_centred = true;
      return a;
    }
    const bool completes = a.kind == Term::Stretched && b.kind == Term::Shift && subtracts(function, b) &&
                           (b.is_negated || b.offset == ValueId::None) && a.epsilon == b.epsilon && a.gain == b.gain;
    return completes ? b.as(Term::Whole) : Term{};
  }

  const Editor& editor_;
  std::unordered_map<ValueId, Term> terms_;
};

ValueId add_norm(Editor& editor, const Term& term, const Shape& shape) {
  const Shape rows = shape.back() == term.depth ? shape : Shape{element_count(shape) / term.depth, term.depth};
  const ValueId x = reshaped(editor, term.x, rows);
  return reshaped(editor, editor.add(ir::Norm{term.is_centred, term.epsilon}, {x, term.gain, term.offset}), shape);
}

/// Makes a constant that a `Norm`'s result is multiplied by, or has added, its gain or its offset.
ValueId absorb_row(Editor& editor, const Node& node, ValueId normalized, ValueId row) {
  const Node* norm = sole_producer(editor, normalized);
  const ir::Value& result = editor.result(node);
  const int position = is_function(&node, Binary::Mul) ? 1 : 2;
  if (primitive<ir::Norm>(norm) == nullptr || norm->inputs[position] != ValueId::None ||
      norm->inputs[2] != ValueId::None || editor[normalized].elements() != result.elements() ||
      !is_constant_row(editor[row], result, editor.result(*norm).shape.back())) {
    return ValueId::None;
  }
  std::vector<ValueId> inputs = norm->inputs;
  inputs[position] = row;
  return reshaped(editor, editor.rebuild(*norm, norm->op, std::move(inputs)), result.shape);
}

}  // namespace

void contract_norms(Editor& editor) {
  if (!editor.has_met<ir::Reduce>()) {
    return;
  }
  Terms terms(editor);
  editor.rewrite([&](const Node& node) {
    if (editor.result(node).dtype != DType::Float32 || editor[node.inputs[0]].dtype != DType::Float32) {
      return ValueId::None;
    }
    if (const Term term = terms.learn(node); term.kind == Term::Whole) {
      return add_norm(editor, term, editor.result(node).shape);
    }
    if (is_finite_clamp(&node) && primitive<ir::Norm>(editor.producer(unreshaped(editor, node.inputs[0]))) != nullptr) {
      return node.inputs[0];
    }
    return is_function(&node, Binary::Mul) || is_function(&node, Binary::Add)
               ? in_either_order(node, [&](ValueId a, ValueId b) { return absorb_row(editor, node, a, b); })
               : ValueId::None;
  });
}

}  // namespace litho::passes
