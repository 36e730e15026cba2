/// The words that a condition is made of: what can be measured of a tensor, an operator or a model.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "targets/facts.h"

namespace litho::targets {

enum class Kind : std::uint8_t {
  Flag,
  Number,  ///< Or a list of them.
  Text,
  Type,      ///< A text that names an element type.
  Operator,  ///< A text that names an operator.
  Any,       ///< An option of a custom operator.
};

template <typename Facts>
struct Measure {
  std::string_view name;
  Kind kind;
  /// For a flag, what follows "is", as in "a constant". Otherwise, what stands in "the ... of".
  std::string_view phrase;
  Value (*read)(const Facts&);
};

/// Only `present` is asked of an operand that is left out.
std::span<const Measure<TensorFacts>> tensor_measures();
std::span<const Measure<OperatorFacts>> operator_measures();
std::span<const Measure<ModelFacts>> model_measures();

struct Function {
  std::string_view name;
  std::string_view phrase;
  /// It takes the elements of all its arguments, in one list.
  Value (*apply)(const Numbers&);
};

std::span<const Function> functions();

/// A list of one as a plain number.
Value number_or_list(Numbers numbers);

}  // namespace litho::targets
