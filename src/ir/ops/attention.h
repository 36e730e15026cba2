/// Scaled dot-product attention.
#pragma once

#include "ir/ops/view.h"
#include "ir/primitive.h"

namespace litho::ir {

/// (query, key, value, optional mask): softmax(scale * query * transposed key + mask) * value, in float32.
///
/// Operands are read, and the result is written, through views, which stand for the transposes, slices and broadcasts
/// around it. All views have the same leading axes, `heads`. As in the standard, a masked score is clamped to the
/// finite floats, so a query whose every key is masked by minus infinity gives the mean of the values.
struct Attention {
  static constexpr std::string_view kName = "attention";
  StridedView query;   ///< [heads..., queries, depth]
  StridedView key;     ///< [heads..., keys, depth]
  StridedView value;   ///< [heads..., keys, width]
  StridedView mask;    ///< [heads..., queries, keys], if there is a mask.
  StridedView result;  ///< [heads..., queries, width]. It reaches each element of the result once.
  Shape shape;         ///< Of the result.
  float scale = 1;

  Shape heads() const { return query.shape.slice(0, query.shape.rank() - 2); }
  std::int64_t queries() const { return query.shape[query.shape.rank() - 2]; }
  std::int64_t keys() const { return key.shape[key.shape.rank() - 2]; }
  std::int64_t depth() const { return query.shape.back(); }
  std::int64_t width() const { return value.shape.back(); }

  /// Takes static shapes only, and no empty tensor.
  Types infer(Operands in) const;
  std::int64_t macs(Operands /*in*/, Operands /*out*/) const {
    return element_count(heads()) * queries() * keys() * (depth() + width());
  }
};

using AttentionPrimitives = PrimitiveList<Attention>;

}  // namespace litho::ir
