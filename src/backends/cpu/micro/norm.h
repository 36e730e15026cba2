/// Softmax and normalisation, along dense rows.
#pragma once

#include <utility>

#include "backends/cpu/micro/math.h"

namespace litho::cpu::LITHO_ISA {

inline constexpr float kLargestFloat = __FLT_MAX__;

template <int kDistance, int... kLane>
LITHO_INLINE F32 swap_lanes(F32 x, std::integer_sequence<int, kLane...> /*lanes*/) {
  return __builtin_shufflevector(x, x, (kLane ^ kDistance)...);
}

/// Combines all the lanes, and gives the result in each.
template <int kDistance = kLanes / 2, typename Combine>
LITHO_INLINE F32 across_lanes(F32 x, const Combine& combine) {
  if constexpr (kDistance == 0) {
    return x;
  } else {
    const F32 swapped = swap_lanes<kDistance>(x, std::make_integer_sequence<int, kLanes>());
    return across_lanes<kDistance / 2>(combine(x, swapped), combine);
  }
}

inline constexpr auto kSum = [](F32 a, F32 b) { return a + b; };
inline constexpr auto kLargest = [](F32 a, F32 b) { return max(a, b); };

template <int... kLane>
LITHO_INLINE I32 lane_numbers(std::integer_sequence<int, kLane...> /*lanes*/) {
  return I32{kLane...};
}

/// Combines `term(lanes)` over a row, and gives the result in each lane. Long rows are taken in runs, which keeps the
/// rounding error of a sum small.
template <typename Term, typename Combine>
LITHO_INLINE F32 fold_row(Size count, float nothing, const Combine& combine, const Term& term) {
  constexpr Size kRun = 256 * kLanes;
  const F32 neutral = splat<F32>(nothing);
  F32 total = neutral;
  Size first = 0;
  while (first + kWide <= count) {
    F32 even = neutral;
    F32 odd = neutral;
    for (const Size end = min(count, first + kRun); first + kWide <= end; first += kWide) {
      even = combine(even, term(Lanes<true>{first, kLanes}));
      odd = combine(odd, term(Lanes<true>{first + kLanes, kLanes}));
    }
    total = combine(total, combine(even, odd));
  }
  if (first + kLanes <= count) {
    total = combine(total, term(Lanes<true>{first, kLanes}));
    first += kLanes;
  }
  if (first < count) {
    const I32 inside = lane_numbers(std::make_integer_sequence<int, kLanes>()) < static_cast<int>(count - first);
    total = combine(total, inside ? term(Lanes<false>{first, count - first}) : neutral);
  }
  return across_lanes(total, combine);
}

/// e^x for x up to 88. What would be subnormal is zero.
LITHO_INLINE F32 small_exp(F32 x) {
  const Exponential e(max(splat<F32>(-88.0F), x));
  const F32 scale = power_of_two(e.power);
  return multiply_add(e.rest, scale, scale);
}

/// Rows shorter than a vector are turned on their side, one to a lane.
inline void softmax_of_short_rows(const float* input, float* output, Size rows, Size count, float beta) {
  constexpr Size kRows = 8 * kLanes;
  float turned[kLanes][kRows] = {};
  for (; rows > 0; rows -= kRows, input += kRows * count, output += kRows * count) {
    const Size taken = min(rows, kRows);
    for (Size i = 0; i < count; ++i) {
      for (Size row = 0; row < taken; ++row) {
        turned[i][row] = input[row * count + i];
      }
    }
    for (Size row = 0; row < taken; row += kLanes) {
      F32 largest = load<F32>(turned[0] + row);
      for (Size i = 1; i < count; ++i) {
        largest = max(load<F32>(turned[i] + row), largest);
      }
      F32 total = {};
      for (Size i = 0; i < count; ++i) {
        const F32 term = exp((load<F32>(turned[i] + row) - largest) * beta);
        store(turned[i] + row, term);
        total += term;
      }
      for (Size i = 0; i < count; ++i) {
        store(turned[i] + row, load<F32>(turned[i] + row) / total);
      }
    }
    for (Size i = 0; i < count; ++i) {
      for (Size row = 0; row < taken; ++row) {
        output[row * count + i] = turned[i][row];
      }
    }
  }
}

inline void softmax_f32(const float* input, float* output, Size rows, Size count, float beta, bool logarithm) {
  if (count < kLanes && !logarithm) {
    return softmax_of_short_rows(input, output, rows, count, beta);
  }
  for (; rows > 0; --rows, input += count, output += count) {
    const auto score = [&](auto lanes) __attribute__((always_inline)) { return lanes.template read<F32>(input); };
    const F32 largest = fold_row(count, -HUGE_VALF, kLargest, score);
    const F32 total = fold_row(count, 0, kSum, [&](auto lanes) __attribute__((always_inline)) {
      const F32 exponent = (score(lanes) - largest) * beta;
      const F32 term = beta >= 0 ? small_exp(exponent) : exp(exponent);
      lanes.write(output, logarithm ? exponent : term);
      return term;
    });
    const F32 factor = logarithm ? splat<F32>(1.0F) : 1 / total;
    const F32 addend = splat<F32>(logarithm ? -__builtin_logf(total[0]) : 0.0F);
    for_each_vector<kLanes>(count, [&](auto lanes) __attribute__((always_inline)) {
      lanes.write(output, multiply_add(lanes.template read<F32>(output), factor, addend));
    });
  }
}

inline std::int64_t exponentials_8(const std::uint8_t* scores, Size count, std::uint8_t flip, const std::int32_t* table,
                                   std::int32_t* exponentials) {
  F32 highest = {};
  Size i = 0;
  for (; i + kWide <= count; i += kWide) {
    const I32Pair wide = widen(centre(load<U8>(scores + i), {flip, 0}));
    highest = max(highest, __builtin_convertvector(max(wide.low, wide.high), F32));
  }
  auto largest = static_cast<Size>(across_lanes(highest, kLargest)[0]);
  for (; i < count; ++i) {
    largest = max<Size>(largest, scores[i] ^ flip);
  }
  store(exponentials + (count - 1) / kWide * kWide, I32{});
  store(exponentials + (count - 1) / kWide * kWide + kLanes, I32{});
  LITHO_UNROLL for (i = 0; i < count; ++i) { exponentials[i] = table[largest - (scores[i] ^ flip)]; }
  U64 totals = {};
  for (i = 0; i < count; i += kLanes) {
    const auto terms = U64((load<U32>(exponentials + i) + (1U << 11)) >> 12);
    totals += (terms & 0xFFFFFFFF) + (terms >> 32);
  }
  std::uint64_t total = 0;
  for (int lane = 0; lane < kLanes / 2; ++lane) {
    total += totals[lane];
  }
  return static_cast<std::int64_t>(total);
}

inline void probabilities_8(const std::int32_t* exponentials, Size count, Multiplier multiplier, ByteRange range,
                            std::uint8_t* output) {
  // Nothing is negative, so both roundings are one. Any shift from 32 on leaves zero.
  const int shift = 31 + min(-multiplier.shift, 32);
  const std::uint64_t rounding = (std::uint64_t{1} << 30) + (std::uint64_t{1} << (shift - 1));
  const std::uint64_t mantissa = static_cast<std::uint32_t>(multiplier.mantissa);
  const auto scale = [&](Size first) __attribute__((always_inline)) {
    const auto pairs = load<U64>(exponentials + first);
    const U64 even = ((pairs & 0xFFFFFFFF) * mantissa + rounding) >> shift;
    const U64 odd = ((pairs >> 32) * mantissa + rounding) >> shift;
    return I32(even | odd << 32);
  };
  for_each_vector<kWide>(count, [&](auto lanes) __attribute__((always_inline)) {
    lanes.write(output, narrow({scale(lanes.first), scale(lanes.first + kLanes)}, range));
  });
}

inline void norm_f32(const NormArgs& given) {
  const NormArgs args = given;
  const auto count = static_cast<float>(args.columns);
  // A few rows at a time, so that one need not wait for the divisions and the root of another.
  constexpr Size kRows = 4;
  for (Size first = 0; first < args.rows; first += kRows) {
    const Size rows = min(kRows, args.rows - first);
    const auto read = [&](Size row, auto lanes) __attribute__((always_inline)) {
      return lanes.template read<F32>(args.input + (first + row) * args.columns);
    };
    F32 means[kRows] = {};
    F32 factors[kRows] = {};
    for (Size row = 0; row < rows && args.subtracts_mean; ++row) {
      means[row] = fold_row(args.columns, 0, kSum, [&](auto lanes) { return read(row, lanes); }) / count;
    }
    for (Size row = 0; row < rows; ++row) {
      const F32 squares = fold_row(args.columns, 0, kSum, [&](auto lanes) {
        const F32 centred = read(row, lanes) - means[row];
        return centred * centred;
      });
      factors[row] = 1 / sqrt(squares / count + args.epsilon);
    }
    for (Size row = 0; row < rows; ++row) {
      const F32 mean = means[row];
      const F32 factor = factors[row];
      for_each_vector<kLanes>(args.columns, [&](auto lanes) __attribute__((always_inline)) {
        F32 x = (read(row, lanes) - mean) * factor;
        x = args.gain != nullptr ? x * lanes.template read<F32>(args.gain) : x;
        x = args.offset != nullptr ? x + lanes.template read<F32>(args.offset) : x;
        lanes.write(args.output + (first + row) * args.columns, x);
      });
    }
  }
}

}  // namespace litho::cpu::LITHO_ISA
