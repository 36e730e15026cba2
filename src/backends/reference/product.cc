#include "backends/reference/product.h"

#include <utility>

#include "backends/reference/walk.h"
#include "ir/ops/dynamic_range.h"

namespace litho::reference {

using ir::Operands;

namespace {

/// The elements of an operand that one sum runs over.
struct Line {
  std::int64_t start = 0;
  std::int64_t stride = 1;
};

/// The sums of a product with inputs of type X and weights of type W.
template <typename X, typename W>
class Arithmetic {
 public:
  static constexpr bool kIsFloat = std::is_floating_point_v<X>;
  using Sum = std::conditional_t<kIsFloat, double, std::int64_t>;

  Arithmetic(const ir::IntegerProduct* integer, Operands in, Operands out)
      : integer_(integer),
        inputs_(in[0].read<X>()),
        weights_(in[1].read<W>()),
        bias_(in.optional(2)),
        output_(out[0]) {}

  Sum dot(Line input, Line weight, std::int64_t count) const {
    const Sum input_zero = kIsFloat ? 0 : integer_->input_zero_point;
    const Sum weight_zero = kIsFloat ? 0 : integer_->weight_zero_point;
    Sum sum = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      sum += (inputs_[input.start + i * input.stride] - input_zero) *
             (weights_[weight.start + i * weight.stride] - weight_zero);
    }
    return sum;
  }

  void store(std::int64_t position, std::int64_t channel, Sum sum) const {
    if constexpr (kIsFloat) {
      output_.write<float>()[position] =
          static_cast<float>(sum + (bias_ != nullptr ? bias_->read<float>()[channel] : 0));
    } else {
      const std::int64_t bias = bias_ != nullptr ? bias_->integer(channel) : 0;
      output_.set_integer(position, integer_->finish(wrapping_add(sum, bias), channel));
    }
  }

 private:
  const ir::IntegerProduct* integer_;
  const X* inputs_;
  const W* weights_;
  const ir::Tensor* bias_;
  const ir::Tensor& output_;
};

template <typename Function>
void with_arithmetic(const std::optional<ir::IntegerProduct>& integer, Operands in, Operands out,
                     const Function& function) {
  if (!integer) {
    function(Arithmetic<float, float>(nullptr, in, out));
  } else if (in[0].dtype != in[1].dtype) {
    function(Arithmetic<std::int16_t, std::int8_t>(&*integer, in, out));
  } else {
    QuantizedTypes::visit(in[0].dtype, [&]<typename T>() { function(Arithmetic<T, T>(&*integer, in, out)); });
  }
}

/// One row of a dynamic-range product.
void multiply_rounded(std::span<const float> row, Operands in, float* results) {
  const ir::RowSteps steps(row);
  const bool is_finite = steps.per_unit != 0 && std::ranges::all_of(row, [](float x) { return std::isfinite(x); });
  const std::int64_t columns = in[1].shape[0];
  const std::int64_t blocks = in[3].shape[1];
  const std::int64_t block = std::ssize(row) / blocks;
  const auto* weight = in[1].read<std::int8_t>();
  const auto* scale = in[3].read<float>();
  for (std::int64_t column = 0; column < columns; ++column) {
    double total = is_finite ? 0 : NAN;
    for (std::int64_t first = 0; first < std::ssize(row) && steps.exist(); first += block) {
      double sum = 0;
      for (const float x : row.subspan(first, block)) {
        sum += double{steps(x)} * *weight++;
      }
      total += sum * *scale++ / steps.per_unit;
    }
    results[column] = static_cast<float>(total + (in.optional(2) != nullptr ? in[2].read<float>()[column] : 0));
  }
}

}  // namespace

void evaluate(const ir::Conv& conv, Operands in, Operands out) {
  const Shape& filter = in[1].shape;
  const PerAxis taps = filter.slice(1, filter.rank() - 1);
  const Sliding sliding(conv.window, in[0].shape, taps);
  const std::int64_t tap_count = element_count(taps);
  const std::int64_t channels = in[0].shape.back();
  const std::int64_t depth = filter.back();
  const std::int64_t outputs_per_group = filter[0] / (channels / depth);

  with_arithmetic(conv.integer, in, out, [&]<typename Math>(const Math& math) {
    for_each_channel_of_each_pixel(out[0], [&](std::int64_t position, const Index& place, std::int64_t channel) {
      const std::int64_t first_channel = channel / outputs_per_group * depth;
      typename Math::Sum sum = 0;
      sliding.for_each_tap(place, [&](std::int64_t tap, std::int64_t pixel) {
        sum += math.dot({pixel * channels + first_channel}, {(channel * tap_count + tap) * depth}, depth);
      });
      math.store(position, channel, sum);
    });
  });
}

void evaluate(const ir::ConvTranspose& conv, Operands in, Operands out) {
  const Shape& filter = in[1].shape;
  const PerAxis taps = filter.slice(1, filter.rank() - 1);
  const Sliding sliding(conv.window, out[0].shape, taps);
  const std::int64_t tap_count = element_count(taps);
  const std::int64_t depth = filter.back();

  with_arithmetic(conv.integer, in, out, [&]<typename Math>(const Math& math) {
    for_each_channel_of_each_pixel(out[0], [&](std::int64_t position, const Index& pixel, std::int64_t channel) {
      typename Math::Sum sum = 0;
      sliding.for_each_window_over(pixel, [&](std::int64_t tap, std::int64_t place) {
        sum += math.dot({place * depth}, {(channel * tap_count + tap) * depth}, depth);
      });
      math.store(position, channel, sum);
    });
  });
}

void evaluate(const ir::MatMul& matmul, Operands in, Operands out) {
  if (ir::is_dynamic_range(in[0], in[1])) {
    const std::int64_t depth = in[1].shape[1];
    for (std::int64_t row = 0; row < in[0].elements() / depth; ++row) {
      multiply_rounded({in[0].read<float>() + row * depth, static_cast<std::size_t>(depth)}, in,
                       out[0].write<float>() + row * in[1].shape[0]);
    }
    return;
  }
  // Each operand's strides over the result's axes. Its stride along the depth stands apart.
  const int rank = out[0].rank();
  Strides lhs = broadcast_strides(in[0].shape, rank);
  Strides rhs = broadcast_strides(in[1].shape, rank);
  if (matmul.transpose_lhs) {
    std::swap(lhs[rank - 2], lhs[rank - 1]);
  }
  if (matmul.transpose_rhs) {
    std::swap(rhs[rank - 2], rhs[rank - 1]);
  }
  const std::int64_t lhs_step = std::exchange(lhs[rank - 1], 0);
  const std::int64_t rhs_step = std::exchange(rhs[rank - 2], 0);
  const std::int64_t depth = matmul.depth(in[0].shape);

  with_arithmetic(matmul.integer, in, out, [&](const auto& math) {
    std::int64_t position = 0;
    for_each_index(out[0].shape, [&](const Index& index) {
      const auto sum = math.dot({offset_of(index, lhs), lhs_step}, {offset_of(index, rhs), rhs_step}, depth);
      math.store(position++, index.back(), sum);
    });
  });
}

}  // namespace litho::reference
