#include "backends/cpu/quantized.h"

namespace litho::cpu {
namespace {

double to_real(Multiplier multiplier) { return std::ldexp(multiplier.mantissa, multiplier.shift - 31); }

/// Without `telling_bits`, as here for scales too odd to bound, every result is worked out in full.
LinearForm linear_form(const ir::QuantizedBinary& recipe, ByteInput lhs, ByteInput rhs) {
  constexpr int kWeightBits = 21;
  const double unit = to_real(recipe.multiplier);
  const double first = std::ldexp(to_real(recipe.lhs.multiplier), recipe.lhs.left_shift) * unit;
  const double second = std::ldexp(to_real(recipe.rhs.multiplier), recipe.rhs.left_shift) * unit;
  const auto is_fraction = [](Multiplier multiplier) { return multiplier.shift <= 0 && multiplier.mantissa > 0; };
  if (!is_fraction(recipe.lhs.multiplier) || !is_fraction(recipe.rhs.multiplier) || !is_fraction(recipe.multiplier)) {
    return {};
  }
  const int bits = kWeightBits - std::max(std::ilogb(std::max(first, second)) + 1, 0);
  // Each operand is rounded by under a unit, and the result's first rounding by under another. Each weight is off by
  // up to half of its last bit, times up to 255.
  const double error = std::ldexp(3 * unit, bits) + 256;
  const int unclear_bits = std::ilogb(2 * error) + 1;
  if (unclear_bits >= bits) {
    return {};
  }
  const auto a = static_cast<std::int32_t>(std::lround(std::ldexp(first, bits)));
  const auto b =
      static_cast<std::int32_t>(std::lround(std::ldexp(recipe.function == ir::Binary::Sub ? -second : second, bits)));
  const auto pair = [](std::int32_t low, std::int32_t high) { return (low & 0xFFFF) + high * 0x10000; };
  constexpr int kLow = LinearForm::kLowBits;
  return {.high_weights = pair(a >> kLow, b >> kLow),
          .low_weights = pair(a & ((1 << kLow) - 1), b & ((1 << kLow) - 1)),
          .offset = (1 << (bits - 1)) + (1 << (unclear_bits - 1)) - a * lhs.zero_point - b * rhs.zero_point,
          .fraction_bits = bits,
          .telling_bits = (1 << bits) - (1 << unclear_bits)};
}

}  // namespace

ByteArithmetic byte_arithmetic(const ir::QuantizedBinary& recipe, DType lhs, DType rhs) {
  return {
      .lhs = byte_input(lhs, recipe.lhs.zero_point),
      .rhs = byte_input(rhs, recipe.rhs.zero_point),
      .output = byte_range(recipe.zero_point, recipe.range),
      .left_shift = recipe.lhs.left_shift,
      .lhs_scale = uniform_scale(recipe.lhs.multiplier),
      .rhs_scale = uniform_scale(recipe.rhs.multiplier),
      .scale = uniform_scale(recipe.multiplier),
      .positive_scale = uniform_scale(recipe.positive_multiplier),
      .linear = linear_form(recipe, byte_input(lhs, recipe.lhs.zero_point), byte_input(rhs, recipe.rhs.zero_point)),
  };
}

}  // namespace litho::cpu
