/// What the vector extension cannot say, for AVX-512 F, BW, DQ and VL with VNNI. portable.h documents each function.
#pragma once

#include <immintrin.h>

#include "backends/cpu/micro/vector.h"

#define LITHO_BYTE_PRODUCTS

namespace litho::cpu::LITHO_ISA {

/// Sixteen sums cover the latency of two pipes. More would fit, but the addresses of their rows would not.
inline constexpr int kTileRows = 8;
inline constexpr double kPairCost = 0.5;
inline constexpr bool kSignedRows = false;

LITHO_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a, b, c); }

LITHO_INLINE F32 add_product(F32 sums, F32 a, F32 b) { return multiply_add(a, b, sums); }

LITHO_INLINE F32 sqrt(F32 x) { return _mm512_sqrt_ps(x); }

template <>
LITHO_INLINE F32 min(F32 a, F32 b) {
  return _mm512_min_ps(a, b);
}
template <>
LITHO_INLINE F32 max(F32 a, F32 b) {
  return _mm512_max_ps(a, b);
}

/// The mask of fewer than 64 bytes.
LITHO_INLINE std::uint64_t first_bytes(Size count) { return (std::uint64_t{1} << count) - 1; }

template <typename Vector>
  requires(sizeof(Vector) >= 32)
LITHO_INLINE Vector load_few(const void* address, Size count) {
  const std::uint64_t mask = first_bytes(count * Size{sizeof(Vector{}[0])});
  if constexpr (sizeof(Vector) == 64) {
    return Vector(_mm512_maskz_loadu_epi8(mask, address));
  } else {
    return Vector(_mm256_maskz_loadu_epi8(static_cast<std::uint32_t>(mask), address));
  }
}

template <typename Vector>
  requires(sizeof(Vector) >= 32)
LITHO_INLINE void store_first(void* address, Vector vector, Size count) {
  const Size bytes = count * Size{sizeof vector[0]};
  if (bytes >= Size{sizeof vector}) [[likely]] {
    store(address, vector);
  } else if constexpr (sizeof vector == 64) {
    _mm512_mask_storeu_epi8(address, first_bytes(bytes), __m512i(vector));
  } else {
    _mm256_mask_storeu_epi8(address, static_cast<std::uint32_t>(first_bytes(bytes)), __m256i(vector));
  }
}

