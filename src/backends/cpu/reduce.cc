#include "backends/cpu/reduce.h"

#include <array>
#include <numeric>
#include <optional>

#include "backends/cpu/extremes.h"
#include "backends/cpu/quantized.h"
#include "backends/cpu/reduction.h"
#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

/// So many 8-bit terms sum in 32 bits.
constexpr Size kMaxTerms = Size{1} << 23;
/// Rows no longer than this are not worth a vector.
constexpr Size kFewTerms = 8;
/// The results that are summed side by side.
constexpr Size kStrip = 2 * kChannelBlock;

class SumKernel final : public plan::Kernel {
 public:
  SumKernel(const plan::Site& site, plan::Resources& resources)
      : reduce_(*site.node->op.as<ir::Reduce>()),
        layout_(Reduction::of(site).value()),
        strips_(ceil_div(layout_.inner, kStrip)),
        ranges_(resources.threads, layout_.outer * strips_,
                static_cast<double>(layout_.terms * std::min(layout_.inner, kStrip)) / 4) {
    if (reduce_.integer) {
      multiplier_ = is_mean() ? reduce_.integer->mean_multiplier(layout_.terms) : reduce_.integer->sum_multiplier();
    }
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int /*thread*/) {
      if (!reduce_.integer && layout_.inner == 1 && layout_.terms <= kFewTerms) {
        return sum_short_rows(in[0].read<float>() + begin * layout_.terms, end - begin, out[0].write<float>() + begin);
      }
      for (Size index = begin; index < end; ++index) {
        const Size column = index % strips_ * kStrip;
        const Size from = index / strips_ * layout_.terms * layout_.inner + column;
        const Size to = index / strips_ * layout_.inner + column;
        const Size count = std::min(kStrip, layout_.inner - column);
        if (reduce_.integer) {
          sum_bytes(in[0].read<std::uint8_t>() + from, count, out[0].write<std::uint8_t>() + to, out[0].dtype);
        } else {
          sum_floats(in[0].read<float>() + from, count, out[0].write<float>() + to);
        }
      }
    });
  }

 private:
  bool is_mean() const { return reduce_.function == ir::Reduce::Mean; }

  void sum_short_rows(const float* input, Size rows, float* output) const {
    const float divisor = is_mean() ? static_cast<float>(layout_.terms) : 1;
    for (Size row = 0; row < rows; ++row, input += layout_.terms) {
      output[row] = std::accumulate(input, input + layout_.terms, 0.0F) / divisor;
    }
  }

  void sum_floats(const float* input, Size count, float* output) const {
    if (layout_.inner == 1) {
      *output = microkernels().sum_f32(input, layout_.terms);
    } else {
      microkernels().column_sums_f32(input, layout_.inner, layout_.terms, count, output);
    }
    for (Size i = 0; i < count && is_mean(); ++i) {
      output[i] /= static_cast<float>(layout_.terms);
    }
  }

  void sum_bytes(const std::uint8_t* input, Size count, std::uint8_t* output, DType dtype) const {
    const ByteInput how = byte_input(dtype, reduce_.integer->input_zero_point);
    std::array<std::int32_t, kStrip> sums = {};
    if (layout_.inner == 1) {
      sums[0] = microkernels().sum_8(input, layout_.terms, how);
    } else {
      microkernels().column_sums_8(input, layout_.inner, layout_.terms, count, how, sums.data());
    }
    const IntegerRange range = range_of(dtype);
    for (Size i = 0; i < count; ++i) {
      output[i] = static_cast<std::uint8_t>(
          range.clamp(std::int64_t{scale_twice(sums[i], multiplier_)} + reduce_.integer->zero_point));
    }
  }

  const ir::Reduce& reduce_;
  Reduction layout_;
  Size strips_;
  Ranges ranges_;
  Multiplier multiplier_;
};

}  // namespace

plan::Lowering lower(const ir::Reduce& reduce, const plan::Site& site) {
  if (!reduce.integer && (reduce.function == ir::Reduce::Max || reduce.function == ir::Reduce::Min)) {
    return lower_extreme(site);
  }
  const DType dtype = site.in()[0].dtype;
  const bool sums = reduce.function == ir::Reduce::Sum || reduce.function == ir::Reduce::Mean;
  if (!sums || !(reduce.integer ? is_8_bit(dtype) : dtype == DType::Float32)) {
    return plan::Refusal{"it has no products, and sums only float32 and quantised 8-bit tensors"};
  }
  const std::optional<Reduction> layout = Reduction::of(site);
  if (!layout || layout->terms == 0 || layout->terms > kMaxTerms) {
    return plan::Refusal{fmt::format("it reduces only constant, neighbouring axes of 1 to {} elements", kMaxTerms)};
  }
  return plan::Plan{fmt::format("sum_{}", dtype), plan::construct<SumKernel>};
}

}  // namespace litho::cpu
