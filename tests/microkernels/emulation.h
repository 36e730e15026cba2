/// Lets the AVX-512 and AVX-VNNI sets run on AVX2. The compiler splits wide vectors, and SIMDe stands in for the
/// intrinsics, bar a few plain ones that it lacks.
#pragma once
#pragma GCC system_header

// Nothing is timed this way, and it compiles in a fraction of the time.
#define LITHO_INLINE inline
#define LITHO_UNROLL

#include <immintrin.h>

#define SIMDE_NO_INLINE
#define SIMDE_X86_AVX512F_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512BW_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512VNNI_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512/adds.h>
#include <simde/x86/avx512/cvt.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/dpwssd.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/mul.h>
#include <simde/x86/avx512/packs.h>
#include <simde/x86/avx512/permutex2var.h>
#include <simde/x86/avx512/sqrt.h>
#include <simde/x86/avx512/test.h>
#include <simde/x86/avx512/unpackhi.h>
#include <simde/x86/avx512/unpacklo.h>

namespace emulation {

/// Touches only the bytes of the mask.
static inline void copy_masked(void* to, const void* from, unsigned long long mask) {
  for (int byte = 0; byte < 64; ++byte) {
    if ((mask >> byte & 1) != 0) {
      static_cast<char*>(to)[byte] = static_cast<const char*>(from)[byte];
    }
  }
}

template <typename Vector>
static Vector load_masked(unsigned long long mask, const void* address) {
  Vector vector = {};
  copy_masked(&vector, address, mask);
  return vector;
}

template <typename Vector>
static void store_masked(void* address, unsigned long long mask, Vector vector) {
  copy_masked(address, &vector, mask);
}

}  // namespace emulation

#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#define _mm256_dpwssd_avx_epi32 simde_mm256_dpwssd_epi32
#define _mm256_maskz_loadu_epi8 emulation::load_masked<__m256i>
#define _mm512_maskz_loadu_epi8 emulation::load_masked<__m512i>
#define _mm256_mask_storeu_epi8 emulation::store_masked
#define _mm512_mask_storeu_epi8 emulation::store_masked
#define _mm512_cvtepu8_epi16(x) __builtin_convertvector(__v32qu(x), __v32hi)
#define _mm512_cvtepi16_epi32(x) __builtin_convertvector(__v16hi(x), __v16si)
#define _mm512_cvtepi32_pd(x) __builtin_convertvector(__v8si(x), __v8df)
