/// Primitives that combine the elements of tensors, which broadcast against each other.
#pragma once

#include <cmath>
#include <concepts>
#include <utility>

#include "base/fixed_point.h"
#include "ir/primitive.h"

namespace litho::ir {

/// Arithmetic on stored numbers. Integers wrap, and dividing one by zero is an error.
/// Mul also takes complex numbers.
struct Binary {
  static constexpr std::string_view kName = "binary";
  enum Function : std::uint8_t {
    Add,
    And,
    Atan2,
    Div,
    FloorDiv,
    FloorMod,
    Max,
    Min,
    Mul,
    Or,
    Pow,
    Prelu,
    Remainder,   ///< With the dividend's sign.
    ShiftLeft,   ///< A count below zero or past the type's width gives 0.
    ShiftRight,  ///< Keeps the sign. The count is limited to those from 0 to one less than the type's width.
    SquaredDifference,
    Sub,
    Xor,
  };

  Function function;

  Types infer(Operands in) const;

  template <std::floating_point T>
  T operator()(T a, T b) const {
    switch (function) {
      case Add: return a + b;
      case Atan2: return std::atan2(a, b);
      case Div: return a / b;
      case FloorDiv: return static_cast<T>(std::floor(double{a} / b));
      case FloorMod: return floored(std::fmod(a, b), b);
      case Max: return a > b ? a : b;
      case Min: return a < b ? a : b;
      case Mul: return a * b;
      case Pow: return std::pow(a, b);
      case Prelu: return a >= 0 ? a : a * b;
      case Remainder: return std::fmod(a, b);
      case SquaredDifference: return (a - b) * (a - b);
      case Sub: return a - b;
      default: LITHO_UNREACHABLE();
    }
  }

  template <std::integral T>
  T operator()(T a, T b) const {
    constexpr std::uint8_t kBits = sizeof(T) * 8;
    switch (function) {
      case Add: return wrapping_add(a, b);
      case And: return a & b;
      case Div: return quotient(a, b);
      case FloorDiv: return static_cast<T>(quotient(a, b) - (floored(remainder(a, b), b) != remainder(a, b) ? 1 : 0));
      case FloorMod: return floored(remainder(a, b), b);
      case Max: return std::max(a, b);
      case Min: return std::min(a, b);
      case Mul: return wrapping_mul(a, b);
      case Or: return a | b;
      case Pow: return power(a, b);
      case Remainder: return remainder(a, b);
      case ShiftLeft:
        return static_cast<T>(static_cast<std::uint64_t>(b) < kBits ? static_cast<std::uint64_t>(a) << b : 0);
      case ShiftRight: return static_cast<T>(a >> std::clamp<T>(b, 0, kBits - 1));
      case SquaredDifference: return wrapping_mul(wrapping_sub(a, b), wrapping_sub(a, b));
      case Sub: return wrapping_sub(a, b);
      case Xor: return a ^ b;
      default: LITHO_UNREACHABLE();
    }
  }

  Bool operator()(Bool a, Bool b) const { return (*this)(std::uint8_t{a}, std::uint8_t{b}) != 0; }

 private:
  /// Turns a remainder with the dividend's sign into one with the divisor's.
  template <typename T>
  static T floored(T remainder, T divisor) {
    return remainder != 0 && (remainder > 0) != (divisor > 0) ? static_cast<T>(remainder + divisor) : remainder;
  }

  template <typename T>
  static T quotient(T a, T b) {
    require(b != 0, "integer division by zero");
    return std::is_signed_v<T> && b == static_cast<T>(-1) ? wrapping_sub(T{0}, a) : static_cast<T>(a / b);
  }

  template <typename T>
  static T remainder(T a, T b) {
    return wrapping_sub(a, wrapping_mul(quotient(a, b), b));
  }

  template <typename T>
  static T power(T base, T exponent) {
    require(std::cmp_greater_equal(exponent, 0), "an integer cannot be raised to the negative power {}", exponent);
    T result = 1;
    for (; exponent > 0; exponent /= 2, base = wrapping_mul(base, base)) {
      result = exponent % 2 != 0 ? wrapping_mul(result, base) : result;
    }
    return result;
  }
};

/// Brings a quantised operand to a scale that it shares with another.
struct Alignment {
  std::int32_t zero_point = 0;
  int left_shift = 0;
  Multiplier multiplier = {1 << 30, 1};

  std::int32_t centre(std::int32_t stored) const { return wrapping_sub(stored, zero_point); }
  std::int32_t operator()(std::int32_t stored) const { return scale_twice(centre(stored) << left_shift, multiplier); }
};

/// Arithmetic on the real numbers that quantised operands stand for.
struct QuantizedBinary {
  static constexpr std::string_view kName = "quantized_binary";

  Binary::Function function;  ///< Add, Sub, SquaredDifference, Mul, Div or Prelu.
  Alignment lhs;              ///< The last three only subtract the zero points.
  Alignment rhs;
  Multiplier multiplier;           ///< From the combined operands to the output's scale.
  Multiplier positive_multiplier;  ///< For Prelu, from a left operand that is not negative.
  DType output;
  std::int32_t zero_point = 0;
  IntegerRange range;

  Types infer(Operands in) const;
  std::int32_t operator()(std::int32_t a, std::int32_t b) const;
};

/// Gives bool.
struct Compare {
  static constexpr std::string_view kName = "compare";
  enum Relation : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };
  using OperandTypes = NumberTypes::With<Bool, std::string_view>;

  Relation relation;

  static Types infer(Operands in);

  template <typename T>
  bool operator()(const T& a, const T& b) const {
    switch (relation) {
      case Equal: return a == b;
      case NotEqual: return a != b;
      case Less: return a < b;
      case LessEqual: return a <= b;
      case Greater: return a > b;
      case GreaterEqual: return a >= b;
    }
    LITHO_UNREACHABLE();
  }
};

/// (condition, if true, if false)
struct Select {
  static constexpr std::string_view kName = "select";

  static Types infer(Operands in);
};

using BinaryPrimitives = PrimitiveList<Binary, QuantizedBinary, Compare, Select>;

}  // namespace litho::ir
