/// What the vector extension cannot say, for AArch64's NEON. portable.h documents each function.
#pragma once

#include <arm_neon.h>

#include "backends/cpu/micro/vector.h"

#define LITHO_LANE_PRODUCTS
#define LITHO_ROUNDING_PRODUCTS
#define LITHO_WIDENING_PRODUCTS

namespace litho::cpu::LITHO_ISA {

/// Sixteen registers for the sums, eight for four steps of each row, and the rest for weights.
inline constexpr int kTileRows = 8;
inline constexpr double kPairCost = 1;

LITHO_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }

template <int kLane>
LITHO_INLINE F32 multiply_add(Lane<kLane, F32> a, F32 b, F32 c) {
  return vfmaq_laneq_f32(c, b, a.vector, kLane);
}

template <typename Factor>
LITHO_INLINE F32 add_product(F32 sums, Factor a, F32 b) {
  return multiply_add(a, b, sums);
}

LITHO_INLINE F32 sqrt(F32 x) { return vsqrtq_f32(x); }

LITHO_INLINE I32Pair add_products(I32Pair sums, I16 a, I16 b) {
  return {vmlal_s16(sums.low, vget_low_s16(a), vget_low_s16(b)), vmlal_high_s16(sums.high, a, b)};
}

// Nothing multiplies pairs, so they are taken apart: once for all the products that a vector is in.
LITHO_INLINE int16x4_t firsts(I16 pairs) { return vmovn_s32(I32(pairs)); }
LITHO_INLINE int16x4_t seconds(I16 pairs) { return vshrn_n_s32(I32(pairs), 16); }

LITHO_INLINE I32 add_pair_products(I32 sums, I16 a, I16 b) {
  return vmlal_s16(vmlal_s16(sums, firsts(a), firsts(b)), seconds(a), seconds(b));
}

template <int kLane>
LITHO_INLINE I32 add_pair_products(I32 sums, Lane<kLane, I32> a, I16 b) {
  sums = vmlal_laneq_s16(sums, firsts(b), I16(a.vector), 2 * kLane);
  return vmlal_laneq_s16(sums, seconds(b), I16(a.vector), 2 * kLane + 1);
}

LITHO_INLINE I16 widen(U8 bytes) { return I16(vmovl_u8(bytes)); }

LITHO_INLINE I16 widen(I8 bytes) { return vmovl_s8(bytes); }

LITHO_INLINE I32Pair widen(I16 x) { return {vmovl_s16(vget_low_s16(x)), vmovl_high_s16(x)}; }

LITHO_INLINE I32Pair interleave(I16 a, I16 b) { return {I32(vzip1q_s16(a, b)), I32(vzip2q_s16(a, b))}; }

LITHO_INLINE I32Pair in_lane_order(I32Pair x) { return x; }

/// Saturates to 16 bits, and adds the zero point.
LITHO_INLINE I16 to_words(I32 low, I32 high, std::int16_t zero_point) {
  return vqaddq_s16(vqmovn_high_s32(vqmovn_s32(low), high), vdupq_n_s16(zero_point));
}

LITHO_INLINE U8 narrow(I32Pair x, ByteRange range) {
  const I16 words = to_words(x.low, x.high, range.zero_point);
  return U8(vmovn_s16(vminq_s16(vmaxq_s16(words, vdupq_n_s16(range.min)), vdupq_n_s16(range.max))));
}

LITHO_INLINE U8 narrow_interleaved(I32Pair x, ByteRange range) { return narrow(x, range); }

/// `scale_twice`, from the shifts of a `ScaleBlock`. Those are for a product's high half, and this one is doubled.
template <Scaling kScaling>
LITHO_INLINE I32 round_twice(I32 x, I32 mantissa, I32 left, I32 right) {
  I32 shift = -1 - right;
  if constexpr (kScaling == Scaling::General) {
    x = vqshlq_s32(x, max(left - 1, I32{}));
    shift &= left == 0;
  }
  x = vqrdmulhq_s32(x, mantissa);
  // The shift takes ties up, so negative numbers that it will shift are first made one less.
  if constexpr (kScaling != Scaling::NotNegative) {
    x = vsraq_n_s32(x, kScaling == Scaling::General ? x & shift : x, 31);
  }
  return vrshlq_s32(x, shift);
}

LITHO_INLINE I32 reorder_halves(I32 x) { return x; }

LITHO_INLINE Bytes narrow_halves(const I32 (&x)[4], std::int16_t zero_point) {
  return vqmovn_high_s16(vqmovn_s16(to_words(x[0], x[1], zero_point)), to_words(x[2], x[3], zero_point));
}

template <int kPieces>
LITHO_INLINE void store_pieces(char* address, Size stride, Bytes bytes) {
  const auto pieces = std::conditional_t < kPieces == 2, F64, F32 > (bytes);
  LITHO_UNROLL for (int piece = 0; piece < kPieces; ++piece) { store(address + piece * stride, pieces[piece]); }
}

LITHO_INLINE F64 to_double(HalfI32 x) { return vcvtq_f64_s64(vmovl_s32(x)); }

LITHO_INLINE I32 join(HalfI32 low, HalfI32 high) { return vcombine_s32(low, high); }

LITHO_INLINE bool any(I32 mask) { return vmaxvq_u32(U32(mask)) != 0; }

/// A quarter of the table at a time. An index past the quarter leaves its lane as it is.
LITHO_INLINE Bytes look_up(Bytes indices, const std::uint8_t* table) {
  const auto x = uint8x16_t(indices);
  uint8x16_t found = vqtbl4q_u8(vld1q_u8_x4(table), x);
  LITHO_UNROLL for (int first = 64; first < 256; first += 64) {
    found = vqtbx4q_u8(found, vld1q_u8_x4(table + first), x ^ static_cast<std::uint8_t>(first));
  }
  return Bytes(found);
}

}  // namespace litho::cpu::LITHO_ISA
