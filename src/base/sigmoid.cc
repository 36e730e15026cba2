#include "base/sigmoid.h"

#include <array>
#include <cmath>

namespace litho {
namespace {

/// The logistic function of i / 24 in 65536ths, raised by half of what a chord would miss at the next midpoint.
/// No entry is within 0.003 of a tie, so any libm gives the same table.
std::array<std::uint16_t, 256> logistic_table() {
  const auto exact = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
  std::array<std::uint16_t, 256> table = {};
  for (int i = 0; i < 255; ++i) {
    const double sag = exact(i + 0.5) - (exact(i) + exact(i + 1)) / 2;
    table[i] = static_cast<std::uint16_t>(std::lround(exact(i) + sag / 2));
  }
  table.back() = 0xFFFF;
  return table;
}

/// The table at |x| / 2^bits, with `bits` more fraction bits than its entries.
std::int32_t interpolate(std::int32_t x, int bits, std::int32_t past_the_end) {
  static const std::array<std::uint16_t, 256> kTable = logistic_table();
  const std::int64_t size = std::abs(std::int64_t{x});
  const std::int64_t index = size >> bits;
  if (index >= 255) {
    return past_the_end << bits;
  }
  const auto fraction = static_cast<std::int32_t>(size - (index << bits));
  return (kTable[index] << bits) + fraction * (kTable[index + 1] - kTable[index]);
}

/// 2 / (1 + e^-|x|), with two integer bits.
template <typename T>
T twice_logistic_of_size(T x, int integer_bits) {
  const T exponential = exp_of_negative(x < 0 ? x : static_cast<T>(-x), integer_bits);
  return reciprocal_of_fraction(static_cast<T>((std::int64_t{exponential} + std::numeric_limits<T>::max() + 1) / 2));
}

}  // namespace

SigmoidInput SigmoidInput::from_scale(float scale) {
  // From a scale of 16 on, every input but zero is past the table's end.
  double multiplier = std::min(double{scale}, 16.0) * 3 * 4096;
  int shift = 0;
  for (; multiplier <= 32767.0 / 2 && shift <= 30; ++shift) {
    multiplier *= 2;
  }
  return {static_cast<std::int32_t>(multiplier), shift};
}

std::int16_t tabulated_logistic(std::int32_t x) {
  const std::int32_t upper_half = (interpolate(x, 9, 0xFFFE) + 512) >> 10;
  return static_cast<std::int16_t>(x >= 0 ? upper_half : 0x8000 - upper_half);
}

std::int16_t tabulated_tanh(std::int32_t x) {
  const std::int32_t size = (interpolate(x, 8, 0xFFFF) - (1 << 23) + 128) >> 8;
  return static_cast<std::int16_t>(x >= 0 ? size : -size);
}

template <typename T>
T fixed_point_logistic(T x, int integer_bits) {
  constexpr T kLargest = std::numeric_limits<T>::max();
  if (x == 0) {
    return kLargest / 2 + 1;
  }
  const T upper_half = shift_left_saturating(twice_logistic_of_size(x, integer_bits), 1);
  return x > 0 ? upper_half : static_cast<T>(kLargest - upper_half);
}

template <typename T>
T fixed_point_tanh(T x, int integer_bits) {
  constexpr T kOne = std::numeric_limits<T>::max() / 4 + 1;
  if (x == 0) {
    return 0;
  }
  const T size = shift_left_saturating(static_cast<T>(twice_logistic_of_size(x, integer_bits + 1) - kOne), 2);
  return x > 0 ? size : static_cast<T>(-size);
}

template std::int16_t fixed_point_logistic(std::int16_t, int);
template std::int32_t fixed_point_logistic(std::int32_t, int);
template std::int16_t fixed_point_tanh(std::int16_t, int);
template std::int32_t fixed_point_tanh(std::int32_t, int);

}  // namespace litho
