#include "import/product.h"

#include "import/quantized.h"
#include "import/scaling.h"

namespace litho::importer {

using ir::IntegerProduct;

Product::Product(OpReader& op, Builder& b, Positions at, Standard standard) : op_(op), b_(b) {
  const bool quantized = op.is_quantized(at.input);
  const auto operand = [&](int position) { return quantized ? op.input(position) : op.real_input(position); };
  input = operand(at.input);
  if (!quantized && standard.keeps_integer_weights) {
    scales = dynamic_range_scales(op, at.weights);
  }
  weights = scales != ValueId::None ? op.input(at.weights) : operand(at.weights);
  bias = op.has_input(at.bias) ? operand(at.bias) : ValueId::None;
  if (quantized) {
    integer = recipe(at, standard);
  }
}

ValueId Product::activate(ValueId result) const { return integer ? result : add_fused_activation(op_, b_, result); }

IntegerProduct Product::recipe(Positions at, Standard standard) const {
  const Affine in = op_.input_affine(at.input);
  const Affine out = op_.output_affine();
  const Quantization& filter = op_.input_quantization(at.weights);
  if (std::ranges::count(filter.zero_points, filter.zero_points[0]) != std::ssize(filter.zero_points)) {
    refuse("it takes one zero point for all its weights, not one for each channel");
  }
  // LiteRT heeds the option alone, and TFLite Micro the bias if there is one.
  const bool asks_for_32_bits = op_.rounding() == Rounding::Micro && bias != ValueId::None
                                    ? b_[bias].dtype == DType::Int32
                                    : op_.options().integer("quantized_bias_type") == static_cast<int>(DType::Int32);
  const bool wide = in.dtype == DType::Int16 && (standard.always_wide || !asks_for_32_bits);
  IntegerProduct result = {
      .input_zero_point = in.zero_point,
      .weight_zero_point = static_cast<std::int32_t>(filter.zero_points[0]),
      .wide_sums = wide,
      .scaling = standard.scales_in_double ? IntegerProduct::Double
                 : wide                    ? IntegerProduct::Wide
                                           : IntegerProduct::Twice,
      .output = out.dtype,
      .zero_point = out.zero_point,
      .range = stored_range(fused_activation(op_), out),
  };
  for (const float scale : filter.scales) {
    result.scales.push_back((standard.float_scale_product ? in.scale * scale : double{in.scale} * scale) / out.scale);
    result.multipliers.push_back(Multiplier::from_real(result.scales.back()));
  }
  return result;
}

Product convolution_product(OpReader& op, Builder& b, Product::Positions at) {
  return {op, b, at, {.float_scale_product = op.input_info(at.input).dtype == DType::UInt8}};
}

}  // namespace litho::importer
