/// Primitives that sum products: convolutions and matrix products. Each takes an input, weights and an
/// optional bias with one element for each output channel, which is the last axis.
#pragma once

#include <optional>
#include <vector>

#include "base/fixed_point.h"
#include "ir/ops/window.h"
#include "ir/primitive.h"

namespace litho::ir {

/// The recipe of a quantised product: sum (input - its zero point) * (weight - its zero point), add the
/// bias, scale, add the output's zero point and clamp.
struct IntegerProduct {
  enum Scaling : std::uint8_t {
    Twice,   ///< `scale_twice`
    Wide,    ///< `scale_wide`
    Double,  ///< A product in double, rounded with ties away from zero.
  };

  std::int32_t input_zero_point = 0;
  std::int32_t weight_zero_point = 0;
  bool wide_sums = false;  ///< Sums have 64 bits. Otherwise they wrap at 32.
  Scaling scaling = Twice;
  std::vector<double> scales;           ///< One, or one for each channel.
  std::vector<Multiplier> multipliers;  ///< The scales in fixed point.
  DType output = DType::Int8;
  std::int32_t zero_point = 0;
  IntegerRange range;

  std::size_t scale_index(std::int64_t channel) const { return scales.size() == 1 ? 0 : channel; }

  /// From a sum that includes the bias to the stored result.
  std::int32_t finish(std::int64_t sum, std::int64_t channel) const;
};

/// Input [batch, ..., channels]; weights [outputs, ..., channels of one group].
/// With one channel in a group it is a depthwise convolution.
struct Conv {
  static constexpr std::string_view kName = "conv";
  Window window;
  std::optional<IntegerProduct> integer;

  Types infer(Operands in) const;
  static std::int64_t macs(Operands in, Operands out);
};

/// (input, weights [outputs, ..., channels], bias, output shape). Each input pixel adds to the window that a
/// convolution over the output would have read for it.
struct ConvTranspose {
  static constexpr std::string_view kName = "conv_transpose";
  Window window;
  std::optional<IntegerProduct> integer;

  Types infer(Operands in) const;
  static std::int64_t macs(Operands in, Operands out);
};

/// [..., rows, depth] times [..., depth, columns]. The leading axes broadcast.
/// dynamic_range.h has the form with float rows and integer weights.
struct MatMul {
  static constexpr std::string_view kName = "matmul";
  bool transpose_lhs = false;
  bool transpose_rhs = false;
  std::optional<IntegerProduct> integer;

  Types infer(Operands in) const;
  std::int64_t macs(Operands in, Operands out) const { return out[0].elements() * depth(in[0].shape); }
  std::int64_t depth(const Shape& lhs) const { return lhs[lhs.rank() - (transpose_lhs ? 2 : 1)]; }
};

using ProductPrimitives = PrimitiveList<Conv, ConvTranspose, MatMul>;

}  // namespace litho::ir
