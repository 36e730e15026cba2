/// Elementwise functions and sums.
#include "support.h"

namespace litho::cpu {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

/// The operands of an elementwise function, and its results.
template <typename T>
struct Rectangles {
  /// Only an operand of a binary function repeats a column.
  Rectangles(Size step, bool is_binary)
      : rows(draw(1, 3)),
        columns(draw_size(step, 3)),
        lhs(layout(is_binary)),
        rhs(layout(is_binary)),
        left(at(lhs, rows - 1, columns - 1) + 1),
        right(at(rhs, rows - 1, columns - 1) + 1),
        output(extent(rows, columns + 1, columns)) {
    lhs.data = left.data();
    rhs.data = right.data();
  }

  Rectangle layout(bool may_repeat) const {
    return {nullptr, draw_from<Size>({0, columns, columns + 2}), may_repeat && draw(0, 3) == 1 ? 0 : 1};
  }
  static Size at(const Rectangle& operand, Size row, Size column) {
    return row * operand.stride + column * operand.step;
  }
  ElementwiseArgs args() const { return {lhs, rhs, output.data(), columns + 1, rows, columns}; }

  testing::AssertionResult gave(const auto& function, double tolerance = 0) {
    for (Size row = 0; row < rows; ++row) {
      for (Size column = 0; column < columns; ++column) {
        output.expect(row * (columns + 1) + column, function(left[at(lhs, row, column)], right[at(rhs, row, column)]));
      }
    }
    return output.is_right(tolerance);
  }

