/// Products with too few columns to fill a panel, whose vectors run along the depth.
#pragma once

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

/// Adds the halves of a vector, again and again.
template <typename Vector>
LITHO_INLINE auto fold_lanes(Vector x) {
  using Lane = std::remove_cvref_t<decltype(x[0])>;
  if constexpr (sizeof x == 2 * sizeof(Lane)) {
    return x[0] + x[1];
  } else {
    typedef Lane Half __attribute__((vector_size(sizeof x / 2)));  // NOLINT(modernize-use-using)
    return fold_lanes(load<Half>(&x) + load<Half>(reinterpret_cast<const char*>(&x) + sizeof(Half)));
  }
}

inline void dots_f32(const DotArgs& shared, float bias) {
  // Sums enough to hide their latency.
  constexpr int kChains = 4;
  const DotArgs args = shared;
  const auto* weights = static_cast<const float*>(args.weights);
  const Size whole = args.depth / (kChains * kLanes) * (kChains * kLanes);
  for (Size index = 0; index < args.row_count; ++index) {
    const float* row = static_cast<const float*>(args.rows) + index * args.depth;
    F32 sums[kChains] = {};
    for (Size k = 0; k < whole; k += kChains * kLanes) {
      LITHO_UNROLL for (int v = 0; v < kChains; ++v) {
        sums[v] = multiply_add(load<F32>(row + k + v * kLanes), load<F32>(weights + k + v * kLanes), sums[v]);
      }
    }
    F32 total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for_each_vector<kLanes>(args.depth - whole, [&](auto lanes) __attribute__((always_inline)) {
      total = multiply_add(lanes.template read<F32>(row + whole), lanes.template read<F32>(weights + whole), total);
    });
    static_cast<float*>(args.sums)[index * args.sum_stride] = fold_lanes(total) + bias;
  }
}

inline void dots_8(const DotArgs& shared, std::int32_t bias, ByteInput row_bytes, ByteInput weight_bytes) {
  const DotArgs args = shared;
  const auto* weights = static_cast<const std::uint8_t*>(args.weights);
  const Size whole = args.depth / kWide * kWide;
  std::int16_t last_weights[kWide] = {};
  for (Size k = whole; k < args.depth; ++k) {
    last_weights[k - whole] = static_cast<std::int16_t>((weights[k] ^ weight_bytes.flip) - weight_bytes.zero_point);
  }
  for (Size index = 0; index < args.row_count; ++index) {
    const std::uint8_t* row = static_cast<const std::uint8_t*>(args.rows) + index * args.depth;
    I32 sums = {};
    for (Size k = 0; k < whole; k += kWide) {
      sums = add_pair_products(sums, centre(load<U8>(row + k), row_bytes), centre(load<U8>(weights + k), weight_bytes));
    }
    if (whole < args.depth) {
      const bool has_room = (args.row_count - index) * args.depth >= whole + kWide;
      const U8 last = has_room ? load<U8>(row + whole) : load_few<U8>(row + whole, args.depth - whole);
      sums = add_pair_products(sums, centre(last, row_bytes), load<I16>(last_weights));
    }
    static_cast<std::uint32_t*>(args.sums)[index * args.sum_stride] =
        fold_lanes(U32(sums)) + static_cast<std::uint32_t>(bias);
  }
}

}  // namespace litho::cpu::LITHO_ISA
