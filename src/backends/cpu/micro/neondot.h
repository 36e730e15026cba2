/// NEON with the dot product of Armv8.2. portable.h documents each function.
#pragma once

#include "backends/cpu/micro/neon.h"

#define LITHO_BYTE_PRODUCTS

namespace litho::cpu::LITHO_ISA {

inline constexpr bool kSignedRows = true;

LITHO_INLINE I32 add_byte_products(I32 sums, I32 row, Bytes weights) { return vdotq_s32(sums, weights, Bytes(row)); }

template <int kLane>
LITHO_INLINE I32 add_byte_products(I32 sums, Lane<kLane, I32> row, Bytes weights) {
  return vdotq_laneq_s32(sums, weights, Bytes(row.vector), kLane);
}

}  // namespace litho::cpu::LITHO_ISA