  Size rows;
  Size columns;
  Rectangle lhs;
  Rectangle rhs;
  Array<T> left;
  Array<T> right;
  Output<T> output;
};

/// Scales the numbers, and puts some odd ones among them.
void spread(const Array<float>& numbers, float scale, std::initializer_list<float> odd) {
  for (Size i = 0; i < numbers.size(); ++i) {
    numbers[i] = draw(0, 15) == 1 ? draw_from(odd) : numbers[i] * scale;
  }
}

float clamped(double x, FloatRange range) { return std::clamp(static_cast<float>(x), range.min, range.max); }

double unary(ir::Unary::Function function, double x, double alpha) {
  using enum ir::Unary::Function;
  switch (function) {
    case Abs: return std::abs(x);
    case Ceil: return std::ceil(x);
    case Elu: return x < 0 ? std::expm1(x) : x;
    case Exp: return std::exp(x);
    case Floor: return std::floor(x);
    case Gelu: return x * std::erfc(-x / std::sqrt(2)) / 2;
    case GeluTanh: return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case HardSwish: return x * std::clamp(x + 3, 0.0, 6.0) / 6;
    case LeakyRelu: return x > 0 ? x : x * alpha;
    case Log: return std::log(x);
    case Logistic: return 1 / (1 + std::exp(-x));
    case Neg: return -x;
    case Rsqrt: return 1 / std::sqrt(x);
    case Sqrt: return std::sqrt(x);
    case Square: return x * x;
    case Swish: return x / (1 + std::exp(-alpha * x));
    case Tanh: return std::tanh(x);
    default: ADD_FAILURE() << "no reference for function " << int{function}; return 0;
  }
}

TEST_P(Microkernel, MapsFloats) {
  for (int index = 0; index <= ir::Unary::Tanh; ++index) {
    const auto function = static_cast<ir::Unary::Function>(index);
    FOR_EXAMPLES(micro.unary_f32(function) != nullptr ? 12 : 0) {
      Rectangles<float> r(lanes, false);
      spread(r.left, draw_from({0.01F, 4.0F, 100.0F}), {0, 1e-30F, -1e10F, 1e10F, kInfinity, kNaN});
      const auto range = draw_from<FloatRange>({{}, {}, {-0.25F, 3}});
      micro.unary_f32(function)(r.args(), 0.75F, range);
      EXPECT_TRUE(r.gave([&](float x, float) { return clamped(unary(function, x, 0.75), range); }, 2e-6))
          << "function " << index;
    }
  }
  FOR_EXAMPLES(12) {
    Rectangles<float> r(lanes, false);
    spread(r.left, 8, {-kInfinity, kInfinity, kNaN});
    micro.clamp_f32(r.args(), 0, {0, 6});
    EXPECT_TRUE(r.gave([](float x, float) { return clamped(x, {0, 6}); }));
  }
}

TEST_P(Microkernel, CombinesFloats) {
  for (int index = 0; index <= ir::Binary::Xor; ++index) {
    const ir::Binary binary = {static_cast<ir::Binary::Function>(index)};
    FOR_EXAMPLES(micro.binary_f32(binary.function) != nullptr ? 20 : 0) {
      Rectangles<float> r(lanes, true);
      spread(r.left, 4, {0, -kInfinity, kInfinity, kNaN});
      spread(r.right, 4, {0, -kInfinity, kInfinity, kNaN});
      const auto range = draw_from<FloatRange>({{}, {-1, 1}});
      micro.binary_f32(binary.function)(r.args(), range);
      EXPECT_TRUE(r.gave([&](float a, float b) { return clamped(binary(a, b), range); })) << "function " << index;
    }
  }
}

TEST_P(Microkernel, SquaresAndCubesAmongOtherPowers) {
  FOR_EXAMPLES(10) {
    Rectangles<float> r(lanes, true);
    spread(r.left, 4, {0, -kInfinity, kNaN});
    std::generate_n(r.right.data(), r.right.size(), [] { return draw_from({2.0F, 3.0F, 3.0F, 1.5F}); });
    micro.binary_f32(ir::Binary::Pow)(r.args(), {});
    EXPECT_TRUE(r.gave([](float a, float b) { return std::pow(a, b); }, 1e-6));
  }
}

/// Multipliers like a model's, which keep most results in range.
ir::QuantizedBinary draw_recipe(ir::Binary::Function function, DType dtype) {
  using enum ir::Binary::Function;
  const int lowest = dtype == DType::Int8 ? -128 : 0;
  const auto zero_point = [&] { return lowest + static_cast<int>(draw(0, 255)); };
  const int left_shift = function == SquaredDifference ? 7 : 20;
  const int shift = function == Add || function == Sub ? -19
                    : function == SquaredDifference    ? -20
                                                       : draw_from({-7, -7, 0});
  const ByteRange range = draw_byte_range();
  return {.function = function,
          .lhs = {zero_point(), left_shift, {1 << 30, 0}},
          .rhs = {zero_point(), left_shift, draw_multiplier(-3, -1)},
          .multiplier = draw_multiplier(shift - 1, shift + 1),
          .positive_multiplier = draw_multiplier(-2, 2),
          .zero_point = range.zero_point,
          .range = {range.min, range.max}};
}

std::int32_t combine(const ir::QuantizedBinary& recipe, std::int32_t a, std::int32_t b) {
  using enum ir::Binary::Function;
  const ir::Binary binary = {recipe.function};
  if (recipe.function == Max || recipe.function == Min) {
    return binary(recipe.lhs.centre(a), recipe.rhs.centre(b));
  }
  if (recipe.function == Prelu && recipe.lhs.centre(a) >= 0) {
    return scale_twice(recipe.lhs.centre(a), recipe.positive_multiplier);
  }
  const bool multiplies = recipe.function == Mul || recipe.function == Prelu;
  return scale_twice(multiplies ? recipe.lhs.centre(a) * recipe.rhs.centre(b) : binary(recipe.lhs(a), recipe.rhs(b)),
                     recipe.multiplier);
}

TEST_P(Microkernel, CombinesBytes) {
  for (int index = 0; index <= ir::Binary::Xor; ++index) {
    const auto function = static_cast<ir::Binary::Function>(index);
    FOR_EXAMPLES(micro.binary_8(function) != nullptr ? 60 : 0) {
      Rectangles<std::uint8_t> r(panel, true);
      const DType dtype = draw_byte_type();
      const ir::QuantizedBinary recipe = draw_recipe(function, dtype);
      const ByteArithmetic how = byte_arithmetic(recipe, dtype, dtype);
      micro.binary_8(function)(r.args(), how);
      const auto stored = [&](std::uint8_t x) { return centred(x, byte_input(dtype, 0)); };
      EXPECT_TRUE(r.gave([&](std::uint8_t a, std::uint8_t b) {
        return to_byte(combine(recipe, stored(a), stored(b)), how.output);
      })) << "function "
          << index;
    }
  }
}

TEST_P(Microkernel, LooksUp) {
  FOR_EXAMPLES(40) {
    Rectangles<std::uint8_t> r(2 * panel, false);
    const Array<std::uint8_t> table(256);
    micro.lookup(r.args(), table.data());
    EXPECT_TRUE(r.gave([&](std::uint8_t x, std::uint8_t) { return table[x]; }));
  }
}

TEST_P(Microkernel, QuantizesAndDequantizes) {
  FOR_EXAMPLES(60) {
    const Size count = draw_size(lanes, 5);
    const float scale = draw_from({0.25F, 0.1F});
    const ByteRange range = draw_byte_range();
    const ByteInput how = draw_byte_input();
    const Array<float> reals(count);
    spread(reals, 200 * scale, {0.125F, -0.375F, 0x1.FFFFFEp-4F, 3e9F, -kInfinity, kInfinity, kNaN});
    Output<std::uint8_t> bytes(count);
    Output<float> restored(count);
    micro.quantize({.lhs = {reals.data()}, .output = bytes.data(), .rows = 1, .columns = count}, scale, range);
    micro.dequantize({.lhs = {bytes.data()}, .output = restored.data(), .rows = 1, .columns = count}, scale, how);
    for (Size i = 0; i < count; ++i) {
      bytes.expect(i, to_byte(round_to_int32(reals[i] / scale), range));
      restored.expect(i, static_cast<float>(centred(bytes[i], how)) * scale);
    }
    EXPECT_TRUE(bytes.is_right());
    EXPECT_TRUE(restored.is_right());
  }
}

TEST_P(Microkernel, SumsColumns) {
  FOR_EXAMPLES(20) {
    const Size rows = draw_size(128, 2);
    const Size columns = draw_size(lanes, 3);
    const ByteInput how = draw_byte_input();
    const Array<float> floats(extent(rows, columns + 1, columns));
    const Array<std::uint8_t> bytes(floats.size(), draw_from<std::uint8_t>({0, 255}), 255);
    Output<float> float_sums(columns);
    Output<std::int32_t> byte_sums(padded(columns, panel));
    micro.column_sums_f32(floats.data(), columns + 1, rows, columns, float_sums.data());
    micro.column_sums_8(bytes.data(), columns + 1, rows, columns, how, byte_sums.data());
    byte_sums.ignore(columns, byte_sums.size());
    for (Size column = 0; column < columns; ++column) {
      double float_sum = 0;
      double byte_sum = 0;
      for (Size i = column; i < floats.size(); i += columns + 1) {
        float_sum += floats[i];
        byte_sum += centred(bytes[i], how);
      }
      float_sums.expect(column, float_sum);
      byte_sums.expect(column, byte_sum);
    }
    EXPECT_TRUE(float_sums.is_right(2e-5));
    EXPECT_TRUE(byte_sums.is_right());
  }
}

TEST_P(Microkernel, SumsRows) {
  FOR_EXAMPLES(30) {
    const Size count = draw_size(draw_from({lanes, 128 * lanes}), 2);
    const ByteInput how = draw_byte_input();
    const Array<float> floats(count, 0, 1);
    const Array<std::uint8_t> bytes(count);
    double float_sum = 0;
    std::int32_t byte_sum = 0;
    for (Size i = 0; i < count; ++i) {
      float_sum += floats[i];
      byte_sum += centred(bytes[i], how);
    }
    EXPECT_NEAR(micro.sum_f32(floats.data(), count), float_sum, 1e-6 * float_sum);
    EXPECT_EQ(micro.sum_8(bytes.data(), count, how), byte_sum);
  }
}

}  // namespace
}  // namespace litho::cpu
