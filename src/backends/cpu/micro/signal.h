/// Fourier transforms, in double, with one row of samples in each lane.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

inline constexpr Size kDoubles = kLanes / 2;

struct ComplexLanes {
  F64 real;
  F64 imaginary;

  LITHO_INLINE ComplexLanes operator+(const ComplexLanes& other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
  LITHO_INLINE ComplexLanes operator-(const ComplexLanes& other) const {
    return {real - other.real, imaginary - other.imaginary};
  }
  LITHO_INLINE ComplexLanes times(double root_real, double root_imaginary) const {
    return {real * root_real - imaginary * root_imaginary, real * root_imaginary + imaginary * root_real};
  }
};

/// Cooley and Tukey's algorithm, on a line in bit-reversed order. There are roots for twice its length.
inline void transform(ComplexLanes* line, Size length, const double* roots) {
  for (Size span = 1, root_step = 2 * length; span < length; span *= 2, root_step /= 2) {
    for (ComplexLanes* group = line; group < line + length; group += 2 * span) {
      for (Size k = 0; k < span; ++k) {
        const ComplexLanes even = group[k];
        const ComplexLanes odd = group[k + span].times(roots[k * root_step], roots[k * root_step + 1]);
        group[k] = even + odd;
        group[k + span] = even - odd;
      }
    }
  }
}

/// Pairs of samples are transformed as complex numbers, and the spectra of the even and the odd ones then told apart.
inline void real_fft(const FourierArgs& shared) {
  const FourierArgs args = shared;
  const Size half = args.length / 2;
  auto* line = static_cast<ComplexLanes*>(args.scratch);
  for (Size first = 0; first < args.rows; first += kDoubles) {
    // Spare lanes repeat the last row.
    const float* inputs[kDoubles];
    float* outputs[kDoubles];
    for (Size lane = 0; lane < kDoubles; ++lane) {
      const Size row = min(first + lane, args.rows - 1);
      inputs[lane] = args.input + row * args.stride;
      outputs[lane] = args.output + row * 2 * (half + 1);
    }
    const auto samples = [&](Size index) __attribute__((always_inline)) {
      F64 x = {};
      if (index < args.samples) {
        LITHO_UNROLL for (int lane = 0; lane < kDoubles; ++lane) { x[lane] = inputs[lane][index]; }
      }
      return x;
    };
    for (Size pair = 0; pair < half; ++pair) {
      line[args.order[pair]] = {samples(2 * pair), samples(2 * pair + 1)};
    }
    transform(line, half, args.roots);
    for (Size k = 0; k <= half; ++k) {
      const ComplexLanes a = line[k & (half - 1)];
      const ComplexLanes b = line[(half - k) & (half - 1)];
      const ComplexLanes even = {(a.real + b.real) * 0.5, (a.imaginary - b.imaginary) * 0.5};
      const ComplexLanes odd = {(a.imaginary + b.imaginary) * 0.5, (b.real - a.real) * 0.5};
      const ComplexLanes bin = even + odd.times(args.roots[2 * k], args.roots[2 * k + 1]);
      LITHO_UNROLL for (int lane = 0; lane < kDoubles; ++lane) {
        outputs[lane][2 * k] = static_cast<float>(bin.real[lane]);
        outputs[lane][2 * k + 1] = static_cast<float>(bin.imaginary[lane]);
      }
    }
  }
}

/// In double no square overflows. An infinite part outweighs a NaN.
inline void magnitudes(const float* complex_numbers, Size count, float* __restrict output) {
  for (Size i = 0; i < count; ++i) {
    const float real = complex_numbers[2 * i];
    const float imaginary = complex_numbers[2 * i + 1];
    output[i] = static_cast<float>(__builtin_sqrt(double{real} * real + double{imaginary} * imaginary));
  }
  for (Size i = 0; i < count; ++i) {
    const float largest = __builtin_fabsf(complex_numbers[2 * i]) == HUGE_VALF ? HUGE_VALF : output[i];
    output[i] = __builtin_fabsf(complex_numbers[2 * i + 1]) == HUGE_VALF ? HUGE_VALF : largest;
  }
}

}  // namespace litho::cpu::LITHO_ISA
