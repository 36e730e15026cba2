/// Sums.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

/// Long sums are taken in runs of this many terms, which keeps their rounding error small.
inline constexpr Size kSummedRun = 128;

inline void column_sums_f32(const float* input, Size stride, Size rows, Size columns, float* sums) {
  for (Size start = 0; start < rows; start += kSummedRun) {
    for_each_vector<kLanes>(columns, [&](auto lanes) {
      F32 sum = {};
      for (Size row = start; row < min(rows, start + kSummedRun); ++row) {
        sum += lanes.template read<F32>(input + row * stride);
      }
      lanes.write(sums, start == 0 ? sum : sum + lanes.template read<F32>(sums));
    });
  }
}

/// `sums` is padded.
inline void column_sums_8(const std::uint8_t* input, Size stride, Size rows, Size columns, ByteInput how,
                          std::int32_t* sums) {
  static_assert(kSummedRun * 255 <= 0x7FFF, "a run is summed in 16 bits");
  for (Size start = 0; start < rows; start += kSummedRun) {
    for_each_vector<kWide>(columns, [&](auto lanes) {
      I16 sum = {};
      for (Size row = start; row < min(rows, start + kSummedRun); ++row) {
        sum += centre(lanes.template read<U8>(input + row * stride), how);
      }
      const I32Pair wide = widen(sum);
      std::int32_t* total = sums + lanes.first;
      store(total, start == 0 ? wide.low : wide.low + load<I32>(total));
      store(total + kLanes, start == 0 ? wide.high : wide.high + load<I32>(total + kLanes));
    });
  }
}

inline void weigh_runs(const std::int16_t* a, const std::int16_t* b, Size depth, Size runs, std::int32_t* sums) {
  const Size last = (depth - 1) / kWide * kWide;
  I16 in_run = {};
  for (int lane = 0; lane < depth - last; ++lane) {
    in_run[lane] = -1;
  }
  for (Size run = 0; run < runs; ++run, a += depth, b += depth) {
    I32 sum = add_pair_products(I32{}, load<I16>(a + last) & in_run, load<I16>(b + last));
    for (Size i = 0; i < last; i += kWide) {
      sum = add_pair_products(sum, load<I16>(a + i), load<I16>(b + i));
    }
    sums[run] = static_cast<std::int32_t>(static_cast<std::uint32_t>(sums[run]) + sum_of_lanes(U32(sum)));
  }
}

inline float sum_f32(const float* input, Size count) {
  double total = 0;
  for (Size start = 0; start < count; start += kSummedRun * kLanes) {
    F32 sum = {};
    for_each_vector<kLanes>(min(kSummedRun * kLanes, count - start),
                            [&](auto lanes) { sum += lanes.template read<F32>(input + start); });
    total += sum_of_lanes(sum);
  }
  return static_cast<float>(total);
}

inline std::int32_t sum_8(const std::uint8_t* input, Size count, ByteInput how) {
  std::int32_t sum = 0;
  for (Size i = 0; i < count; ++i) {
    sum += (input[i] ^ how.flip) - how.zero_point;
  }
  return sum;
}

}  // namespace litho::cpu::LITHO_ISA
