#include "backends/reference/convert.h"

#include "ir/ops/dynamic_range.h"

namespace litho::reference {

using ir::Operands;

namespace {

/// Calls `function(position, scale, zero point)` for each element.
template <typename Function>
void for_each_scaled(const ir::Tensor& x, const Quantization& quantization, const Function& function) {
  const std::int64_t count = x.elements();
  const std::int64_t channels = std::ssize(quantization.scales);
  const std::int64_t run =
      channels == 1 ? count : row_major_strides(x.shape)[normalize_axis(quantization.axis, x.rank())];
  for (std::int64_t start = 0; start < count; start += run) {
    const std::int64_t channel = start / run % channels;
    for (std::int64_t i = start; i < start + run; ++i) {
      function(i, quantization.scales[channel], quantization.zero_points[channel]);
    }
  }
}

}  // namespace

void evaluate(const ir::Convert& /*convert*/, Operands in, Operands out) {
  using Types = ir::Convert::OperandTypes::With<Complex64, Complex128>;
  const ir::Tensor& x = in[0];
  Types::visit(x.dtype, [&]<typename From>() {
    Types::visit(out[0].dtype, [&]<typename To>() {
      std::transform(x.read<From>(), x.read<From>() + x.elements(), out[0].write<To>(), convert_one<To, From>);
    });
  });
}

void evaluate(const ir::Quantize& quantize, Operands in, Operands out) {
  const IntegerRange range = range_of(quantize.output);
  const auto* x = in[0].read<float>();
  for_each_scaled(in[0], quantize.quantization, [&](std::int64_t i, float scale, std::int64_t zero_point) {
    out[0].set_integer(i, range.clamp(round_to_int32(x[i] / scale) + zero_point));
  });
}

void evaluate(const ir::Dequantize& dequantize, Operands in, Operands out) {
  ir::Dequantize::OperandTypes::visit(in[0].dtype, [&]<typename T>() {
    const T* x = in[0].read<T>();
    auto* y = out[0].write<float>();
    for_each_scaled(in[0], dequantize.quantization, [&](std::int64_t i, double scale, std::int64_t zero_point) {
      y[i] = static_cast<float>(scale * (static_cast<double>(x[i]) - static_cast<double>(zero_point)));
    });
  });
}

void evaluate(const ir::RoundRows& /*round*/, Operands in, Operands out) {
  const std::int64_t depth = in[0].shape.back();
  for (std::int64_t start = 0, count = in[0].elements(); start < count; start += depth) {
    const std::span<const float> row(in[0].read<float>() + start, depth);
    const ir::RowSteps steps(row);
    std::ranges::transform(row, out[0].write<float>() + start,
                           [&](float x) { return steps.exist() ? steps(x) / steps.per_unit : x; });
  }
}

void evaluate(const ir::Rescale& rescale, Operands in, Operands out) {
  for (std::int64_t i = 0, count = in[0].elements(); i < count; ++i) {
    out[0].set_integer(i, rescale(static_cast<std::int32_t>(in[0].integer(i))));
  }
}

}  // namespace litho::reference
