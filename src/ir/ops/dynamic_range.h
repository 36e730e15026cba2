/// A dynamic-range product is a `MatMul` of (float32 rows, int8 weights, optional bias, scales).
///
/// The weights are [columns, depth], and the scales [columns, blocks]: each stands for a run of depth / blocks weights.
/// Each row is rounded as by `RoundRows`, and multiplied in integers. A row that has no `RowSteps` counts as zeros if
/// it is that small, and gives NaN if it is not finite.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "ir/tensor.h"

namespace litho::ir {

/// Of the operands of a `MatMul`.
inline bool is_dynamic_range(const TensorType& rows, const TensorType& weights) {
  return rows.dtype == DType::Float32 && weights.dtype == DType::Int8;
}

/// The 256 even steps that span a row and include zero.
struct RowSteps {
  static constexpr float kSpan = 255;
  float per_unit;
  float first;

  explicit RowSteps(std::span<const float> row) {
    const auto [lowest, highest] = std::ranges::minmax(row);
    const float bottom = std::min(lowest, 0.0F);
    per_unit = kSpan / (std::max(highest, 0.0F) - bottom);
    first = std::rint(bottom * per_unit);
  }

  bool exist() const { return std::isnormal(per_unit); }
  /// How many steps from zero the nearest lies.
  float operator()(float x) const { return std::clamp(std::rint(x * per_unit), first, first + kSpan); }
};

}  // namespace litho::ir
