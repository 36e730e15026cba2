/// What the vector extension cannot say, for AVX2 with FMA. portable.h documents each function.
#pragma once

#include <immintrin.h>

#include "backends/cpu/micro/vector.h"

namespace litho::cpu::LITHO_ISA {

inline constexpr int kTileRows = 6;

LITHO_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }

LITHO_INLINE F32 add_product(F32 sums, F32 a, F32 b) {
  // Left to choose the register, the compiler moves a tile's sums around until some spill.
  asm("vfmadd231ps %2, %1, %0" : "+x"(sums) : "x"(a), "x"(b));
  return sums;
}

LITHO_INLINE F32 sqrt(F32 x) { return _mm256_sqrt_ps(x); }

template <>
LITHO_INLINE F32 min(F32 a, F32 b) {
  return _mm256_min_ps(a, b);
}
template <>
LITHO_INLINE F32 max(F32 a, F32 b) {
  return _mm256_max_ps(a, b);
}

template <>
LITHO_INLINE F32 load_few<F32>(const void* address, Size count) {
  const I32 wanted = I32{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<std::int32_t>(count);
  return _mm256_maskload_ps(static_cast<const float*>(address), __m256i(wanted));
}

#ifndef LITHO_BYTE_PRODUCTS
inline constexpr double kPairCost = 0.7;

LITHO_INLINE I32 add_pair_products(I32 sums, I16 a, I16 b) {
  // Left to add them itself, the compiler regroups the sums and copies them from register to register.
  asm("vpaddd %1, %0, %0" : "+x"(sums) : "x"(_mm256_madd_epi16(__m256i(a), __m256i(b))));
  return sums;
}
#endif

LITHO_INLINE I16 widen(U8 bytes) { return I16(_mm256_cvtepu8_epi16(__m128i(bytes))); }

LITHO_INLINE I16 widen(I8 bytes) { return I16(_mm256_cvtepi8_epi16(__m128i(bytes))); }

LITHO_INLINE I32Pair widen(I16 x) {
  return {I32(_mm256_cvtepi16_epi32(_mm256_castsi256_si128(__m256i(x)))),
          I32(_mm256_cvtepi16_epi32(_mm256_extracti128_si256(__m256i(x), 1)))};
}

LITHO_INLINE I32Pair interleave(I16 a, I16 b) {
  return {I32(_mm256_unpacklo_epi16(__m256i(a), __m256i(b))), I32(_mm256_unpackhi_epi16(__m256i(a), __m256i(b)))};
}

LITHO_INLINE I32Pair in_lane_order(I32Pair x) {
  return {I32(_mm256_permute2x128_si256(__m256i(x.low), __m256i(x.high), 0x20)),
          I32(_mm256_permute2x128_si256(__m256i(x.low), __m256i(x.high), 0x31))};
}

LITHO_INLINE U8 narrow_interleaved(I32Pair x, ByteRange range) {
  const __m256i words =
      _mm256_adds_epi16(_mm256_packs_epi32(__m256i(x.low), __m256i(x.high)), _mm256_set1_epi16(range.zero_point));
  const __m256i clamped =
      _mm256_min_epi16(_mm256_max_epi16(words, _mm256_set1_epi16(range.min)), _mm256_set1_epi16(range.max));
  const __m256i bytes = _mm256_shuffle_epi8(clamped, _mm256_set1_epi64x(0x0E0C0A0806040200));
  return U8(_mm_unpacklo_epi64(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)));
}

LITHO_INLINE U8 narrow(I32Pair x, ByteRange range) {
  return U8(_mm_shuffle_epi32(__m128i(narrow_interleaved(x, range)), 0xD8));
}

LITHO_INLINE I64 multiply_even(I32 a, I32 b) { return I64(_mm256_mul_epi32(__m256i(a), __m256i(b))); }

LITHO_INLINE I64 by_sign(I64 sign, I64 not_negative, I64 negative) {
  // As an intrinsic, this gets a comparison that it does not need.
  asm("vblendvpd %3, %2, %1, %0" : "=x"(sign) : "x"(not_negative), "xm"(negative), "x"(sign));
  return sign;
}

LITHO_INLINE I32 high_halves(I64 even, I64 odd) { return I32(_mm256_shuffle_ps(__m256(even), __m256(odd), 0xDD)); }

LITHO_INLINE I32 reorder_halves(I32 x) { return I32(_mm256_shuffle_epi32(__m256i(x), 0xD8)); }

LITHO_INLINE Bytes narrow_halves(const I32 (&x)[4], std::int16_t zero_point) {
  const auto words = [&](int i) {
    return _mm256_adds_epi16(_mm256_packs_epi32(__m256i(x[i]), __m256i(x[i + 1])), _mm256_set1_epi16(zero_point));
  };
  const __m256i order = _mm256_broadcastsi128_si256(_mm_setr_epi32(0x03010200, 0x07050604, 0x0B090A08, 0x0F0D0E0C));
  return Bytes(_mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(_mm256_packs_epi16(words(0), words(2)), order),
                                           _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

template <int kPieces>
LITHO_INLINE void store_pieces(char* address, Size stride, Bytes bytes) {
  const __m128i halves[] = {_mm256_castsi256_si128(__m256i(bytes)), _mm256_extracti128_si256(__m256i(bytes), 1)};
  LITHO_UNROLL for (int piece = 0; piece < kPieces; ++piece) {
    if constexpr (kPieces == 2) {
      store(address + piece * stride, halves[piece]);
    } else {
      store(address + piece * stride, __m128d(halves[piece / 2])[piece % 2]);
    }
  }
}

LITHO_INLINE F64 to_double(HalfI32 x) { return _mm256_cvtepi32_pd(__m128i(x)); }

LITHO_INLINE I32 join(HalfI32 low, HalfI32 high) { return I32(_mm256_setr_m128i(__m128i(low), __m128i(high))); }

LITHO_INLINE bool any(I32 mask) { return _mm256_movemask_epi8(__m256i(mask)) != 0; }

/// A shuffle looks up the low four bits, and gives zero if the top one is set. The three between choose among shuffles.
LITHO_INLINE Bytes look_up(Bytes indices, const std::uint8_t* table) {
  const auto x = __m256i(indices);
  const auto sixteenth = [&](Size part, __m256i by) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load<__m128i>(table + 16 * part)), by);
  };
  const auto eighth = [&](Size part) { return sixteenth(part, x) | sixteenth(part + 8, x ^ _mm256_set1_epi8(-128)); };
  const auto by_bit = [&](int bit, __m256i clear, __m256i set) {
    asm("vpblendvb %3, %2, %1, %0" : "=x"(clear) : "x"(clear), "x"(set), "x"(_mm256_slli_epi16(x, 7 - bit)));
    return clear;
  };
  const auto quarter = [&](Size part) { return by_bit(4, eighth(part), eighth(part + 1)); };
  return Bytes(by_bit(6, by_bit(5, quarter(0), quarter(2)), by_bit(5, quarter(4), quarter(6))));
}

}  // namespace litho::cpu::LITHO_ISA
