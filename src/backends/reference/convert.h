#pragma once

#include <limits>

#include "base/complex.h"
#include "ir/ops/convert.h"

namespace litho::reference {

template <typename T>
constexpr bool kIsShortFloat = is_short_float(kDTypeOf<T>);

template <typename To, typename From>
To convert_one(From x) {
  if constexpr (ComplexTypes::contains(kDTypeOf<From>)) {
    if constexpr (ComplexTypes::contains(kDTypeOf<To>)) {
      return To(x);
    } else {
      return convert_one<To>(x.real());
    }
  } else if constexpr (ComplexTypes::contains(kDTypeOf<To>)) {
    return convert_one<typename To::value_type>(x);
  } else if constexpr (kIsShortFloat<From>) {
    return convert_one<To>(static_cast<float>(x));
  } else if constexpr (kIsShortFloat<To>) {
    return To(convert_one<float>(x));
  } else if constexpr (std::is_same_v<To, Bool>) {
    return x != From{};
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(x)) {
      return Limits::max();
    }
    return x <= static_cast<From>(Limits::min())   ? Limits::min()
           : x >= static_cast<From>(Limits::max()) ? Limits::max()
                                                   : static_cast<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

void evaluate(const ir::Convert& convert, ir::Operands in, ir::Operands out);
void evaluate(const ir::Quantize& quantize, ir::Operands in, ir::Operands out);
void evaluate(const ir::Dequantize& dequantize, ir::Operands in, ir::Operands out);
void evaluate(const ir::Rescale& rescale, ir::Operands in, ir::Operands out);
void evaluate(const ir::RoundRows& round, ir::Operands in, ir::Operands out);

}  // namespace litho::reference
