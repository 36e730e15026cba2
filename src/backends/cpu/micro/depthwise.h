/// Depthwise convolutions.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

/// The pixels that share each load of a weight, and whose sums hide each other's latency.
inline constexpr int kWindowPixels = 4;

/// The width and the step of a window, where the compiler knows them: then neighbouring windows share their loads.
template <int kTapColumns, int kPixelStep>
struct Slide {
  static constexpr bool kIsKnown = kTapColumns > 0;

  static LITHO_INLINE Size columns(const DepthwiseArgs& args) { return kIsKnown ? kTapColumns : args.tap_columns; }
  static LITHO_INLINE Size step(const DepthwiseArgs& args) { return kIsKnown ? kPixelStep : args.step; }

  /// Calls `body(pixel, tap, position in the list)` for each tap of one row of some neighbouring windows. The taps
  /// of a window come in order.
  template <int kPixels, typename Body>
  static LITHO_INLINE void for_each_tap(const DepthwiseArgs& args, const Body& body) {
    if constexpr (kIsKnown) {
      LITHO_UNROLL for (int position = 0; position < (kPixels - 1) * kPixelStep + kTapColumns; ++position) {
        LITHO_UNROLL for (int p = 0; p < kPixels; ++p) {
          if (const int tap = position - p * kPixelStep; tap >= 0 && tap < kTapColumns) {
            body(p, tap, position);
          }
        }
      }
    } else {
      for (Size tap = 0; tap < args.tap_columns; ++tap) {
        LITHO_UNROLL for (int p = 0; p < kPixels; ++p) { body(p, tap, p * args.step + tap); }
      }
    }
  }
};

using AnySlide = Slide<0, 0>;

/// Calls `body(slide)`.
template <typename Body>
LITHO_INLINE void with_slide(const DepthwiseArgs& args, const Body& body) {
  if (args.tap_columns == 3 && args.step <= 2) {
    args.step == 1 ? body(Slide<3, 1>()) : body(Slide<3, 2>());
  } else if (args.tap_columns == 5 && args.step <= 2) {
    args.step == 1 ? body(Slide<5, 1>()) : body(Slide<5, 2>());
  } else {
    body(AnySlide());
  }
}

template <typename Slide, int kPixels, int kVectors>
LITHO_INLINE void depthwise_float_tile(const DepthwiseArgs& args, FloatRange range, Size pixel, Size channel) {
  const Size columns = Slide::columns(args);
  const float* weights = static_cast<const float*>(args.weights) + channel / kWide * kWide * args.tap_rows * columns +
                         (kVectors == 1 ? channel % kWide : 0);
  F32 sums[kPixels][kVectors];
  LITHO_UNROLL for (int p = 0; p < kPixels; ++p) {
    LITHO_UNROLL for (int v = 0; v < kVectors; ++v) {
      sums[p][v] = load<F32>(static_cast<const float*>(args.bias) + channel + v * kLanes);
    }
  }
  const void* const* list = args.pixels + pixel * Slide::step(args);
  for (Size row = 0; row < args.tap_rows; ++row, list += args.pitch, weights += columns * kWide) {
    LITHO_UNROLL for (int v = 0; v < kVectors; ++v) {
      Slide::template for_each_tap<kPixels>(args, [&](int p, Size tap, Size position) __attribute__((always_inline)) {
        const F32 input =
            load<F32>(static_cast<const float*>(list[position]) + args.first_channel + channel + v * kLanes);
        sums[p][v] = multiply_add(input, load<F32>(weights + tap * kWide + v * kLanes), sums[p][v]);
      });
    }
  }
  LITHO_UNROLL for (int p = 0; p < kPixels; ++p) {
    LITHO_UNROLL for (int v = 0; v < kVectors; ++v) {
      store_first(static_cast<float*>(args.output) + (pixel + p) * args.output_stride + channel + v * kLanes,
                  clamp(sums[p][v], range.min, range.max), kVectors == 1 ? args.channels - channel : kLanes);
    }
  }
}

/// The arguments are copies, which no store can be suspected of changing.
template <typename Slide>
__attribute__((noinline)) void depthwise_floats(const DepthwiseArgs args, const FloatRange range) {
  for_each_group<kWindowPixels>(args.count, [&]<int kPixels>(Size pixel) __attribute__((always_inline)) {
    Size channel = 0;
    for (; channel + kWide <= args.channels; channel += kWide) {
      depthwise_float_tile<Slide, kPixels, 2>(args, range, pixel, channel);
    }
    _Pragma("GCC unroll 1") for (; channel < args.channels; channel += kLanes) {
      depthwise_float_tile<Slide, kPixels, 1>(args, range, pixel, channel);
    }
  });
}

inline void depthwise_f32(const DepthwiseArgs& args, FloatRange range) {
  with_slide(args, [&]<typename Slide>(Slide) { depthwise_floats<Slide>(args, range); });
}

// The processor multiplies integers in pairs. A tap is paired with the one below it, and in a last row that has
// none, with the one beside it. The very last, if it is left over, is paired with a weight of zero for the one before.

#ifdef LITHO_WIDENING_PRODUCTS
LITHO_INLINE I32Pair pair_taps(I16 first, I16 second) { return {I32(first), I32(second)}; }

