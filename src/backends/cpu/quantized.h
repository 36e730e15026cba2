/// The recipes of the IR, in the forms that microkernels take.
#pragma once

#include "backends/cpu/microkernels.h"

namespace litho::cpu {

inline ByteInput byte_input(DType dtype, std::int32_t zero_point) {
  const std::uint8_t flip = dtype == DType::Int8 ? 0x80 : 0;
  return {flip, static_cast<std::int16_t>(zero_point + flip)};
}

/// The flip and the zero point that make the elements signed instead.
inline ByteInput as_signed(ByteInput how) {
  return {static_cast<std::uint8_t>(how.flip ^ 0x80), static_cast<std::int16_t>(how.zero_point - 0x80)};
}

inline ByteRange byte_range(std::int32_t zero_point, IntegerRange range) {
  return {static_cast<std::int16_t>(zero_point), static_cast<std::int16_t>(range.min),
          static_cast<std::int16_t>(range.max)};
}

inline bool is_below_half(Multiplier multiplier) { return multiplier.mantissa == 0 || multiplier.shift < 0; }

/// Sets one channel of a block.
inline void set_multiplier(ScaleBlock& block, Size channel, Multiplier multiplier) {
  const int right = multiplier.mantissa == 0 ? 1 : -multiplier.shift;
  const bool small = is_below_half(multiplier);
  const std::int64_t rounding = (std::int64_t{1} << 30) + (std::int64_t{1} << (30 + (small ? right : 0)));
  block.mantissa[channel] = multiplier.mantissa;
  block.rounding[0][channel % 2][channel / 2] = rounding;
  // The second rounding takes ties away from zero.
  block.rounding[1][channel % 2][channel / 2] = rounding - (small ? std::int64_t{1} << 31 : 0);
  block.right_shift[channel] = small ? right - 1 : 0;
  // Any shift of 20 takes all but zero past 16 bits.
  block.left_shift[channel] = small ? 0 : std::min(1 - right, 20);
}

inline UniformScale uniform_scale(Multiplier multiplier) {
  UniformScale uniform = {{}, is_below_half(multiplier) ? Scaling::Signed : Scaling::General};
  for (Size channel = 0; channel < ScaleBlock::kChannels; ++channel) {
    set_multiplier(uniform.block, channel, multiplier);
  }
  return uniform;
}

ByteArithmetic byte_arithmetic(const ir::QuantizedBinary& recipe, DType lhs, DType rhs);

}  // namespace litho::cpu
