/// Pools.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

template <typename T>
LITHO_INLINE const T* tap_of(const WindowArgs& args, Size tap, Size pixel) {
  return static_cast<const T*>(args.taps[tap]) + pixel * args.step;
}

/// Folds the taps of each pixel into a total, a vector of channels at a time, and stores `finish(total)`.
template <typename Element, typename Vector, typename Total, typename Step, typename Finish>
LITHO_INLINE void pool(const WindowArgs args, Total initial, const Step& step, const Finish& finish) {
  for (Size pixel = 0; pixel < args.pixels; ++pixel) {
    for_each_vector<sizeof(Vector) / sizeof(Element)>(args.channels, [&](auto lanes) {
      Total total = initial;
      for (Size tap = 0; tap < args.tap_count; ++tap) {
        total = step(total, lanes.template read<Vector>(tap_of<Element>(args, tap, pixel)));
      }
      lanes.write(static_cast<Element*>(args.output) + pixel * args.channels, finish(total));
    });
  }
}

inline void max_pool_f32(const WindowArgs& args) {
  pool<float, F32>(
      args, splat<F32>(-__FLT_MAX__), [](F32 total, F32 x) { return max(x, total); }, [](F32 total) { return total; });
}

inline void average_pool_f32(const WindowArgs& args) {
  const auto count = static_cast<float>(args.tap_count);
  // One running sum over a whole image would lose digits, so taps are summed in blocks.
  constexpr unsigned kBlock = 64;
  struct Sums {
    F32 blocks;
    F32 rest;
    unsigned taps;
  };
  const auto add = [](Sums sums, F32 x) {
    return ++sums.taps % kBlock == 0 ? Sums{sums.blocks + (sums.rest + x), F32{}, 0}
                                     : Sums{sums.blocks, sums.rest + x, sums.taps};
  };
  pool<float, F32>(args, Sums{}, add, [count](Sums sums) { return (sums.blocks + sums.rest) / count; });
}

inline void root_mean_square_pool_f32(const WindowArgs& args) {
  const auto count = static_cast<float>(args.tap_count);
  pool<float, F32>(
      args, F32{}, [](F32 total, F32 x) { return multiply_add(x, x, total); },
      [count](F32 total) { return sqrt(total / count); });
}

inline void arg_max_pool_f32(const WindowArgs& args, const float* tap_numbers) {
  struct Leader {
    F32 value;
    F32 number;
    Size taps;
  };
  const auto step = [tap_numbers](Leader leader, F32 x) {
    const I32 leads = (x > leader.value) | (leader.taps == 0 ? -1 : 0);
    return Leader{leads ? x : leader.value, leads ? splat<F32>(tap_numbers[leader.taps]) : leader.number,
                  leader.taps + 1};
  };
  pool<float, F32>(args, Leader{}, step, [](Leader leader) { return leader.number; });
}

inline void max_pool_16(const WindowArgs& args) {
  pool<std::int16_t, I16>(
      args, splat<I16>(std::int16_t{-32768}), [](I16 total, I16 x) { return max(x, total); },
      [](I16 total) { return total; });
}

inline void average_pool_16(const WindowArgs& args) {
  const auto count = static_cast<std::int32_t>(args.tap_count);
  const auto step = [](I32Pair total, I16 words) {
    const I32Pair x = widen(words);
    return I32Pair{total.low + x.low, total.high + x.high};
  };
  pool<std::int16_t, I16>(args, I32Pair{}, step, [count](I32Pair total) {
    I16 means = {};
    for (int lane = 0; lane < kWide; ++lane) {
      const std::int32_t sum = lane < kLanes ? total.low[lane] : total.high[lane - kLanes];
      means[lane] = static_cast<std::int16_t>((sum + (sum < 0 ? -(count / 2) : count / 2)) / count);
    }
    return means;
  });
}

inline void max_pool_8(const WindowArgs& args, ByteInput how) {
  pool<std::uint8_t, U8>(
      args, U8{}, [how](U8 total, U8 x) { return max(total, U8(x ^ how.flip)); },
      [how](U8 total) { return U8(total ^ how.flip); });
}

inline void average_pool_8(const WindowArgs& args, ByteInput how) {
  const auto count = static_cast<std::int32_t>(args.tap_count);
  // With so few taps the sums are exact in float, and no quotient rounds up to the next integer.
  const auto divide = [count](I32 sum) {
    const I32 nudged = sum + (sum < 0 ? -(count / 2) : count / 2);
    return __builtin_convertvector(__builtin_convertvector(nudged, F32) / static_cast<float>(count), I32);
  };
  const auto step = [how](I32Pair total, U8 bytes) {
    const I32Pair x = widen(centre(bytes, how));
    return I32Pair{total.low + x.low, total.high + x.high};
  };
  pool<std::uint8_t, U8>(args, I32Pair{}, step, [&](I32Pair total) {
    return narrow({divide(total.low), divide(total.high)}, {0, -128, 255});
  });
}

}  // namespace litho::cpu::LITHO_ISA
