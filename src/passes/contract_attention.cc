#include "passes/match.h"
#include "passes/passes.h"
#include "passes/views.h"

namespace litho::passes {
namespace {

/// Bounds the work at each node: how many scalings and views in a row are looked through.
constexpr int kMaxSteps = 4;

/// A product of two float tensors that are no weights, with no bias. Otherwise null.
const Node* as_bare_product(const Editor& editor, const Node* node) {
  const auto* matmul = primitive<ir::MatMul>(node);
  const bool is_bare = matmul != nullptr && !matmul->integer && !editor[node->inputs[1]].has_data() &&
                       (node->inputs.size() < 3 || node->inputs[2] == ValueId::None);
  return is_bare ? node : nullptr;
}

Shape leading_axes(const Shape& matrices) { return matrices.slice(0, matrices.rank() - 2); }

Shape matrices_of(Shape heads, std::int64_t rows, std::int64_t columns) {
  heads.push_back(rows);
  heads.push_back(columns);
  return heads;
}

/// What lies between the first product and the softmax.
struct Scores {
  const Node* product = nullptr;
  double scale = 1;
  ValueId mask = ValueId::None;
  Shape masked_shape;
};

Scores find_scaled_product(const Editor& editor, ValueId id) {
  Scores scores;
  const Node* node = sole_float_producer(editor, id);
  for (int step = 0; step < kMaxSteps; ++step) {
    if (const std::optional<Scaled> scaled = as_scaled(editor, node)) {
      scores.scale *= scaled->factor;
      node = sole_float_producer(editor, scaled->value);
    }
  }
  scores.product = as_bare_product(editor, node);
  return scores;
}

Scores find_scores(const Editor& editor, const Node& softmax) {
  const float beta = softmax.op.as<ir::Softmax>()->beta;
  const Node* sum = sole_float_producer(editor, softmax.inputs[0]);
  if (!is_function(sum, ir::Binary::Add)) {
    Scores scores = beta > 0 ? find_scaled_product(editor, softmax.inputs[0]) : Scores{};
    scores.scale *= beta;
    return scores;
  }
  for (int side = 0; side < 2 && beta == 1 && is_finite_clamp(sole_producer(editor, softmax.inputs[0])); ++side) {
    if (Scores scores = find_scaled_product(editor, sum->inputs[side]); scores.product != nullptr) {
      scores.mask = sum->inputs[1 - side];
      scores.masked_shape = editor.result(*sum).shape;
      return scores;
    }
  }
  return {};
}

/// An operand of the attention, and the view that reads it.
struct Operand {
  ValueId value = ValueId::None;
  StridedView view;
};

/// Reads an operand of a product as a matrix for each head.
std::optional<Operand> operand_of(const Editor& editor, const Node& product, int position, bool transposed,
                                  const Shape& heads) {
  const Shape& stored = editor[product.inputs[position]].shape;
  const int rows = stored.rank() - 2;
  StridedView view =
      broadcast_view(stored, matrices_of(leading_axes(editor.result(product).shape), stored[rows], stored.back()));
  if (transposed) {
    std::swap(view.shape[view.shape.rank() - 2], view.shape.back());
    std::swap(view.strides[view.shape.rank() - 2], view.strides.back());
  }
  const auto by_head = with_shape(view, matrices_of(heads, view.shape[view.shape.rank() - 2], view.shape.back()));
  return by_head ? std::optional(Operand{product.inputs[position], *by_head}) : std::nullopt;
}

/// Reads past the views that made an operand. Given a `scale`, also past scalar factors, which go into it.
void absorb_producers(const Editor& editor, Operand& operand, double* scale) {
  for (int step = 0; step < kMaxSteps; ++step) {
    const Node* copy = editor.producer(unreshaped(editor, operand.value));
    const std::optional<StridedView> inner = view_of(editor, copy);
    const std::optional<StridedView> both = inner ? compose(*inner, operand.view) : std::nullopt;
    const std::optional<Scaled> scaled = as_scaled(editor, sole_float_producer(editor, operand.value));
    if (const auto view = both ? with_shape(*both, operand.view.shape) : std::nullopt) {
      operand = {copy->inputs[0], *view};
    } else if (scaled && scale != nullptr) {
      operand.value = scaled->value;
      *scale *= scaled->factor;
    }
  }
}

ValueId contract(Editor& editor, const Node& second) {
  const Node* softmax = sole_float_producer(editor, second.inputs[0]);
  const ir::MatMul& weighting = *second.op.as<ir::MatMul>();
  if (primitive<ir::Softmax>(softmax) == nullptr || softmax->op.as<ir::Softmax>()->logarithm ||
      weighting.transpose_lhs) {
    return ValueId::None;
  }
  Scores scores = find_scores(editor, *softmax);
  if (scores.product == nullptr) {
    return ValueId::None;
  }
  // Reshapes may split or join the heads, but must leave each matrix of scores as it is.
  const Shape& computed = editor.result(*scores.product).shape;
  const std::int64_t queries = computed[computed.rank() - 2];
  const auto holds_scores = [&](const Shape& shape) {
    return shape.rank() >= 2 && shape == matrices_of(leading_axes(shape), queries, computed.back()) &&
           element_count(shape) == element_count(computed);
  };
  const Shape& normalized = editor.result(*softmax).shape;
  const bool is_finer = holds_scores(normalized) && normalized.rank() > computed.rank();
  const Shape& shape = scores.mask != ValueId::None ? scores.masked_shape : is_finer ? normalized : computed;
  if (!holds_scores(shape) || !holds_scores(editor[second.inputs[0]].shape) || normalized.back() != computed.back()) {
    return ValueId::None;
  }

  const Shape heads = leading_axes(shape);
  const ir::MatMul& scoring = *scores.product->op.as<ir::MatMul>();
  std::optional<Operand> query = operand_of(editor, *scores.product, 0, scoring.transpose_lhs, heads);
  std::optional<Operand> key = operand_of(editor, *scores.product, 1, !scoring.transpose_rhs, heads);
  std::optional<Operand> value = operand_of(editor, second, 1, weighting.transpose_rhs, heads);
  if (!query || !key || !value) {
    return ValueId::None;
  }
  absorb_producers(editor, *query, &scores.scale);
  absorb_producers(editor, *key, &scores.scale);
  absorb_producers(editor, *value, nullptr);
  Operand mask = {scores.mask};
  if (mask.value != ValueId::None) {
    mask.view = broadcast_view(editor[mask.value].shape, shape);
    absorb_producers(editor, mask, nullptr);
  }
  const auto scale = static_cast<float>(scores.scale);
  if (!std::isnormal(scale)) {
    return ValueId::None;
  }
  const StridedView result = StridedView::whole(matrices_of(heads, queries, value->view.shape.back()));
  const ir::Attention attention = {query->view, key->view, value->view, mask.view, result, editor.result(second).shape,
                                   scale};
  return editor.add(attention, {query->value, key->value, value->value, mask.value});
}

/// Has an attention write its result where a transpose of it would put it.
ValueId absorb_reader(Editor& editor, const Node& reader, const Node& source) {
  ir::Attention attention = *source.op.as<ir::Attention>();
  const std::optional<StridedView> view = view_of(editor, &reader);
  const auto places = view ? inverse(*view, editor.result(source).elements()) : std::nullopt;
  const auto both = places ? compose(*places, attention.result) : std::nullopt;
  const auto result = both ? with_shape(*both, attention.result.shape) : std::nullopt;
  if (!result) {
    return ValueId::None;
  }
  attention.result = *result;
  attention.shape = editor.result(reader).shape;
  return editor.rebuild(source, attention, source.inputs);
}

}  // namespace

void contract_attention(Editor& editor) {
  if (!editor.has_met<ir::Softmax>()) {
    return;
  }
  editor.rewrite([&](const Node& node) {
    if (as_bare_product(editor, &node) != nullptr) {
      return contract(editor, node);
    }
    const Node* source = sole_producer(editor, node.inputs[0]);
    if (primitive<ir::Attention>(source) == nullptr) {
      return ValueId::None;
    }
    // The result is a weighted mean of the values, so it cannot overflow.
    return is_finite_clamp(&node) ? node.inputs[0] : absorb_reader(editor, node, *source);
  });
}

}  // namespace litho::passes
