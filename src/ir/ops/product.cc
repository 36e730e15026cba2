#include "ir/ops/product.h"

#include "ir/ops/dynamic_range.h"

namespace litho::ir {
namespace {

/// Checks the types of a product's operands, and what it has for each channel. Gives the result's type.
DType infer_arithmetic(Operands in, const std::optional<IntegerProduct>& integer, std::int64_t channels,
                       bool has_scales = false) {
  const DType input = in[0].dtype;
  const DType weights = in[1].dtype;
  const bool paired = integer ? QuantizedTypes::contains(input) &&
                                    (weights == input || (input == DType::Int16 && weights == DType::Int8))
                              : input == DType::Float32 && (weights == DType::Float32 || has_scales);
  if (!paired) {
    refuse("it does not take {} inputs with {} weights", input, weights);
  }
  if (const Tensor* bias = in.optional(2)) {
    require(integer ? IndexTypes::contains(bias->dtype) : bias->dtype == input, "a {} bias does not go with {} inputs",
            bias->dtype, input);
    same_size(bias->elements(), channels, "numbers of biases and of output channels");
  }
  if (!integer) {
    return input;
  }
  if (integer->scales.size() != 1) {
    same_size(std::ssize(integer->scales), channels, "numbers of scales and of output channels");
  }
  QuantizedTypes::With<std::int32_t>::expect(integer->output, "results");
  return integer->output;
}

PerAxis taps_of(const Tensor& weights) { return weights.shape.slice(1, weights.rank() - 1); }

}  // namespace

std::int32_t IntegerProduct::finish(std::int64_t sum, std::int64_t channel) const {
  const auto scaled = [&](std::int64_t value, std::size_t index) {
    switch (scaling) {
      case Twice: return scale_twice(saturate<std::int32_t>(value), multipliers[index]);
      case Wide: return scale_wide(value, multipliers[index]);
      case Double: return round_to_int32(static_cast<double>(value) * scales[index]);
    }
    LITHO_UNREACHABLE();
  };
  return range.clamp(std::int64_t{zero_point} +
                     scaled(wide_sums ? sum : static_cast<std::int32_t>(sum), scale_index(channel)));
}

Types Conv::infer(Operands in) const {
  const Tensor& x = in[0];
  const Tensor& weights = in[1];
  expect_rank(x, window.rank() + 2, "input");
  expect_rank(weights, window.rank() + 2, "filter");
  const std::int64_t channels = x.shape.back();
  const std::int64_t group_channels = weights.shape.back();
  const std::int64_t outputs = weights.shape[0];
  if (channels != kUnknown && is_known(weights.shape)) {
    require(channels > 0 && group_channels > 0 && channels % group_channels == 0,
            "the input has {} channels, and the filter takes them {} at a time", channels, group_channels);
    require(outputs % (channels / group_channels) == 0, "{} output channels cannot be shared among {} groups", outputs,
            channels / group_channels);
  }
  return {{infer_arithmetic(in, integer, outputs), window.output_shape(x.shape, taps_of(weights), outputs)}};
}

std::int64_t Conv::macs(Operands in, Operands out) {
  return out[0].elements() * element_count(in[1].shape.slice(1, in[1].rank()));
}

Types ConvTranspose::infer(Operands in) const {
  const Tensor& x = in[0];
  const Tensor& weights = in[1];
  const int rank = window.rank() + 2;
  expect_rank(x, rank, "input");
  expect_rank(weights, rank, "filter");
  expect_integers(in[3], rank, "output shape");
  same_size(x.shape.back(), weights.shape.back(), "channels of the input and of the filter");
  const DType dtype = infer_arithmetic(in, integer, weights.shape[0]);
  if (!in[3].has_data()) {
    return {TensorType::of_unknown_shape(dtype, rank)};
  }
  const TensorType type = type_from_sizes(dtype, in[3]);
  expect_feasible(type);
  same_size(type.shape.back(), weights.shape[0], "channels of the output and of the filter");
  const Shape needed = window.output_shape(type.shape, taps_of(weights), x.shape.back());
  require(compatible(needed, x.shape), "an output of shape {} needs an input of shape {}, not {}", type.shape, needed,
          x.shape);
  return {type};
}

std::int64_t ConvTranspose::macs(Operands in, Operands /*out*/) {
  return in[0].elements() * element_count(in[1].shape.slice(0, in[1].rank() - 1));
}

Types MatMul::infer(Operands in) const {
  const Shape& lhs = in[0].shape;
  const Shape& rhs = in[1].shape;
  expect_min_rank(in[0], 2, "left operand");
  expect_min_rank(in[1], 2, "right operand");
  require(compatible(depth(lhs), rhs[rhs.rank() - (transpose_rhs ? 1 : 2)]), "shapes {} and {} cannot be multiplied",
          lhs, rhs);
  Shape shape = broadcast(lhs.slice(0, lhs.rank() - 2), rhs.slice(0, rhs.rank() - 2));
  shape.push_back(lhs[lhs.rank() - (transpose_lhs ? 1 : 2)]);
  shape.push_back(rhs[rhs.rank() - (transpose_rhs ? 2 : 1)]);
  const bool has_scales = is_dynamic_range(in[0], in[1]) && in.optional(3) != nullptr;
  if (has_scales) {
    const Shape& scales = in[3].shape;
    TypeSet<float>::expect(in[3].dtype, "scales");
    require(!transpose_lhs && transpose_rhs && rhs.rank() == 2 && scales.rank() == 2 && scales[0] == rhs[0] &&
                scales[1] > 0 && rhs[1] > 0 && rhs[1] % scales[1] == 0,
            "scales of shape {} do not go with weights of shape {}", scales, rhs);
  }
  return {{infer_arithmetic(in, integer, shape.back(), has_scales), shape}};
}

}  // namespace litho::ir
