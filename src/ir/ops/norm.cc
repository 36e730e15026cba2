#include "ir/ops/norm.h"

namespace litho::ir {

Types Norm::infer(Operands in) {
  TypeSet<float>::expect(in[0].dtype);
  expect_min_rank(in[0], 1, "input");
  for (const Tensor* operand : {in.optional(1), in.optional(2)}) {
    if (operand != nullptr) {
      expect_same_dtype(in[0], *operand);
      same_size(operand->elements(), in[0].shape.back(), "lengths of a row and of its gain or offset");
    }
  }
  return {in[0]};
}

Types ByteL2Norm::infer(Operands in) {
  ByteTypes::expect(in[0].dtype);
  expect_min_rank(in[0], 1, "input");
  return {in[0]};
}

Multiplier ByteL2Norm::inverse_length(std::int64_t sum_of_squares) {
  int halvings = 0;
  for (; sum_of_squares > std::numeric_limits<std::int32_t>::max(); sum_of_squares /= 4) {
    ++halvings;
  }
  const Multiplier inverse = reciprocal_sqrt(static_cast<std::int32_t>(sum_of_squares));
  return {inverse.mantissa, inverse.shift - halvings};
}

Types LocalResponseNorm::infer(Operands in) const {
  TypeSet<float>::expect(in[0].dtype);
  expect_min_rank(in[0], 1, "input");
  require(radius >= 0, "the radius is {}, and must not be negative", radius);
  return {in[0]};
}

}  // namespace litho::ir
