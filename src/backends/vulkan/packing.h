/// The layouts in which the tuned kernels read constant weights. None depends on the tiles or on the input's size.
#pragma once

#include "backends/vulkan/geometry.h"
#include "backends/vulkan/program.h"

namespace litho::vulkan {

struct PackedWeights {
  gpu::Tensor tensor;  ///< Its data is still that of the source.
  Packing packing;
};

/// [taps, words, groups, columns], with the depth and each group's columns rounded up to fours. A word is one float, or
/// four signed bytes along the depth. Bytes are followed by one more line, of the columns' sums.
PackedWeights pack_for_product(const gpu::Tensor& weights, const Geometry& shape, bool fp16);

/// [taps, outputs], with the outputs rounded up to fours. Bytes become int16, less their zero point.
PackedWeights pack_for_depthwise(const gpu::Tensor& weights, const Geometry& shape, std::int32_t zero_point, bool fp16);

/// What turns a byte of this type into a signed one of the same order, by exclusive or. It lowers its value by as much.
constexpr std::int32_t sign_flip(DType dtype) { return dtype == DType::UInt8 ? 0x80 : 0; }

}  // namespace litho::vulkan
