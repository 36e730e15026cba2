/// Winograd's transforms, which make n x n results of a 3 x 3 convolution from (n + 2) x (n + 2) products.
///
/// They evaluate polynomials at 0, 1, -1 and infinity for n = 2, and at 0, a, -a, b, -b and infinity for n = 4.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

template <int kTile, typename Element>
struct Winograd;

// Each of `kWeightFactors` is for one point, or one pair of them.

template <>
struct Winograd<2, float> {
  using Vector = F32;
  using SumVector = F32;
  static constexpr float kWeightFactors[] = {1, 0.5F, 1};
  static LITHO_INLINE F32 result(F32 x) { return x; }
};

template <>
struct Winograd<4, float> {
  using Vector = F32;
  using SumVector = F32;
  /// These points lose far fewer digits than 1 and 2.
  static constexpr float kA = 0.625F;
  static constexpr float kB = 1.5F;
  static constexpr float kWeightFactors[] = {1 / (kA * kA * kB * kB), 1 / (2 * kA * kA * (kA * kA - kB * kB)),
                                             1 / (2 * kB * kB * (kB * kB - kA * kA)), 1};
  static constexpr float kLastOutputFactor = 1;
  static LITHO_INLINE F32 result(F32 x) { return x; }
};

// Integers wrap, and have whole factors: twice and 24 times the true ones along each axis. The last of the 24 is
// 6 in the weights, to keep them in 16 bits, and 4 in the output.

template <>
struct Winograd<2, std::int16_t> {
  using Vector = U16;
  using SumVector = U32;
  static constexpr int kWeightFactors[] = {2, 1, 2};
  static LITHO_INLINE U32 result(U32 x) { return U32(I32(x) >> 2); }
};

template <>
struct Winograd<4, std::int16_t> {
  using Vector = U16;
  using SumVector = U32;
  static constexpr int kA = 1;
  static constexpr int kB = 2;
  static constexpr int kWeightFactors[] = {6, -4, 1, 6};
  static constexpr int kLastOutputFactor = 4;
  /// 24 * 24 is 9 * 64, and 9 has an inverse modulo 2^32.
  static LITHO_INLINE U32 result(U32 x) { return U32(I32(x * 0x38E38E39U) >> 6); }
};

LITHO_INLINE F32 times(float factor, F32 x) { return x * factor; }
LITHO_INLINE U16 times(int factor, U16 x) { return x * static_cast<std::uint16_t>(factor); }
LITHO_INLINE U32 times(int factor, U32 x) { return x * static_cast<std::uint32_t>(factor); }

/// x + factor * y
LITHO_INLINE F32 add_times(F32 x, float factor, F32 y) {
  return factor == 1 ? x + y : multiply_add(y, splat<F32>(factor), x);
}
template <typename Vector>
LITHO_INLINE Vector add_times(Vector x, int factor, Vector y) {
  return factor < 0 ? x - times(-factor, y) : x + times(factor, y);
}

template <typename Scheme, typename Vector, int kPoints>
LITHO_INLINE void transform_weights(const Vector (&g)[3], Vector (&u)[kPoints]) {
  const auto at_pair = [&](int pair, auto point) __attribute__((always_inline)) {
    const Vector even = add_times(g[0], point * point, g[2]);
    u[2 * pair - 1] = times(Scheme::kWeightFactors[pair], add_times(even, point, g[1]));
    u[2 * pair] = times(Scheme::kWeightFactors[pair], add_times(even, -point, g[1]));
  };
  u[0] = times(Scheme::kWeightFactors[0], g[0]);
  if constexpr (kPoints == 4) {
    at_pair(1, std::remove_cvref_t<decltype(Scheme::kWeightFactors[0])>{1});
  } else {
    at_pair(1, Scheme::kA);
    at_pair(2, Scheme::kB);
  }
  u[kPoints - 1] = times(Scheme::kWeightFactors[kPoints / 2], g[2]);
}

template <typename Scheme, typename Vector>
LITHO_INLINE void transform_input(const Vector (&d)[4], Vector (&v)[4]) {
  v[0] = d[0] - d[2];
  v[1] = d[2] + d[1];
  v[2] = d[2] - d[1];
  v[3] = d[3] - d[1];
}

template <typename Scheme, typename Vector>
LITHO_INLINE void transform_input(const Vector (&d)[6], Vector (&v)[6]) {
  constexpr auto kAA = Scheme::kA * Scheme::kA;
  constexpr auto kBB = Scheme::kB * Scheme::kB;
  const Vector even_a = add_times(d[4], -kBB, d[2]);
  const Vector odd_a = add_times(d[3], -kBB, d[1]);
  const Vector even_b = add_times(d[4], -kAA, d[2]);
  const Vector odd_b = add_times(d[3], -kAA, d[1]);
  v[0] = add_times(even_b, -kBB, add_times(d[2], -kAA, d[0]));
  v[1] = add_times(even_a, Scheme::kA, odd_a);
  v[2] = add_times(even_a, -Scheme::kA, odd_a);
  v[3] = add_times(even_b, Scheme::kB, odd_b);
  v[4] = add_times(even_b, -Scheme::kB, odd_b);
  v[5] = add_times(add_times(d[5], -kAA, d[3]), -kBB, odd_b);
}

