/// How a product is cut up among invocations.
#pragma once

#include <cstdint>

#include "backends/vulkan/traits.h"

namespace litho::vulkan {

/// The sizes of a product, in the units of glsl/product.glsl.
struct ProductSize {
  std::int64_t planes = 1;
  std::int64_t rows = 1;
  std::int64_t quads = 1;
  std::int64_t taps = 1;
  std::int64_t steps = 1;  ///< Under one tap.
  std::int64_t step_words = 1;
};

/// All are powers of two.
struct Tiling {
  std::int64_t tile_rows = 1;
  std::int64_t tile_quads = 1;
  std::int64_t row_lanes = 1;
  std::int64_t quad_lanes = 1;
  std::int64_t slices = 1;

  std::int64_t group_size() const { return row_lanes * quad_lanes * slices; }
  std::int64_t row_groups(const ProductSize& size) const;
  std::int64_t quad_groups(const ProductSize& size) const;
  std::int64_t groups(const ProductSize& size) const { return size.planes * row_groups(size) * quad_groups(size); }
};

Tiling choose_tiling(const ProductSize& size, const Traits& traits);

/// It goes by `rows` and `quads` alone, and has only `tile_rows` and `row_lanes`.
Tiling choose_depthwise_tiling(const ProductSize& size, const Traits& traits);

}  // namespace litho::vulkan
