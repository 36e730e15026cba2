/// Vectors, in the compiler's own extension. What that cannot say is in one header for each instruction set.
///
/// Everything in this folder is compiled once for each set, in the namespace LITHO_ISA. It calls no inline
/// function from outside: the linker would keep one copy of it, perhaps with instructions that the
/// processor lacks.
#pragma once

#include "backends/cpu/microkernels.h"

#ifndef LITHO_INLINE
#define LITHO_INLINE inline __attribute__((always_inline))
#define LITHO_UNROLL _Pragma("GCC unroll 16")
#endif

namespace litho::cpu::LITHO_ISA {

inline constexpr Size kVectorBytes = LITHO_VECTOR_BYTES;
inline constexpr Size kLanes = kVectorBytes / 4;
/// The 16-bit lanes of a vector, and the columns of a panel.
inline constexpr Size kWide = 2 * kLanes;

using F32 = float __attribute__((vector_size(kVectorBytes)));
using F64 = double __attribute__((vector_size(kVectorBytes)));
using I32 = std::int32_t __attribute__((vector_size(kVectorBytes)));
using U32 = std::uint32_t __attribute__((vector_size(kVectorBytes)));
using I64 = std::int64_t __attribute__((vector_size(kVectorBytes)));
using U64 = std::uint64_t __attribute__((vector_size(kVectorBytes)));
using I16 = std::int16_t __attribute__((vector_size(kVectorBytes)));
using U16 = std::uint16_t __attribute__((vector_size(kVectorBytes)));
using Bytes = std::int8_t __attribute__((vector_size(kVectorBytes)));
/// As many lanes as an I16.
using I8 = std::int8_t __attribute__((vector_size(kVectorBytes / 2)));
using U8 = std::uint8_t __attribute__((vector_size(kVectorBytes / 2)));
/// As many lanes as an F64.
using HalfI32 = std::int32_t __attribute__((vector_size(kVectorBytes / 2)));

/// The lanes of an I16, at twice the width.
struct I32Pair {
  I32 low;
  I32 high;
};

template <typename Vector>
LITHO_INLINE Vector load(const void* address) {
  Vector vector;
  __builtin_memcpy(&vector, address, sizeof vector);
  return vector;
}

template <typename Vector>
LITHO_INLINE void store(void* address, Vector vector) {
  __builtin_memcpy(address, &vector, sizeof vector);
}

template <typename Vector, typename Scalar>
LITHO_INLINE Vector splat(Scalar value) {
  return value - Vector{};
}

/// One 32-bit lane of a vector, standing for a vector that has it in every lane.
template <int kLane, typename Vector>
struct Lane {
  Vector vector;
};

/// With a NaN, these give their second operand.
template <typename T>
LITHO_INLINE T min(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
LITHO_INLINE T max(T a, T b) {
  return a > b ? a : b;
}

/// Wraps, as signed vectors are not promised to.
LITHO_INLINE I32 add(I32 a, I32 b) { return I32(U32(a) + U32(b)); }

/// Moves each odd lane to the even one before it.
LITHO_INLINE I32 odd_lanes(I32 x) { return I32(U64(x) >> 32); }

/// Copies fewer than 2 * kBytes bytes, in pieces whose sizes the compiler knows.
template <Size kBytes>
LITHO_INLINE void copy_few(char* to, const char* from, Size bytes) {
  if constexpr (kBytes > 0) {
    if ((bytes & kBytes) != 0) {
      __builtin_memcpy(to, from, kBytes);
      to += kBytes;
      from += kBytes;
    }
    copy_few<kBytes / 2>(to, from, bytes);
  }
}

/// Stores the first `count` lanes, or all if there are no more than that.
template <typename Vector>
LITHO_INLINE void store_first(void* address, Vector vector, Size count) {
  const Size bytes = count * Size{sizeof vector[0]};
  if (bytes >= Size{sizeof vector}) [[likely]] {
    store(address, vector);
  } else {
    const Vector spilled = vector;
    copy_few<sizeof vector / 2>(static_cast<char*>(address), reinterpret_cast<const char*>(&spilled), bytes);
  }
}

/// Loads `count` lanes, fewer than all. The others are zero.
template <typename Vector>
LITHO_INLINE Vector load_few(const void* address, Size count) {
  Vector vector = {};
  copy_few<sizeof vector / 2>(reinterpret_cast<char*>(&vector), static_cast<const char*>(address),
                              count * Size{sizeof vector[0]});
  return vector;
}

}  // namespace litho::cpu::LITHO_ISA
