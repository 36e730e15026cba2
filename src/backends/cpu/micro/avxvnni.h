/// AVX2 with AVX-VNNI's dot products. portable.h documents each function.
#pragma once

#define LITHO_BYTE_PRODUCTS

#include "backends/cpu/micro/avx2.h"

namespace litho::cpu::LITHO_ISA {

inline constexpr double kPairCost = 0.5;
inline constexpr bool kSignedRows = false;

LITHO_INLINE I32 add_pair_products(I32 sums, I16 a, I16 b) {
  return I32(_mm256_dpwssd_avx_epi32(__m256i(sums), __m256i(a), __m256i(b)));
}

LITHO_INLINE I32 add_byte_products(I32 sums, I32 row, Bytes weights) {
  return I32(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(row), __m256i(weights)));
}

}  // namespace litho::cpu::LITHO_ISA
