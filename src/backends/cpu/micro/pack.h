/// The copies that bring rows and weights into the layouts of a matrix product.
#pragma once

#include <utility>

#include "backends/cpu/micro/simd.h"

namespace litho::cpu::LITHO_ISA {

/// Converts runs a whole vector at a time. Only where that would read past the last run is it careful.
template <typename Vector, typename From, typename To, typename Convert>
LITHO_INLINE void convert_runs(const From* input, Size input_stride, To* output, Size output_stride, Size rows,
                               Size count, const Convert& convert) {
  constexpr Size kStep = sizeof(Vector) / sizeof(From);
  const Size excess = (count + kStep - 1) / kStep * kStep - count;
  Size safe_rows = rows;
  while (safe_rows > 0 && (rows - safe_rows) * input_stride < excess) {
    --safe_rows;
  }
  if (count <= kStep) {
    for (Size row = 0; row < safe_rows; ++row) {
      store(output + row * output_stride, convert(load<Vector>(input + row * input_stride)));
    }
  }
  for (Size row = count <= kStep ? safe_rows : 0; row < rows; ++row) {
    const From* from = input + row * input_stride;
    To* to = output + row * output_stride;
    for_each_vector<kStep>(row < safe_rows ? count + excess : count, [&](auto lanes) __attribute__((always_inline)) {
      store(to + lanes.first, convert(lanes.template read<Vector>(from)));
    });
  }
}

inline void widen_runs(const std::uint8_t* input, Size input_stride, std::int16_t* output, Size output_stride,
                       Size rows, Size count, ByteInput how) {
  convert_runs<U8>(input, input_stride, output, output_stride, rows, count,
                   [how](U8 bytes) { return centre(bytes, how); });
}

inline void gather_f32(const float* input, Size input_stride, float* output, Size output_stride, Size rows,
                       Size count) {
  convert_runs<F32>(input, input_stride, output, output_stride, rows, count, [](F32 x) { return x; });
}

/// In each square of 2 * `kSide` lanes, swaps the two quarters that lie off the diagonal.
template <int kSide, int... kLane>
LITHO_INLINE void swap_quarters(F32 (&square)[kLanes], std::integer_sequence<int, kLane...> lanes) {
  LITHO_UNROLL for (int row = 0; row < kLanes; ++row) {
    if ((row & kSide) == 0) {
      const F32 upper = square[row];
      const F32 lower = square[row + kSide];
      square[row] = __builtin_shufflevector(upper, lower, ((kLane & kSide) != 0 ? kLanes + kLane - kSide : kLane)...);
      square[row + kSide] =
          __builtin_shufflevector(upper, lower, ((kLane & kSide) != 0 ? kLanes + kLane : kLane + kSide)...);
    }
  }
  if constexpr (kSide > 1) {
    swap_quarters<kSide / 2>(square, lanes);
  }
}

inline void transpose_32(const void* input, Size input_stride, void* output, Size output_stride, Size rows,
                         Size columns) {
  const auto from = [&](Size row, Size column) {
    return static_cast<const char*>(input) + (row * input_stride + column) * 4;
  };
  const auto to = [&](Size row, Size column) {
    return static_cast<char*>(output) + (column * output_stride + row) * 4;
  };
  if (rows < kLanes || columns < kLanes) {
    for (Size row = 0; row < rows; ++row) {
      for (Size column = 0; column < columns; ++column) {
        __builtin_memcpy(to(row, column), from(row, column), 4);
      }
    }
    return;
  }
  // The last squares overlap those before them. Two lie side by side in the output, to fill its cache lines.
  for (Size strip = 0; strip < rows; strip += kWide) {
    for (Size next_column = 0; next_column < columns; next_column += kLanes) {
      for (Size next_row = strip; next_row < min(rows, strip + kWide); next_row += kLanes) {
        const Size row = min(next_row, rows - kLanes);
        const Size column = min(next_column, columns - kLanes);
        F32 square[kLanes];
        LITHO_UNROLL for (int i = 0; i < kLanes; ++i) { square[i] = load<F32>(from(row + i, column)); }
        swap_quarters<kLanes / 2>(square, std::make_integer_sequence<int, kLanes>());
        LITHO_UNROLL for (int i = 0; i < kLanes; ++i) { store(to(row, column + i), square[i]); }
      }
    }
  }
}

inline void pack_f32(const PanelSource& source, float* panel) {
  if (source.columns < kWide) {
    __builtin_memset(panel, 0, source.depth * kWide * sizeof(float));
  }
  if (source.depth_stride == 1) {
    transpose_32(source.data, source.column_stride, panel, kWide, source.columns, source.depth);
    return;
  }
  for (Size k = 0; k < source.depth; ++k) {
    const float* row = static_cast<const float*>(source.data) + k * source.depth_stride;
    for_each_vector<kLanes>(source.columns, [&](auto lanes) __attribute__((always_inline)) {
      store(panel + k * kWide + lanes.first, lanes.template read<F32>(row));
    });
  }
}

inline void pack_i16(const PanelSource& source, ByteInput how, std::int16_t* panel) {
  const auto* stored = static_cast<const std::uint8_t*>(source.data);
  if (source.column_stride == 1 && source.depth_stride != 1) {
    const auto row = [&](Size k) {
      const std::uint8_t* bytes = stored + k * source.depth_stride;
      return centre(source.columns == kWide ? load<U8>(bytes) : load_few<U8>(bytes, source.columns), how);
    };
    for (Size k = 0; k < source.depth; k += 2) {
      const I32Pair pairs = in_lane_order(interleave(row(k), k + 1 < source.depth ? row(k + 1) : I16{}));
      store(panel + k * kWide, pairs.low);
      store(panel + k * kWide + kWide, pairs.high);
    }
    return;
  }
  constexpr Size kChunk = 256;
  constexpr Size kStride = kChunk + kWide;
  alignas(kVectorBytes) std::int16_t wide[kWide * kStride];
  __builtin_memset(wide + source.columns * kStride, 0, (kWide - source.columns) * kStride * sizeof wide[0]);
  for (Size k = 0; k < source.depth; k += kChunk) {
    const Size count = min(kChunk, source.depth - k);
    widen_runs(stored + k, source.column_stride, wide, kStride, source.columns, count, how);
    for (Size column = 0; column < source.columns; ++column) {
      wide[column * kStride + count] = 0;
    }
    transpose_32(wide, kStride / 2, panel + k * kWide, kWide, kWide, (count + 1) / 2);
  }
}

#ifdef LITHO_BYTE_PRODUCTS
inline void gather_bytes(const std::uint8_t* input, Size input_stride, std::uint8_t* output, Size output_stride,
                         Size rows, Size count, std::uint8_t flip) {
  using Vector = std::conditional_t<kVectorBytes <= kChannelBlock, Bytes, I8>;
  convert_runs<Vector>(input, input_stride, output, output_stride, rows, count,
                       [flip](Vector bytes) { return Vector(bytes ^ static_cast<std::int8_t>(flip)); });
}

inline void pack_bytes(const PanelSource& source, std::uint8_t flip, std::int8_t* packed, std::int32_t* column_sums) {
  const auto* stored = static_cast<const std::uint8_t*>(source.data);
  if (source.column_stride == 1 && source.depth_stride != 1) {
    const auto row = [&](Size k) {
      if (k >= source.depth) {
        return U16{};
      }
      const std::uint8_t* bytes = stored + k * source.depth_stride;
      return U16(widen(U8((source.columns == kWide ? load<U8>(bytes) : load_few<U8>(bytes, source.columns)) ^ flip)));
    };
    const auto two_rows = [&](Size k) { return I16(row(k) | row(k + 1) << 8); };
    for (Size k = 0; k < source.depth; k += 4) {
      store(packed + k * kWide, in_lane_order(interleave(two_rows(k), two_rows(k + 2))));
    }
  } else {
    constexpr Size kChunk = 512;
    constexpr Size kStride = kChunk + kVectorBytes;
    alignas(kVectorBytes) std::uint8_t flipped[kWide * kStride];
    __builtin_memset(flipped + source.columns * kStride, 0, (kWide - source.columns) * kStride);
    for (Size k = 0; k < source.depth; k += kChunk) {
      const Size count = min(kChunk, source.depth - k);
      gather_bytes(stored + k, source.column_stride, flipped, kStride, source.columns, count, flip);
      for (Size column = 0; column < source.columns; ++column) {
        store(flipped + column * kStride + count, std::int32_t{0});
      }
      transpose_32(flipped, kStride / 4, packed + k * kWide, kWide, kWide, (count + 3) / 4);
    }
  }
  const auto ones = splat<I32>(0x01010101);
  auto sums = load<I32Pair>(column_sums);
  for (Size k = 0; k < source.depth; k += 4) {
    sums = {add_byte_products(sums.low, ones, load<Bytes>(packed + k * kWide)),
            add_byte_products(sums.high, ones, load<Bytes>(packed + k * kWide + kVectorBytes))};
  }
  store(column_sums, sums);
}
#endif

}  // namespace litho::cpu::LITHO_ISA
