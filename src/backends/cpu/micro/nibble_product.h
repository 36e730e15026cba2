/// Dynamic-range products of 4-bit weights with AVX2's `vpmaddubsw`, which they cannot saturate.
#pragma once

#include "backends/cpu/micro/gemm.h"

namespace litho::cpu::LITHO_ISA {

LITHO_INLINE I16 byte_pair_products(Bytes unsigned_bytes, Bytes signed_bytes) {
  return I16(_mm256_maddubs_epi16(__m256i(unsigned_bytes), __m256i(signed_bytes)));
}

LITHO_INLINE I16 add_byte_pair_products(I16 sums, Bytes unsigned_bytes, Bytes signed_bytes) {
  // Left to add them itself, the compiler regroups the sums and runs out of registers.
  asm("vpaddw %1, %0, %0" : "+x"(sums) : "x"(byte_pair_products(unsigned_bytes, signed_bytes)));
  return sums;
}

/// One tile. A run's products fit 16 bits: each lane takes 16 of them, of at most 255 * 8.
template <int kRows>
LITHO_INLINE void multiply_nibble_tile(const NibbleArgs& args, Size first_row, Lookahead& lookahead) {
  F32 totals[kRows][2] = {};
  const std::uint8_t* rows = args.rows + first_row * args.depth;
  const Size stride = args.depth;
  const auto* packed = static_cast<const char*>(args.panel);
  for (const std::uint8_t* const end = rows + stride; rows != end; rows += kNibbleRun) {
    I16 sums[kRows][2];
    LITHO_UNROLL for (Size k = 0; k < kNibbleRun; k += 4, packed += 2 * kVectorBytes) {
      if (k % 16 == 0) {
        lookahead.step(1);
      }
      const Bytes weights[] = {load<Bytes>(packed), load<Bytes>(packed + kVectorBytes)};
      LITHO_UNROLL for (int r = 0; r < kRows; ++r) {
        const auto input = Bytes(splat<I32>(load<std::int32_t>(rows + r * stride + k)));
        LITHO_UNROLL for (int v = 0; v < 2; ++v) {
          sums[r][v] =
              k == 0 ? byte_pair_products(input, weights[v]) : add_byte_pair_products(sums[r][v], input, weights[v]);
        }
      }
    }
    LITHO_UNROLL for (int v = 0; v < 2; ++v, packed += kVectorBytes) {
      LITHO_UNROLL for (int r = 0; r < kRows; ++r) {
        const F32 sum = __builtin_convertvector(I32(_mm256_madd_epi16(__m256i(sums[r][v]), _mm256_set1_epi16(1))), F32);
        totals[r][v] = multiply_add(sum, load<F32>(packed), totals[r][v]);
      }
    }
  }
  for (int r = 0; r < kRows; ++r) {
    const RowScale scale = args.row_scales[first_row + r];
    for (Size v = 0; v < 2 && v * kLanes < args.columns; ++v) {
      const F32 sum = multiply_add(splat<F32>(scale.first), load<F32>(packed + v * kVectorBytes), totals[r][v]);
      const F32 result = multiply_add(sum, splat<F32>(scale.unit), load<F32>(args.bias + v * kLanes));
      store_first(args.output + (first_row + r) * args.output_stride + v * kLanes,
                  clamp(result, args.range.min, args.range.max), args.columns - v * kLanes);
    }
  }
}

inline void multiply_nibbles(const NibbleArgs& args) {
  constexpr int kMostRows = 4;
  Lookahead lookahead(static_cast<const char*>(args.panel) + args.panel_bytes, 18 * kWide,
                      (args.row_count + kMostRows - 1) / kMostRows);
  for_each_group<kMostRows>(args.row_count, [&]<int kRows>(Size first_row) __attribute__((always_inline)) {
    multiply_nibble_tile<kRows>(args, first_row, lookahead);
  });
}

}  // namespace litho::cpu::LITHO_ISA
