/// Elementwise functions over rectangles.
#pragma once

#include "backends/cpu/micro/math.h"
#include "backends/cpu/micro/requantize.h"

namespace litho::cpu::LITHO_ISA {

template <typename Element>
LITHO_INLINE const Element* row_of(const Rectangle& operand, Size row) {
  return static_cast<const Element*>(operand.data) + row * operand.stride;
}

/// Stores `function(lhs)` for each vector.
template <typename Element, typename Vector, typename Function>
LITHO_INLINE void map(const ElementwiseArgs args, const Function& function) {
  for (Size row = 0; row < args.rows; ++row) {
    const auto* input = row_of<Element>(args.lhs, row);
    auto* output = static_cast<Element*>(args.output) + row * args.output_stride;
    for_each_vector<sizeof(Vector) / sizeof(Element)>(args.columns, [&](auto lanes) __attribute__((always_inline)) {
      lanes.write(output, function(lanes.template read<Vector>(input)));
    });
  }
}

/// Stores `function(lhs, rhs)` for each vector.
template <typename Element, typename Vector, typename Function>
LITHO_INLINE void combine(const ElementwiseArgs args, const Function& function) {
  constexpr Size kStep = sizeof(Vector) / sizeof(Element);
  for (Size row = 0; row < args.rows; ++row) {
    // An operand that repeats a column is read from a vector of it, which spares the loop a choice.
    const auto lhs_repeated = splat<Vector>(*row_of<Element>(args.lhs, row));
    const auto rhs_repeated = splat<Vector>(*row_of<Element>(args.rhs, row));
    const auto* lhs =
        args.lhs.step != 0 ? row_of<Element>(args.lhs, row) : reinterpret_cast<const Element*>(&lhs_repeated);
    const auto* rhs =
        args.rhs.step != 0 ? row_of<Element>(args.rhs, row) : reinterpret_cast<const Element*>(&rhs_repeated);
    auto* output = static_cast<Element*>(args.output) + row * args.output_stride;
    for_each_vector<kStep>(args.columns, [&]<bool kAll>(Lanes<kAll> lanes) __attribute__((always_inline)) {
      const Lanes<kAll> next = {0, lanes.count};
      lanes.write(output, function(next.template read<Vector>(lhs), next.template read<Vector>(rhs)));
      lhs += kAll ? args.lhs.step * kStep : 0;
      rhs += kAll ? args.rhs.step * kStep : 0;
    });
  }
}

template <auto kFunction>
void unary_loop(const ElementwiseArgs& args, float alpha, FloatRange range) {
  map<float, F32>(
      args, [=](F32 x) __attribute__((always_inline)) { return clamp(kFunction(x, alpha), range.min, range.max); });
}

inline void clamp_f32(const ElementwiseArgs& args, float /*alpha*/, FloatRange range) {
  map<float, F32>(args, [=](F32 x) { return clamp(x, range.min, range.max); });
}

inline Microkernels::FloatUnary unary_f32(ir::Unary::Function function) {
  using enum ir::Unary::Function;
  switch (function) {
    case Abs: return unary_loop<[](F32 x, float) { return abs(x); }>;
    case Ceil:
      return unary_loop<[](F32 x, float) { return lane_by_lane(x, [](float y) { return __builtin_ceilf(y); }); }>;
    case Elu: return unary_loop<[](F32 x, float) { return x < 0 ? expm1(x) : x; }>;
    case Exp: return unary_loop<[](F32 x, float) { return exp(x); }>;
    case Floor:
      return unary_loop<[](F32 x, float) { return lane_by_lane(x, [](float y) { return __builtin_floorf(y); }); }>;
    case Gelu: return unary_loop<[](F32 x, float) { return gelu(x); }>;
    case GeluTanh: return unary_loop<[](F32 x, float) { return gelu_tanh(x); }>;
    case HardSwish: return unary_loop<[](F32 x, float) { return x * clamp(x + 3, 0, 6) * (1.0F / 6); }>;
    case LeakyRelu: return unary_loop<[](F32 x, float alpha) { return 0 < x ? x : x * alpha; }>;
    case Log: return unary_loop<[](F32 x, float) { return log(x); }>;
    case Logistic: return unary_loop<[](F32 x, float) { return logistic(x); }>;
    case Neg: return unary_loop<[](F32 x, float) { return -x; }>;
    case Rsqrt: return unary_loop<[](F32 x, float) { return 1 / sqrt(x); }>;
    case Sqrt: return unary_loop<[](F32 x, float) { return sqrt(x); }>;
    case Square: return unary_loop<[](F32 x, float) { return x * x; }>;
    case Swish: return unary_loop<[](F32 x, float alpha) { return x * logistic(x * alpha); }>;
    case Tanh: return unary_loop<[](F32 x, float) { return tanh(x); }>;
    default: return nullptr;
  }
}

template <auto kFunction>
void binary_loop(const ElementwiseArgs& args, FloatRange range) {
  combine<float, F32>(args, [=](F32 a, F32 b) { return clamp(kFunction(a, b), range.min, range.max); });
}

inline Microkernels::FloatBinary binary_f32(ir::Binary::Function function) {
  using enum ir::Binary::Function;
  switch (function) {
    case Add: return binary_loop<[](F32 a, F32 b) { return a + b; }>;
    case Div: return binary_loop<[](F32 a, F32 b) { return a / b; }>;
    case Max: return binary_loop<[](F32 a, F32 b) { return max(a, b); }>;
    case Min: return binary_loop<[](F32 a, F32 b) { return min(a, b); }>;
    case Mul: return binary_loop<[](F32 a, F32 b) { return a * b; }>;
    case Pow: return binary_loop<[](F32 a, F32 b) { return pow(a, b); }>;
    case Prelu: return binary_loop<[](F32 a, F32 b) { return a >= 0 ? a : a * b; }>;
    case SquaredDifference: return binary_loop<[](F32 a, F32 b) { return (a - b) * (a - b); }>;
    case Sub: return binary_loop<[](F32 a, F32 b) { return a - b; }>;
    default: return nullptr;
  }
}

/// Operands less their zero points, to the result less its own.
template <ir::Binary::Function kFunction, Scaling kScaling>
class QuantizedFunction {
 public:
  LITHO_INLINE explicit QuantizedFunction(const ByteArithmetic& how)
      : lhs_(how.lhs_scale.block, 0),
        rhs_(how.rhs_scale.block, 0),
        result_(how.scale.block, 0),
        positive_(how.positive_scale.block, 0),
        left_shift_(how.left_shift) {}

