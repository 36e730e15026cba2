/// Primitives that make a tensor from a description.

#include <utility>

#include "backends/gpu/chain.h"
#include "backends/gpu/fault.h"
#include "backends/gpu/fold.h"
#include "backends/gpu/primitives.h"

namespace litho::gpu {
namespace {

/// A draft that draws from the generator whose state is the node's first operand.
Draft start_drawing(Builder& b) {
  const Array state = b.input(0);
  Draft draft("random", b.result_type(1));
  draft.read_numbers("state", state);
  draft.set("kStateWords", state.elements());
  draft.include("gpu/glsl/random.glsl");
  return draft;
}

void advance_generator(Builder& b, std::int64_t blocks) {
  Draft draft("advance_generator", b.result_type(0));
  draft.include("gpu/glsl/wide.glsl");
  draft.read_numbers("state", b.input(0));
  draft.give(fmt::format("i == 1 ? wide_add(state(i), {}) : state(i)", draft.integer(DType::Int64, blocks)));
  b.set_result(b.emit(std::move(draft)), 0);
}

/// The running sums of each row's chances. They are integers, so that they never fall and a chance of zero stays one.
Array accumulate_chances(Builder& b, const Array& logits) {
  const Grouping rows = Grouping::of_rows(logits.shape);
  const auto is_finite = [](Draft& draft) {
    draft.include_arithmetic(DType::Float32);
    return "int(is_finite(x(at)))";
  };
  demand(b, fold(b, logits, rows, {Fold::Max, DType::Bool, is_finite}),
         {{{1, 1}}, true, [](auto, auto) { fail("a row has no finite logit, so no class can be drawn"); }});

  const auto if_finite = [](Draft&) { return "is_finite(x(at)) ? x(at) : IDENTITY"; };
  Chain chain(b, "chances", logits.shape);
  chain.draft().include("gpu/glsl/float_functions.glsl");
  const Term logit = chain.operand(logits);
  const Term largest = chain.operand(fold(b, logits, rows, {Fold::Max, DType::Float32, if_finite}));
  const std::string chance =
      fmt::format("widen(is_finite({0}) ? int(exponential({0} - {1}) * 1073741824.0) : 0)", logit.text, largest.text);
  return running_sum(b, chain.emit({chance, DType::Int64}), 1);
}

}  // namespace

void lower(Builder& b, const ir::Range& /*range*/) {
  const ir::TensorType& type = b.result_type();
  Draft draft("range", type);
  draft.include_arithmetic(type.dtype);
  draft.read_numbers("start", b.input(0));
  draft.read_numbers("stride", b.input(2));
  draft.give(fmt::format("plus(start(0), times(stride(0), {}(i)))", is_wide(type.dtype) ? "widen" : "RESULT"));
  b.set_result(b.emit(std::move(draft)));
}

void lower(Builder& b, const ir::BroadcastShapes& /*shapes*/) {
  const ir::TensorType& type = b.result_type();
  const std::int64_t rank = type.elements();
  // Both lists, made as long as the result.
  Draft lists("shapes", {DType::Int64, {2, rank}});
  lists.include("gpu/glsl/wide.glsl");
  lists.read_numbers("first", b.input(0));
  lists.read_numbers("second", b.input(1));
  lists.set("kRank", rank);
  lists.set("kFirstStart", rank - b.in()[0].elements());
  lists.set("kSecondStart", 2 * rank - b.in()[1].elements());
  lists.give(
      "i >= kSecondStart ? widen(second(i - kSecondStart)) : i >= kFirstStart && i < kRank ? widen(first(i - "
      "kFirstStart)) : widen(1)");
  const Array sizes = b.emit(std::move(lists));
  b.check(sizes,
          [rank, ranks = std::array{b.in()[0].elements(), b.in()[1].elements()}](std::span<const std::int32_t> words) {
            const auto shape_in = [&](int list) {
              std::vector<std::int64_t> values(ranks[list]);
              std::ranges::copy(std::as_bytes(words.first((list + 1) * rank * 2).last(values.size() * 2)),
                                reinterpret_cast<std::byte*>(values.data()));
              const ir::Tensor tensor = {{DType::Int64, {ranks[list]}}, reinterpret_cast<std::byte*>(values.data())};
              return ir::type_from_sizes(tensor.dtype, tensor).shape;
            };
            broadcast(shape_in(0), shape_in(1));
          });

  Draft draft("broadcast_shapes", type);
  draft.read_numbers("sizes", sizes);
  draft.set("kRank", rank);
  draft.give(fmt::format("sizes(sizes(i) == ivec2(1, 0) ? kRank + i : i){}", is_wide(type.dtype) ? "" : ".x"));
  b.set_result(b.emit(std::move(draft)));
}

void lower(Builder& b, const ir::Random& random) {
  constexpr std::int64_t kBytesPerBlock = 16;
  if (random.generator != ir::Random::Philox) {
    refuse("the only generator in shaders is Philox");
  }
  Draft draft = start_drawing(b);
  if (random.distribution != ir::Random::Bits) {
    draft.give(random.distribution == ir::Random::Normal ? "random_normal(i)" : "unit_float(random_word(i))");
  } else {
    draft.give(dtype_size(random.output) == sizeof(std::int64_t) ? "random_pair(i)" : "RESULT(random_word(i))");
  }
  b.set_result(b.emit(std::move(draft)), 1);
  advance_generator(b, ceil_div(static_cast<std::int64_t>(b.result_type(1).bytes()), kBytesPerBlock));
}

void lower(Builder& b, const ir::Multinomial& multinomial) {
  const Array logits = b.input(1);
  const Shape& shape = b.result_type(1).shape;
  if (element_count(shape) > 0) {
    if (logits.elements() == 0) {
      refuse("it has no classes to draw from");
    }
    Draft draft = start_drawing(b);
    draft.read_numbers("sorted", accumulate_chances(b, logits));
    draft.set("kClasses", logits.shape[1]);
    draft.set("kCount", shape[1]);
    draft.include("gpu/glsl/multinomial.glsl");
    draft.give(is_wide(multinomial.output) ? "widen(draw_class(i))" : "draw_class(i)");
    b.set_result(b.emit(std::move(draft)), 1);
  }
  advance_generator(b, ir::Multinomial::blocks_used(shape));
}

}  // namespace litho::gpu