template <typename Scheme, typename Vector>
LITHO_INLINE void transform_output(const Vector (&m)[4], Vector (&y)[2]) {
  y[0] = m[0] + m[1] + m[2];
  y[1] = m[1] - m[2] + m[3];
}

template <typename Scheme, typename Vector>
LITHO_INLINE void transform_output(const Vector (&m)[6], Vector (&y)[4]) {
  constexpr auto kA = Scheme::kA;
  constexpr auto kB = Scheme::kB;
  const Vector even_a = m[1] + m[2];
  const Vector odd_a = m[1] - m[2];
  const Vector even_b = m[3] + m[4];
  const Vector odd_b = m[3] - m[4];
  y[0] = m[0] + even_a + even_b;
  y[1] = add_times(times(kA, odd_a), kB, odd_b);
  y[2] = add_times(times(kA * kA, even_a), kB * kB, even_b);
  y[3] = add_times(add_times(times(Scheme::kLastOutputFactor, m[5]), kA * kA * kA, odd_a), kB * kB * kB, odd_b);
}

/// Applies `along(from, to)` down the columns and then along the rows of each tile, a vector of channels at a time,
/// and stores `finish(result, channel)`.
template <typename Vector, int kFrom, int kTo, typename Along, typename Finish>
LITHO_INLINE void transform_tiles(const Grid<const void*> from, const Grid<void*> to, Size tiles, Size channels,
                                  const Along& along, const Finish& finish) {
  constexpr Size kBytes = sizeof(Vector{}[0]);
  for (Size tile = 0; tile < tiles; ++tile) {
    for (Size channel = 0; channel < channels; channel += kVectorBytes / kBytes) {
      const char* source = static_cast<const char*>(from.data) + (tile * from.tile_stride + channel) * kBytes;
      char* target = static_cast<char*>(to.data) + (tile * to.tile_stride + channel) * kBytes;
      Vector halfway[kFrom][kTo];
      Vector line[kFrom];
      _Pragma("GCC unroll 1") for (int column = 0; column < kFrom; ++column, source += from.column_stride * kBytes) {
        LITHO_UNROLL for (int i = 0; i < kFrom; ++i) { line[i] = load<Vector>(source + i * from.row_stride * kBytes); }
        along(line, halfway[column]);
      }
      _Pragma("GCC unroll 1") for (int row = 0; row < kTo; ++row, target += to.row_stride * kBytes) {
        Vector results[kTo];
        LITHO_UNROLL for (int i = 0; i < kFrom; ++i) { line[i] = halfway[i][row]; }
        along(line, results);
        LITHO_UNROLL for (int i = 0; i < kTo; ++i) {
          store(target + i * to.column_stride * kBytes, finish(results[i], channel));
        }
      }
    }
  }
}

template <int kTile, typename Element, typename Scheme = Winograd<kTile, Element>>
inline constexpr WinogradTransforms kWinograd = {
    .weights =
        [](Grid<const void*> from, Grid<void*> to, Size count) {
          transform_tiles<typename Scheme::Vector, 3, kTile + 2>(
              from, to, 1, count, [](const auto& g, auto& u) { transform_weights<Scheme>(g, u); },
              [](auto x, Size /*channel*/) { return x; });
        },
    .input =
        [](Grid<const void*> from, Grid<void*> to, Size tiles, Size channels) {
          transform_tiles<typename Scheme::Vector, kTile + 2, kTile + 2>(
              from, to, tiles, channels,
              [](const auto& d, auto& v) __attribute__((always_inline)) { transform_input<Scheme>(d, v); },
              [](auto x, Size /*channel*/) { return x; });
        },
    .output =
        [](Grid<const void*> from, Grid<void*> to, Size tiles, Size channels, const void* bias) {
          using Vector = typename Scheme::SumVector;
          transform_tiles<Vector, kTile + 2, kTile>(
              from, to, tiles, channels,
              [](const auto& m, auto& y) __attribute__((always_inline)) { transform_output<Scheme>(m, y); },
              [bias](Vector x, Size channel) {
                return Scheme::result(x) + load<Vector>(static_cast<const char*>(bias) + channel * Size{sizeof x[0]});
              });
        },
};

}  // namespace litho::cpu::LITHO_ISA
