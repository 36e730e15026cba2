/// Primitives that draw random numbers. The state of a generator is an ordinary tensor of uint64, which each takes
/// as its first operand and gives back as its first result: a key, a counter, and for Philox the counter's upper half.
#pragma once

#include "ir/primitive.h"

namespace litho::ir {

/// (state, sizes): a tensor of independent numbers.
struct Random {
  static constexpr std::string_view kName = "random";
  enum Distribution : std::uint8_t {
    Bits,     ///< Of 32- or 64-bit integers.
    Uniform,  ///< Of float32, in [0, 1).
    Normal,   ///< Of float32, with mean 0 and deviation 1.
  };
  enum Generator : std::uint8_t {
    Philox,    ///< Philox 4x32-10. In a state of two words, the key stands in for the third.
    Threefry,  ///< Threefry 2x32-20.
  };
  Distribution distribution;
  DType output;
  Generator generator = Philox;

  Types infer(Operands in) const;
};

/// (state, logits [rows, classes], count): `count` classes for each row, drawn by Philox with the chances that the
/// softmax of its finite logits gives. A third result is room to work in.
struct Multinomial {
  static constexpr std::string_view kName = "multinomial";
  DType output;

  /// LiteRT's generator moves on by far more than it draws. Doing the same keeps later runs equal to its own.
  static std::int64_t blocks_used(const Shape& samples) { return samples[0] * round_up(samples[1], 4) * 512; }

  Types infer(Operands in) const;
};

/// A state for Philox that the system chooses, once for each session and again after each reset.
struct Entropy {
  static constexpr std::string_view kName = "entropy";
  static constexpr Role kRole = Role::Effect;
  std::string key;

  static Types infer(Operands /*in*/) { return {{DType::UInt64, {3}}}; }
};

using RandomPrimitives = PrimitiveList<Random, Multinomial, Entropy>;

}  // namespace litho::ir
