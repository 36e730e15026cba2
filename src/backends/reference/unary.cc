#include "backends/reference/unary.h"

namespace litho::reference {

using ir::Operands;

namespace {

template <typename Types, typename Function>
void map(const Function& function, const ir::Tensor& x, const ir::Tensor& y) {
  Types::visit(x.dtype,
               [&]<typename T>() { std::transform(x.read<T>(), x.read<T>() + x.elements(), y.write<T>(), function); });
}

}  // namespace

void evaluate(const ir::Unary& unary, Operands in, Operands out) { map<NumberTypes::With<Bool>>(unary, in[0], out[0]); }

void evaluate(const ir::Clamp& clamp, Operands in, Operands out) { map<NumberTypes>(clamp, in[0], out[0]); }

void evaluate(const ir::Lookup& lookup, Operands in, Operands out) {
  const auto* x = in[0].read<std::uint8_t>();
  std::transform(x, x + in[0].elements(), out[0].write<std::uint8_t>(), [&](auto byte) { return lookup.table[byte]; });
}

void evaluate(const ir::Interpolate& interpolate, Operands in, Operands out) {
  map<TypeSet<std::int16_t>>([&](std::int16_t x) { return interpolate.table(x); }, in[0], out[0]);
}

void evaluate(const ir::QuantizedUnary& unary, Operands in, Operands out) {
  map<TypeSet<std::int16_t>>([&](std::int16_t x) { return saturate<std::int16_t>(unary(x)); }, in[0], out[0]);
}

void evaluate(const ir::RequireAtLeast& check, Operands in, Operands /*out*/, plan::State& /*state*/) {
  QuantizedTypes::visit(in[0].dtype, [&]<typename T>() {
    const std::span x(in[0].read<T>(), in[0].elements());
    const auto low = std::ranges::find_if(x, [min = check.min](T stored) { return stored < min; });
    if (low != x.end()) {
      fail("{}: element {} is stored as {}, below {}", check.message, low - x.begin(), in[0].integer(low - x.begin()),
           check.min);
    }
  });
}

}  // namespace litho::reference
