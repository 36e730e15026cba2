/// Transcendental functions of float vectors, to about a part in a million.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

LITHO_INLINE F32 abs(F32 x) { return F32(I32(x) & 0x7FFFFFFF); }

/// By Horner's rule, with the constant term first.
template <typename... Higher>
LITHO_INLINE F32 polynomial(F32 x, float coefficient, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat<F32>(coefficient);
  } else {
    return multiply_add(polynomial(x, higher...), x, splat<F32>(coefficient));
  }
}

/// e^x as 2^power * (1 + rest).
struct Exponential {
  I32 power;
  F32 rest;

  LITHO_INLINE explicit Exponential(F32 x) {
    // Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits.
    const F32 rounder = splat<F32>(0x1.8p23F);
    const F32 shifted = multiply_add(x, splat<F32>(1.44269504F), rounder);
    const F32 whole = shifted - rounder;
    // The logarithm of 2 comes in two parts, so that the first product is exact.
    const F32 r = multiply_add(whole, splat<F32>(2.12194440e-4F), multiply_add(whole, splat<F32>(-0.693359375F), x));
    power = I32(U32(shifted) - U32(rounder));
    rest = multiply_add(polynomial(r, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720) * r, r, r);
  }
};

LITHO_INLINE F32 power_of_two(I32 power) { return F32((U32(power) + 127) << 23); }

LITHO_INLINE F32 exp(F32 x) {
  const Exponential e(clamp(x, -105, 89));
  // In two factors, which reach infinity and the subnormals.
  const I32 half = e.power >> 1;
  return (e.rest + 1) * power_of_two(half) * power_of_two(add(e.power, -half));
}

/// e^x - 1, accurate near 0, for x up to 20.
LITHO_INLINE F32 expm1(F32 x) {
  const Exponential e(clamp(x, -20, 20));
  const F32 scale = power_of_two(e.power);
  return multiply_add(e.rest, scale, scale - 1);
}

/// Of x = 2^power * m, with m near 1, from the series of the inverse hyperbolic tangent.
LITHO_INLINE F32 log(F32 x) {
  constexpr std::int32_t kSqrtHalfBits = 0x3F3504F3;
  const I32 is_subnormal = x < __FLT_MIN__;
  const auto bits = I32(abs(is_subnormal ? x * 0x1p23F : x));
  const I32 power = (bits - kSqrtHalfBits) >> 23;
  const F32 excess = F32(U32(bits) - (U32(power) << 23)) - 1;
  const F32 s = excess / (excess + 2);
  // 2s = excess - s * excess, which keeps the leading term exact.
  const F32 series = excess - s * (excess - s * s * polynomial(s * s, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9));
  const F32 whole = __builtin_convertvector(power - (is_subnormal & 23), F32);
  const F32 result =
      multiply_add(whole, splat<F32>(0.693359375F), multiply_add(whole, splat<F32>(-2.12194440e-4F), series));
  const F32 special = x == 0 ? splat<F32>(-HUGE_VALF) : x < 0 ? splat<F32>(__builtin_nanf("")) : x;
  return ((x > 0) & (x < HUGE_VALF)) ? result : special;
}

template <typename Function>
LITHO_INLINE F32 lane_by_lane(F32 x, const Function& function) {
  for (int lane = 0; lane < kLanes; ++lane) {
    x[lane] = function(x[lane]);
  }
  return x;
}

/// Squares and cubes are multiplied out. Other powers go to the library.
LITHO_INLINE F32 pow(F32 base, F32 exponent) {
  F32 result = base * base * (exponent == 3 ? base : splat<F32>(1.0F));
  if (const I32 other = (exponent != 2) & (exponent != 3); any(other)) {
    for (int lane = 0; lane < kLanes; ++lane) {
      result[lane] = other[lane] != 0 ? __builtin_powf(base[lane], exponent[lane]) : result[lane];
    }
  }
  return result;
}

/// 1 + e^x. At the largest x its power of two is infinity.
LITHO_INLINE F32 one_plus_exp(F32 x) {
  const Exponential e(clamp(x, -20, 89));
  return multiply_add(e.rest + 1, power_of_two(e.power), splat<F32>(1.0F));
}

LITHO_INLINE F32 logistic(F32 x) { return 1 / one_plus_exp(-x); }

LITHO_INLINE F32 tanh(F32 x) {
  const F32 e = expm1(x + x);
  return e / (e + 2);
}

/// x times the normal distribution below x, by formula 7.1.26 of Abramowitz and Stegun.
LITHO_INLINE F32 gelu(F32 x) {
  const F32 z = abs(x) * 0.70710678F;
  const F32 t = 1 / polynomial(z, 1.0F, 0.3275911F);
  const F32 tail =
      0.5F * t * polynomial(t, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F) * exp(-z * z);
  return x * (x < 0 ? tail : 1 - tail);
}

/// (1 + tanh y) / 2 is the logistic function of 2y.
LITHO_INLINE F32 gelu_tanh(F32 x) { return x * logistic(x * polynomial(x * x, 1.59576912F, 1.59576912F * 0.044715F)); }

}  // namespace litho::cpu::LITHO_ISA
