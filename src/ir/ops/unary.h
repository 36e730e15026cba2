/// Primitives that map each element of one tensor.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <string>

#include "base/fixed_point.h"
#include "base/interpolated_table.h"
#include "base/sigmoid.h"
#include "ir/primitive.h"

namespace litho::ir {

/// A function of a float. Some also take integers, and `Not` takes bool alone.
struct Unary {
  static constexpr std::string_view kName = "unary";
  enum Function : std::uint8_t {
    Abs,
    Cbrt,
    Ceil,
    Cos,
    Elu,
    Exp,
    Floor,
    Gelu,
    GeluTanh,
    HardSwish,
    LeakyRelu,
    Log,
    Logistic,
    Neg,
    Not,
    Round,
    Rsqrt,
    Sign,
    Sin,
    Sqrt,
    Square,
    Swish,  ///< x * logistic(alpha * x)
    Tanh,
  };

  Function function;
  float alpha = 0;  ///< The slope of `LeakyRelu` below zero, or the steepness of `Swish`.

  Types infer(Operands in) const;

  /// Takes the steps that LiteRT takes in T. Library functions run in double and are then rounded, so that
  /// the tables made with this do not depend on how good a platform's float library is.
  template <std::floating_point T>
  T operator()(T x) const {
    const auto exact = [](double (*library)(double), T value) { return static_cast<T>(library(value)); };
    constexpr auto kSqrt2OverPi = static_cast<T>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
    switch (function) {
      case Abs: return std::fabs(x);
      case Cbrt: return exact(std::cbrt, x);
      case Ceil: return std::ceil(x);
      case Cos: return exact(std::cos, x);
      case Elu: return x < 0 ? exact(std::expm1, x) : x;
      case Exp: return exact(std::exp, x);
      case Floor: return std::floor(x);
      case Gelu: return T{0.5} * x * exact(std::erfc, x * static_cast<T>(-std::numbers::sqrt2 / 2));
      case GeluTanh: return T{0.5} * x * (1 + exact(std::tanh, kSqrt2OverPi * (x + T{0.044715F} * x * x * x)));
      case HardSwish: return x * std::clamp<T>(x + 3, 0, 6) / 6;
      case LeakyRelu: return x > 0 ? x : x * alpha;
      case Log: return exact(std::log, x);
      case Logistic: return 1 / (1 + exact(std::exp, -x));
      case Neg: return -x;
      case Round: return std::nearbyint(x);
      case Rsqrt: return 1 / std::sqrt(x);
      case Sign: return static_cast<T>((x > 0) - (x < 0));
      case Sin: return exact(std::sin, x);
      case Sqrt: return std::sqrt(x);
      case Square: return x * x;
      case Swish: return x * (1 / (1 + exact(std::exp, -x * alpha)));
      case Tanh: return exact(std::tanh, x);
      case Not: break;
    }
    LITHO_UNREACHABLE();
  }

  bool takes_integers() const { return function == Abs || function == Neg || function == Sign || function == Square; }

  template <std::integral T>
  T operator()(T x) const {
    switch (function) {
      case Abs: return x > 0 ? x : wrapping_sub(T{0}, x);
      case Neg: return wrapping_sub(T{0}, x);
      case Sign: return static_cast<T>(x > 0 ? 1 : x == 0 ? 0 : -1);
      case Square: return wrapping_mul(x, x);
      default: LITHO_UNREACHABLE();
    }
  }

  Bool operator()(Bool x) const { return !x; }
};

/// Limits stored numbers to a range. NaN stays NaN.
struct Clamp {
  static constexpr std::string_view kName = "clamp";
  double min = -HUGE_VAL;
  double max = HUGE_VAL;

  Types infer(Operands in) const;

  template <typename T>
  T operator()(T x) const {
    const auto value = static_cast<double>(x);
    return value < min ? static_cast<T>(min) : value > max ? static_cast<T>(max) : x;
  }
};

/// Any function from one 8-bit type to another.
struct Lookup {
  static constexpr std::string_view kName = "lookup";
  DType output;
  std::array<std::uint8_t, 256> table;  ///< From an element's byte to its result's.

  Types infer(Operands in) const;
};

/// Any smooth function from int16 to int16.
struct Interpolate {
  static constexpr std::string_view kName = "interpolate";
  InterpolatedTable table;

  static Types infer(Operands in);
};

/// The functions of a quantised number that no `Interpolate` can give the bits of.
struct QuantizedUnary {
  static constexpr std::string_view kName = "quantized_unary";

  Unary::Function function;  ///< Abs, LeakyRelu, Sqrt or Rsqrt; or Logistic or Tanh, which give Q0.15.
  std::int32_t input_zero_point = 0;
  std::int32_t zero_point = 0;
  Multiplier multiplier;       ///< From Abs, LeakyRelu or Rsqrt of the stored number to the output's scale.
  Multiplier slope;            ///< For LeakyRelu, in place of that below zero.
  SigmoidInput sigmoid_input;  ///< For Logistic and Tanh.
  float input_scale = 1;       ///< For Sqrt, which works in float and truncates.
  float output_scale = 1;

  static Types infer(Operands in);
  /// The result has yet to be saturated.
  std::int64_t operator()(std::int32_t stored) const;
};

/// Fails a run on an integer below `min`: one that the function applied next is not defined for.
struct RequireAtLeast {
  static constexpr std::string_view kName = "require_at_least";
  static constexpr Role kRole = Role::Effect;
  std::int32_t min;
  std::string message;

  static Types infer(Operands in);
};

using UnaryPrimitives = PrimitiveList<Unary, Clamp, Lookup, Interpolate, QuantizedUnary, RequireAtLeast>;

}  // namespace litho::ir
