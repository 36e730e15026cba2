/// Bilinear resizing.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

LITHO_INLINE F32 mix(F32 a, F32 b, float weight) { return multiply_add(b, splat<F32>(weight), a * (1 - weight)); }

inline void stretch_f32(const float* row, const Blend<float>* columns, Size pixels, Size channels, float* output) {
  for (Size x = 0; x < pixels; ++x) {
    const Blend<float> column = columns[x];
    for_each_vector<kLanes>(channels, [&](auto lanes) {
      lanes.write(output + x * channels, mix(lanes.template read<F32>(row + column.lower),
                                             lanes.template read<F32>(row + column.upper), column.weight));
    });
  }
}

inline void blend_f32(const float* upper, const float* lower, float weight, Size count, float* output) {
  for_each_vector<kLanes>(count, [&](auto lanes) {
    lanes.write(output, mix(lanes.template read<F32>(upper), lanes.template read<F32>(lower), weight));
  });
}

inline constexpr int kBlendBits = 10;

inline void stretch_i8(const std::int8_t* row, const Blend<std::int32_t>* columns, Size pixels, Size channels,
                       std::int32_t* __restrict output) {
  for (Size x = 0; x < pixels; ++x) {
    const Blend<std::int32_t> column = columns[x];
    for (Size c = 0; c < channels; ++c) {
      output[x * channels + c] =
          row[column.lower + c] * ((1 << kBlendBits) - column.weight) + row[column.upper + c] * column.weight;
    }
  }
}

inline void blend_i8(const std::int32_t* upper, const std::int32_t* lower, std::int32_t weight, Size count,
                     std::int8_t* __restrict output) {
  for (Size i = 0; i < count; ++i) {
    const std::int32_t sum = upper[i] * ((1 << kBlendBits) - weight) + lower[i] * weight;
    output[i] = static_cast<std::int8_t>((sum + (1 << (2 * kBlendBits - 1)) + (sum >> 31)) >> (2 * kBlendBits));
  }
}

inline void scale_u8(const std::uint8_t* row, float weight, Size count, float* __restrict output) {
  for (Size i = 0; i < count; ++i) {
    output[i] = static_cast<float>(row[i]) * weight;
  }
}

inline void bilinear_u8(const float* lower, const float* upper, const Blend<float>* columns, Size pixels, Size channels,
                        std::uint8_t* output) {
  for (Size x = 0; x < pixels; ++x) {
    const Blend<float> column = columns[x];
    const auto blend = [&](Size channel) __attribute__((always_inline)) {
      const auto at = [&](const float* row, Size offset) { return load<F32>(row + offset + channel); };
      const F32 sum = at(lower, column.lower) * (1 - column.weight) + at(upper, column.lower) * (1 - column.weight) +
                      at(lower, column.upper) * column.weight + at(upper, column.upper) * column.weight;
      return __builtin_convertvector(sum + 0.5F, I32);
    };
    for (Size channel = 0; channel < channels; channel += kWide) {
      const U8 bytes =
          narrow({blend(channel), channel + kLanes < channels ? blend(channel + kLanes) : I32{}}, {0, 0, 255});
      // What spills past a pixel is overwritten by the next ones.
      store_first(output + x * channels + channel, bytes, (pixels - x) * channels - channel);
    }
  }
}

}  // namespace litho::cpu::LITHO_ISA