LITHO_INLINE I32 add_pair_products(I32 sums, I16 a, I16 b) {
  return I32(_mm512_dpwssd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
}

LITHO_INLINE I32 add_byte_products(I32 sums, I32 row, Bytes weights) {
  return I32(_mm512_dpbusd_epi32(__m512i(sums), __m512i(row), __m512i(weights)));
}

LITHO_INLINE I16 widen(U8 bytes) { return I16(_mm512_cvtepu8_epi16(__m256i(bytes))); }

LITHO_INLINE I16 widen(I8 bytes) { return I16(_mm512_cvtepi8_epi16(__m256i(bytes))); }

template <int kHalf>
LITHO_INLINE __m256i half_of(I64 x) {
  return __m256i(__builtin_shufflevector(x, x, 4 * kHalf, 4 * kHalf + 1, 4 * kHalf + 2, 4 * kHalf + 3));
}

LITHO_INLINE I32Pair widen(I16 x) {
  return {I32(_mm512_cvtepi16_epi32(half_of<0>(I64(x)))), I32(_mm512_cvtepi16_epi32(half_of<1>(I64(x))))};
}

LITHO_INLINE I32Pair interleave(I16 a, I16 b) {
  return {I32(_mm512_unpacklo_epi16(__m512i(a), __m512i(b))), I32(_mm512_unpackhi_epi16(__m512i(a), __m512i(b)))};
}

LITHO_INLINE I32Pair in_lane_order(I32Pair x) {
  return {I32(__builtin_shufflevector(I64(x.low), I64(x.high), 0, 1, 8, 9, 2, 3, 10, 11)),
          I32(__builtin_shufflevector(I64(x.low), I64(x.high), 4, 5, 12, 13, 6, 7, 14, 15))};
}

/// Saturates to 16 bits, four lanes of each in turn, and adds the zero point.
LITHO_INLINE __m512i to_words(I32 a, I32 b, std::int16_t zero_point) {
  return _mm512_adds_epi16(_mm512_packs_epi32(__m512i(a), __m512i(b)), __m512i(splat<I16>(zero_point)));
}

LITHO_INLINE U8 narrow_interleaved(I32Pair x, ByteRange range) {
  const auto words = I16(to_words(x.low, x.high, range.zero_point));
  return U8(_mm512_cvtepi16_epi8(__m512i(min(max(words, splat<I16>(range.min)), splat<I16>(range.max)))));
}

LITHO_INLINE U8 narrow(I32Pair x, ByteRange range) {
  const auto fours = HalfI32(narrow_interleaved(x, range));
  return U8(__builtin_shufflevector(fours, fours, 0, 2, 4, 6, 1, 3, 5, 7));
}

LITHO_INLINE I64 multiply_even(I32 a, I32 b) { return I64(_mm512_mul_epi32(__m512i(a), __m512i(b))); }

LITHO_INLINE I64 by_sign(I64 sign, I64 not_negative, I64 negative) { return sign < 0 ? negative : not_negative; }

LITHO_INLINE I32 high_halves(I64 even, I64 odd) {
  return __builtin_shufflevector(I32(even), I32(odd), 1, 17, 3, 19, 5, 21, 7, 23, 9, 25, 11, 27, 13, 29, 15, 31);
}

LITHO_INLINE I32 reorder_halves(I32 x) { return x; }

LITHO_INLINE Bytes narrow_halves(const I32 (&x)[4], std::int16_t zero_point) {
  const auto fours = I32(_mm512_packs_epi16(to_words(x[0], x[1], zero_point), to_words(x[2], x[3], zero_point)));
  return Bytes(__builtin_shufflevector(fours, fours, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
}

template <int kPieces>
LITHO_INLINE void store_pieces(char* address, Size stride, Bytes bytes) {
  const __m256i halves[] = {half_of<0>(I64(bytes)), half_of<1>(I64(bytes))};
  LITHO_UNROLL for (int half = 0; half < 2; ++half) {
    if constexpr (kPieces == 2) {
      store(address + half * stride, halves[half]);
    } else {
      store(address + 2 * half * stride, _mm256_castsi256_si128(halves[half]));
      store(address + (2 * half + 1) * stride, _mm256_extracti128_si256(halves[half], 1));
    }
  }
}

LITHO_INLINE F64 to_double(HalfI32 x) { return _mm512_cvtepi32_pd(__m256i(x)); }

LITHO_INLINE I32 join(HalfI32 low, HalfI32 high) {
  return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

LITHO_INLINE bool any(I32 mask) { return _mm512_test_epi32_mask(__m512i(mask), __m512i(mask)) != 0; }

/// Only 16-bit lanes can be permuted freely, so each index finds a pair of entries, and its lowest bit chooses.
LITHO_INLINE Bytes look_up(Bytes indices, const std::uint8_t* table) {
  const auto by_low_bytes = [table](U16 x) __attribute__((always_inline)) {
    const auto in_half = [&](const std::uint8_t* half) __attribute__((always_inline)) {
      return U16(_mm512_permutex2var_epi16(load<__m512i>(half), __m512i(x >> 1), load<__m512i>(half + 64)));
    };
    const U16 pairs = I16(x << 8) < 0 ? in_half(table + 128) : in_half(table);
    return pairs >> ((x & 1) << 3);
  };
  return Bytes((by_low_bytes(U16(indices)) & 0xFF) | by_low_bytes(U16(indices) >> 8) << 8);
}

}  // namespace litho::cpu::LITHO_ISA