LITHO_INLINE I32Pair add_taps(I32Pair sums, I32Pair a, I32Pair b) {
  return add_products(add_products(sums, I16(a.low), I16(b.low)), I16(a.high), I16(b.high));
}
#else
LITHO_INLINE I32Pair pair_taps(I16 first, I16 second) { return interleave(first, second); }

LITHO_INLINE I32Pair add_taps(I32Pair sums, I32Pair a, I32Pair b) {
  return {add_pair_products(sums.low, I16(a.low), I16(b.low)), add_pair_products(sums.high, I16(a.high), I16(b.high))};
}
#endif

inline void pack_depthwise(const std::int16_t* weights, Size tap_rows, Size tap_columns, std::int16_t input_zero_point,
                           std::int16_t* packed) {
  const auto tap = [&](Size row, Size column) { return load<I16>(weights + (row * tap_columns + column) * kWide); };
  const I16 offset = -splat<I16>(input_zero_point);
  I32Pair correction = {};
  std::int16_t* next = packed;
  const auto append = [&](I16 first, I16 second) {
    const I32Pair pairs = pair_taps(first, second);
    store(next += 2 * kWide, pairs);
    correction = add_taps(correction, pair_taps(offset, offset), pairs);
  };
  Size row = 0;
  for (; row + 1 < tap_rows; row += 2) {
    for (Size column = 0; column < tap_columns; ++column) {
      append(tap(row, column), tap(row + 1, column));
    }
  }
  for (Size column = 0; row < tap_rows && column < tap_columns; column += 2) {
    column + 1 < tap_columns ? append(tap(row, column), tap(row, column + 1)) : append(I16{}, tap(row, column));
  }
  store(packed, correction);
}

template <typename Element, typename Slide, int kPixels>
LITHO_INLINE void depthwise_integer_tile(const DepthwiseArgs& args, Size pixel, Size channel,
                                         const std::int16_t*& weights) {
  const auto read = [first = args.first_channel + channel](const void* input) __attribute__((always_inline)) {
    const Element* elements = static_cast<const Element*>(input) + first;
    if constexpr (sizeof(Element) == 2) {
      return load<I16>(elements);
    } else {
      return widen(load<std::conditional_t<std::is_signed_v<Element>, I8, U8>>(elements));
    }
  };
  I32 low[kPixels];
  I32 high[kPixels];
  const auto accumulate = [&](int p, const void* first, const void* second, Size pair) __attribute__((always_inline)) {
    const I32Pair sums =
        add_taps({low[p], high[p]}, pair_taps(read(first), read(second)),
                 {load<I32>(weights + pair * 2 * kWide), load<I32>(weights + pair * 2 * kWide + kWide)});
    low[p] = sums.low;
    high[p] = sums.high;
  };
  LITHO_UNROLL for (int p = 0; p < kPixels; ++p) {
    low[p] = load<I32>(weights);
    high[p] = load<I32>(weights + kWide);
  }
  weights += 2 * kWide;

  const Size columns = Slide::columns(args);
  const void* const* list = args.pixels + pixel * Slide::step(args);
  for (Size row = 1; row < args.tap_rows; row += 2, list += 2 * args.pitch, weights += columns * 2 * kWide) {
    Slide::template for_each_tap<kPixels>(args, [&](int p, Size tap, Size position) __attribute__((always_inline)) {
      accumulate(p, list[position], list[args.pitch + position], tap);
    });
  }
  if (args.tap_rows % 2 != 0) {
    Slide::template for_each_tap<kPixels>(args, [&](int p, Size tap, Size position) __attribute__((always_inline)) {
      if (tap % 2 != 0 || tap == columns - 1) {
        accumulate(p, list[position - min<Size>(tap, 1)], list[position], tap / 2);
      }
    });
    weights += (columns + 1) / 2 * 2 * kWide;
  }

  const auto* bias = static_cast<const std::int32_t*>(args.bias) + channel;
  LITHO_UNROLL for (int p = 0; p < kPixels; ++p) {
    const I32Pair sums = in_lane_order({low[p], high[p]});
    auto* output = static_cast<std::int32_t*>(args.output) + (pixel + p) * args.output_stride + channel;
    store(output, add(sums.low, load<I32>(bias)));
    store(output + kLanes, add(sums.high, load<I32>(bias + kLanes)));
  }
}

template <typename Element, typename Slide>
__attribute__((noinline)) void depthwise_integers(const DepthwiseArgs args) {
  for_each_group<kWindowPixels>(args.count, [&]<int kPixels>(Size pixel) __attribute__((always_inline)) {
    const auto* weights = static_cast<const std::int16_t*>(args.weights);
    for (Size channel = 0; channel < args.channels; channel += kWide) {
      depthwise_integer_tile<Element, Slide, kPixels>(args, pixel, channel, weights);
    }
  });
}

template <typename Element>
void depthwise_integer(const DepthwiseArgs& args) {
  if constexpr (sizeof(Element) == 1) {
    with_slide(args, [&]<typename Slide>(Slide) { depthwise_integers<Element, Slide>(args); });
  } else {
    depthwise_integers<Element, AnySlide>(args);
  }
}

}  // namespace litho::cpu::LITHO_ISA
