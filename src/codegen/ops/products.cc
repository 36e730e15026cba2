/// Matrix products and attention.
#include "codegen/ops/ops.h"
#include "codegen/ops/sums.h"
#include "ir/ops/dynamic_range.h"

namespace litho::codegen {
namespace {

void write_matmul(Step& step, const ir::MatMul& matmul) {
  const ir::Operands in = step.site().in().first(step.site().node->own_inputs());
  const Shape& shape = step.site().out()[0].shape;
  const int rank = shape.rank();
  Strides lhs = broadcast_strides(in[0].shape, rank);
  Strides rhs = broadcast_strides(in[1].shape, rank);
  const auto take_depth = [&](Strides& strides, bool is_transposed, int axis) {
    if (is_transposed) {
      std::swap(strides[rank - 2], strides[rank - 1]);
    }
    return std::exchange(strides[axis], 0);
  };
  const std::int64_t lhs_step = take_depth(lhs, matmul.transpose_lhs, rank - 1);
  const std::int64_t rhs_step = take_depth(rhs, matmul.transpose_rhs, rank - 2);

  const Loops rows(shape.slice(0, rank - 1), {lhs, rhs, row_major_strides(shape)});
  const Offset column("column");
  const ProductSums sums(step, matmul.integer, in[0].dtype, 1, 2);
  const std::string sum =
      sums.dot({pointer_to(step.input(0), rows.offset(0)), lhs_step},
               {pointer_to(step.input(1), rows.offset(1) + column * rhs.back()), rhs_step}, matmul.depth(in[0].shape));
  const std::string result = with_tail(step, sums.finish("sum", column));
  step.statement(rows.around({for_loop("column", shape.back(),
                                       {definition(c_type(sums.sum_type()), "sum", sum),
                                        assignment(element_at(step.output(), rows.offset(2) + column), result)})}));

  // Unless it is transposed or broadcast, a row of the input is finished with when its row of results is written.
  const std::int64_t row_count = element_count(shape.slice(0, rank - 1));
  if (!matmul.transpose_lhs && in[0].elements() == row_count * in[0].shape.back()) {
    const std::size_t output_bytes = step.site().out()[0].bytes();
    const std::size_t before_last_row = in[0].bytes() - in[0].bytes() / row_count;
    step.allow_overwriting(0,
                           std::max(output_bytes / row_count, output_bytes - std::min(output_bytes, before_last_row)));
  }
}

void write_attention(Step& step, const ir::Attention& attention) {
  const std::array views = {&attention.query, &attention.key, &attention.value, &attention.mask, &attention.result};
  enum Operand : std::uint8_t { Query, Key, Value, Mask, Result };
  const bool has_mask = step.site().in().optional(Mask) != nullptr;
  const int rows = attention.heads().rank();
  std::vector<Strides> strides;
  for (const ir::StridedView* view : views) {
    strides.push_back(view == &attention.mask && !has_mask ? attention.query.strides : view->strides);
  }
  const Loops heads(attention.heads(), strides, 'h');
  const auto at = [&](Operand operand, const Offset& row, const Offset& column) {
    return heads.offset(operand) + views[operand]->offset + row * strides[operand][rows] +
           column * strides[operand].back();
  };
  const auto line = [&](Operand operand, const Offset& row, const Offset& column, int axis) {
    return ProductSums::Line{pointer_to(step.input(operand), at(operand, row, column)), strides[operand][axis]};
  };

  const Offset query("query");
  const Offset i("i");
  const ProductSums sums(step, std::nullopt, DType::Float32, Key, -1);
  step.use("float_rows.c");
  step.statement(fmt::format("float* const scores = {};", step.scratch(attention.keys() * sizeof(float))));
  std::string score = sums.dot(line(Query, query, 0, rows + 1), line(Key, i, 0, rows + 1), attention.depth());
  score = fmt::format("{} * {}", score, float_literal(attention.scale));
  if (has_mask) {
    score += " + " + element_at(step.input(Mask), at(Mask, query, i));
  }
  constexpr double kLargest = std::numeric_limits<float>::max();
  score = formula(step, ir::Clamp{-kLargest, kLargest}, DType::Float32, score);
  const std::string mean = sums.dot({"scores"}, line(Value, 0, i, rows), attention.keys());
  step.statement(heads.around({for_loop(
      "query", attention.queries(),
      {for_loop("i", attention.keys(), {assignment("scores[i]", score)}),
       call_statement("softmax_f32", {"scores", "scores", attention.keys(), 1.0F}),
       for_loop("i", attention.width(), {assignment(element_at(step.output(), at(Result, query, i)), mean)})})}));
}

}  // namespace

Lowering lower(const ir::MatMul& matmul, const plan::Site& site) {
  if (ir::is_dynamic_range(site.in()[0], site.in()[1])) {
    return refuse_dynamic_range();
  }
  return Plan{"matmul", [&](Step& step) { write_matmul(step, matmul); }, leading_clamps(site)};
}

Lowering lower(const ir::Attention& attention, const plan::Site& /*site*/) {
  return Plan{"attention", [&](Step& step) { write_attention(step, attention); }};
}

}  // namespace litho::codegen
