/// Primitives that normalise a tensor along its last axis.
#pragma once

#include "base/fixed_point.h"
#include "ir/primitive.h"

namespace litho::ir {

/// Divides each row of 8-bit numbers by its length. Results are 128ths, about the middle of the type's range.
struct ByteL2Norm {
  static constexpr std::string_view kName = "byte_l2_norm";
  static constexpr int kFractionBits = 7;
  std::int32_t input_zero_point = 0;

  static Types infer(Operands in);

  static Multiplier inverse_length(std::int64_t sum_of_squares);
};

/// x / (bias + alpha * s)^beta in float32, where s sums the squares of all that is within `radius` of x.
struct LocalResponseNorm {
  static constexpr std::string_view kName = "local_response_norm";
  std::int64_t radius;
  float bias;
  float alpha;
  float beta;

  Types infer(Operands in) const;
};

/// (x, optional gain, optional offset): layer or RMS normalisation in float32. Each row is divided by
/// sqrt(its mean square + epsilon), multiplied by the gain, and has the offset added. Those two are as long as a row.
struct Norm {
  static constexpr std::string_view kName = "norm";
  bool subtracts_mean = true;  ///< First of all, as layer normalisation does.
  float epsilon = 0;

  static Types infer(Operands in);
};

using NormPrimitives = PrimitiveList<Norm, ByteL2Norm, LocalResponseNorm>;

}  // namespace litho::ir
