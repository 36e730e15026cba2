#include "ir/ops/unary.h"

namespace litho::ir {
namespace {

/// The sign comes last, since ties round up.
std::int32_t scale_and_then_sign(std::int32_t x, Multiplier multiplier) {
  const std::int64_t scaled =
      scale_twice(x, {saturate<std::int32_t>(std::abs(std::int64_t{multiplier.mantissa})), multiplier.shift});
  return saturate<std::int32_t>(multiplier.mantissa < 0 ? -scaled : scaled);
}

std::int32_t scaled_reciprocal_sqrt(std::int32_t x, Multiplier multiplier) {
  constexpr int kFractionBits = 20;
  const Multiplier root = reciprocal_sqrt(x);
  const std::int32_t fixed_point = scale_twice(1, {root.mantissa, root.shift + kFractionBits});
  return scale_twice(fixed_point, {multiplier.mantissa, multiplier.shift - kFractionBits});
}

}  // namespace

Types Unary::infer(Operands in) const {
  if (function == Not) {
    TypeSet<Bool>::expect(in[0].dtype);
  } else if (takes_integers()) {
    NumberTypes::expect(in[0].dtype);
  } else {
    FloatTypes::expect(in[0].dtype);
  }
  return {in[0]};
}

Types Clamp::infer(Operands in) const {
  NumberTypes::expect(in[0].dtype);
  require(min <= max, "the range to clamp to, {} to {}, is empty", min, max);
  if (QuantizedTypes::contains(in[0].dtype)) {
    const IntegerRange held = range_of(in[0].dtype);
    require(min <= held.max && max >= held.min, "the range to clamp to, {} to {}, lies outside {}", min, max,
            in[0].dtype);
  }
  return {in[0]};
}

Types Lookup::infer(Operands in) const {
  ByteTypes::expect(in[0].dtype);
  ByteTypes::expect(output, "results");
  return {in[0].with(output)};
}

Types Interpolate::infer(Operands in) {
  TypeSet<std::int16_t>::expect(in[0].dtype);
  return {in[0]};
}

Types QuantizedUnary::infer(Operands in) {
  TypeSet<std::int16_t>::expect(in[0].dtype);
  return {in[0]};
}

std::int64_t QuantizedUnary::operator()(std::int32_t stored) const {
  const auto of_centred = [&](std::int32_t x) -> std::int32_t {
    switch (function) {
      case Unary::Abs: return scale_twice(std::abs(x), multiplier);
      case Unary::LeakyRelu: return x >= 0 ? scale_twice(x, multiplier) : scale_and_then_sign(x, slope);
      case Unary::Logistic: return tabulated_logistic(sigmoid_input(x));
      case Unary::Tanh: return tabulated_tanh(sigmoid_input(x));
      case Unary::Sqrt:
        return round_to_int32(std::trunc(std::sqrt(input_scale * static_cast<float>(x)) / output_scale));
      case Unary::Rsqrt:
        return x > 0 ? scaled_reciprocal_sqrt(x, multiplier) : std::numeric_limits<std::int32_t>::max();
      default: LITHO_UNREACHABLE();
    }
  };
  return std::int64_t{of_centred(stored - input_zero_point)} + zero_point;
}

Types RequireAtLeast::infer(Operands in) {
  QuantizedTypes::expect(in[0].dtype);
  return {};
}

}  // namespace litho::ir