  LITHO_INLINE I32 operator()(I32 a, I32 b) const {
    using enum ir::Binary::Function;
    if constexpr (kFunction == Max || kFunction == Min) {
      return kFunction == Max ? max(a, b) : min(a, b);
    } else if constexpr (kFunction == Mul) {
      return result_(a * b);
    } else if constexpr (kFunction == Prelu) {
      return a >= 0 ? positive_(a) : result_(a * b);
    } else {
      const I32 left = lhs_(I32(U32(a) << left_shift_));
      const I32 right = rhs_(I32(U32(b) << left_shift_));
      const I32 total = kFunction == Add ? left + right : left - right;
      return result_(kFunction == SquaredDifference ? total * total : total);
    }
  }

 private:
  Scaler<Scaling::General> lhs_;
  Scaler<Scaling::General> rhs_;
  Scaler<kScaling> result_;
  Scaler<Scaling::General> positive_;
  int left_shift_;
};

template <typename Function>
LITHO_INLINE U8 apply_to_bytes(const Function& function, U8 lhs, U8 rhs, ByteInput left, ByteInput right,
                               ByteRange output) {
  const I32Pair a = widen(centre(lhs, left));
  const I32Pair b = widen(centre(rhs, right));
  return narrow({function(a.low, b.low), function(a.high, b.high)}, output);
}

template <ir::Binary::Function kFunction, Scaling kScaling = Scaling::General>
void quantized_loop(const ElementwiseArgs& args, const ByteArithmetic& how) {
  if constexpr (kFunction == ir::Binary::Mul && kScaling == Scaling::General) {
    if (how.scale.scaling == Scaling::Signed) {
      return quantized_loop<kFunction, Scaling::Signed>(args, how);
    }
  }
  const QuantizedFunction<kFunction, kScaling> function(how);
  combine<std::uint8_t, U8>(
      args, [&function, left = how.lhs, right = how.rhs, output = how.output](U8 lhs, U8 rhs)
                __attribute__((always_inline)) { return apply_to_bytes(function, lhs, rhs, left, right, output); });
}

template <ir::Binary::Function kFunction>
__attribute__((noinline, cold)) U8 exactly(U8 lhs, U8 rhs, const ByteArithmetic& how) {
  return apply_to_bytes(QuantizedFunction<kFunction, Scaling::General>(how), lhs, rhs, how.lhs, how.rhs, how.output);
}

/// The standard's five roundings are needed only for a vector with a sum that lies close to a tie.
template <ir::Binary::Function kFunction>
void linear_loop(const ElementwiseArgs& args, const ByteArithmetic& how) {
  combine<std::uint8_t, U8>(args, [&how, form = how.linear, left = how.lhs.flip, right = how.rhs.flip,
                                   output = how.output](U8 lhs, U8 rhs) __attribute__((always_inline)) {
    const auto weigh = [&](I32 pairs) __attribute__((always_inline)) {
      const I32 low = add_pair_products(splat<I32>(form.offset), I16(pairs), I16(splat<I32>(form.low_weights)));
      return add_pair_products(low, I16(pairs) << LinearForm::kLowBits, I16(splat<I32>(form.high_weights)));
    };
    const I32Pair pairs = interleave(widen(U8(lhs ^ left)), widen(U8(rhs ^ right)));
    const I32Pair sums = {weigh(pairs.low), weigh(pairs.high)};
    if (any(min(sums.low & form.telling_bits, sums.high & form.telling_bits) == 0)) [[unlikely]] {
      return exactly<kFunction>(lhs, rhs, how);
    }
    const I32 shift = splat<I32>(form.fraction_bits);
    return narrow_interleaved({sums.low >> shift, sums.high >> shift}, output);
  });
}

inline Microkernels::ByteBinary binary_8(ir::Binary::Function function) {
  using enum ir::Binary::Function;
  switch (function) {
    case Add: return linear_loop<Add>;
    case Max: return quantized_loop<Max>;
    case Min: return quantized_loop<Min>;
    case Mul: return quantized_loop<Mul>;
    case Prelu: return quantized_loop<Prelu>;
    case SquaredDifference: return quantized_loop<SquaredDifference>;
    case Sub: return linear_loop<Sub>;
    default: return nullptr;
  }
}

inline void lookup(const ElementwiseArgs& args, const std::uint8_t* table) {
  map<std::uint8_t, Bytes>(args, [table](Bytes x) __attribute__((always_inline)) { return look_up(x, table); });
}

/// One row.
inline void quantize(const ElementwiseArgs& args, float scale, ByteRange range) {
  const auto* input = row_of<float>(args.lhs, 0);
  const auto rounded = [&](Size first) {
    const Size left = args.columns - first;
    const F32 x = left >= kLanes ? load<F32>(input + first) : left > 0 ? load_few<F32>(input + first, left) : F32{};
    const F32 quotient = clamp(x / scale, -32768, 32767);
    // Adding a whole half would carry the largest number below it up to 1. NaN equals nothing, and gives 0.
    const F32 nudged = quotient + (quotient < 0 ? -0x1.FFFFFEp-2F : 0x1.FFFFFEp-2F);
    return __builtin_convertvector(quotient == quotient ? nudged : F32{}, I32);  // NOLINT(misc-redundant-expression)
  };
  for_each_vector<kWide>(args.columns, [&](auto lanes) {
    lanes.write(static_cast<std::uint8_t*>(args.output),
                narrow({rounded(lanes.first), rounded(lanes.first + kLanes)}, range));
  });
}

/// One row.
inline void dequantize(const ElementwiseArgs& args, float scale, ByteInput how) {
  auto* output = static_cast<float*>(args.output);
  for_each_vector<kWide>(args.columns, [&](auto lanes) {
    const I32Pair x = widen(centre(lanes.template read<U8>(row_of<std::uint8_t>(args.lhs, 0)), how));
    store_first(output + lanes.first, __builtin_convertvector(x.low, F32) * scale, lanes.count);
    if (lanes.count > kLanes) {
      store_first(output + lanes.first + kLanes, __builtin_convertvector(x.high, F32) * scale, lanes.count - kLanes);
    }
  });
}

}  // namespace litho::cpu::LITHO_ISA
