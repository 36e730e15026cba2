#include "backends/vulkan/tiling.h"

#include "base/shape.h"

namespace litho::vulkan {
namespace {

/// Every device of Vulkan 1.1 takes a group this large, and has the 16 KiB that its sliced sums fit in.
constexpr std::int64_t kTiledGroupSize = 128;

}  // namespace

std::int64_t Tiling::row_groups(const ProductSize& size) const { return ceil_div(size.rows, row_lanes * tile_rows); }

std::int64_t Tiling::quad_groups(const ProductSize& size) const {
  return ceil_div(size.quads, quad_lanes * tile_quads);
}

Tiling choose_tiling(const ProductSize& size, const Traits& traits) {
  const std::int64_t cells = size.planes * size.rows * size.quads;
  std::int64_t most_slices = 1;
  while (most_slices < 16 && most_slices * 2 <= size.steps && most_slices * 4 <= size.steps * size.taps) {
    most_slices *= 2;
  }
  Tiling tiling;
  while (tiling.tile_rows < 4 && tiling.tile_rows < size.rows &&
         cells * most_slices >= traits.lanes * tiling.tile_rows * 2) {
    tiling.tile_rows *= 2;
  }
  while (tiling.slices < most_slices && cells * tiling.slices < traits.lanes * tiling.tile_rows) {
    tiling.slices *= 2;
  }
  while (tiling.quad_lanes < 8 && tiling.quad_lanes < size.quads) {
    tiling.quad_lanes *= 2;
  }
  tiling.row_lanes = kTiledGroupSize / tiling.slices / tiling.quad_lanes;
  return tiling;
}

Tiling choose_depthwise_tiling(const ProductSize& size, const Traits& traits) {
  return {.tile_rows = size.rows * size.quads >= 2 * traits.lanes ? 2 : 1, .row_lanes = kTiledGroupSize};
}

}  // namespace litho::vulkan
