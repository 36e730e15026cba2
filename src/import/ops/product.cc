/// Convolutions and matrix products.

#include "import/product.h"

#include "import/table.h"
#include "import/window.h"

namespace litho::importer {
namespace {

constexpr Product::Positions kTransposed = {.input = 2, .weights = 1, .bias = 3};

void conv_2d(OpReader& op, Builder& b) {
  const Product p = convolution_product(op, b);
  op.set_output(p.activate(b.add(ir::Conv{read_window(op.options(), "hw"), p.integer}, {p.input, p.weights, p.bias})));
}

void depthwise_conv_2d(OpReader& op, Builder& b) {
  const Product p = convolution_product(op, b);
  const Shape& stored = b[p.weights].shape;
  require(stored.rank() == 4 && compatible(stored[0], 1),
          "the filter has shape {}, and must be [1,height,width,channels]", stored);
  const ValueId weights = b.add(ir::Transpose{}, {p.weights, b.integers({3, 1, 2, 0})});
  op.set_output(p.activate(b.add(ir::Conv{read_window(op.options(), "hw"), p.integer}, {p.input, weights, p.bias})));
}

void transpose_conv(OpReader& op, Builder& b) {
  const Product p(op, b, kTransposed,
                  {.float_scale_product = op.input_info(kTransposed.input).dtype == DType::UInt8,
                   .always_wide = op.rounding() == Rounding::Micro});
  const ir::ConvTranspose conv = {read_window(op.options(), "hw"), p.integer};
  op.set_output(p.activate(b.add(conv, {p.input, p.weights, p.bias, op.input(0)})));
}

/// Its filter is [depth, height, width, inputs, outputs].
void conv_3d(OpReader& op, Builder& b) {
  const Product p = convolution_product(op, b);
  ir::expect_rank(b[p.weights], 5, "filter");
  const ValueId weights = b.add(ir::Transpose{}, {p.weights, b.integers({4, 0, 1, 2, 3})});
  op.set_output(p.activate(b.add(ir::Conv{read_window(op.options(), "dhw"), p.integer}, {p.input, weights, p.bias})));
}

/// Its filter is [depth, height, width, outputs, inputs].
void conv_3d_transpose(OpReader& op, Builder& b) {
  const Product p = convolution_product(op, b, kTransposed);
  ir::expect_rank(b[p.weights], 5, "filter");
  const ValueId weights = b.add(ir::Transpose{}, {p.weights, b.integers({3, 0, 1, 2, 4})});
  const ir::ConvTranspose conv = {read_window(op.options(), "dhw"), p.integer};
  op.set_output(p.activate(b.add(conv, {p.input, weights, p.bias, op.input(0)})));
}

/// Shuffled weights are stored in tiles of 4 by 16, with their top bits flipped.
ValueId unshuffle(Builder& b, ValueId weights) {
  const Shape& shape = b[weights].shape;
  TypeSet<std::uint8_t>::expect(b[weights].dtype, "shuffled weights");
  require(is_known(shape) && shape[0] % 4 == 0 && shape[1] % 16 == 0,
          "shuffled weights of shape {} are no whole number of 4 by 16 tiles", shape);
  const ValueId tiles = b.add(ir::Reshape{}, {weights, b.integers({shape[0] / 4, shape[1] / 16, 4, 16})});
  const ValueId in_order = b.add(ir::Transpose{}, {tiles, b.integers({0, 2, 1, 3})});
  return b.add(ir::Binary{ir::Binary::Xor},
               {b.add(ir::Reshape{}, {in_order, b.integers(shape)}), b.scalar<std::uint8_t>(0x80)});
}

Product::Standard fully_connected_standard(const OpReader& op, bool shuffled) {
  const TensorInfo& weights = op.input_info(1);
  if (shuffled || weights.dtype == DType::Int16) {
    return {.float_scale_product = weights.quantization.scales.size() == 1, .always_wide = true};
  }
  return {.scales_in_double = op.rounding() != Rounding::Micro || weights.dtype == DType::UInt8,
          .keeps_integer_weights = true};
}

void fully_connected(OpReader& op, Builder& b) {
  const std::int64_t format = op.options().integer("weights_format");
  require(format == 0 || format == 1, "its weights have format number {}, which is neither plain nor shuffled", format);
  const bool shuffled = format == 1;
  Product p(op, b, {}, fully_connected_standard(op, shuffled));
  if (!b[p.weights].rank_is_guess) {
    ir::expect_rank(b[p.weights], 2, "matrix of weights");
  }
  if (shuffled) {
    p.weights = unshuffle(b, p.weights);
    op.set_output(1, p.input);  // LiteRT's scratch memory, which nothing reads.
  }
  const bool keep_rank = op.options().flag("keep_num_dims");
  const bool is_vector = b[p.input].rank() < 2 && !b[p.input].rank_is_guess;

  ValueId rows = p.input;
  if (!keep_rank || is_vector) {
    const ValueId depth =
        b.add(ir::Slice{}, {b.add(ir::ShapeOf{DType::Int64}, {p.weights}), b.integers({1}), b.integers({1})});
    rows = b.add(ir::Reshape{2}, {rows, b.add(ir::Concat{}, {b.integers({-1}), depth})});
  }
  std::vector<ValueId> operands = {rows, p.weights, p.bias};
  if (p.scales != ValueId::None) {
    operands.push_back(p.scales);
  } else if (!p.integer && op.has_scales(1)) {
    operands[0] = b.add(ir::RoundRows{}, {rows});
  }
  const ValueId result = p.activate(b.add(ir::MatMul{false, true, p.integer}, std::move(operands)));
  op.set_output(keep_rank && is_vector ? b.add(ir::Squeeze{{0}}, {result}) : result);
}

/// An int32 result is the sum of the products of stored numbers, whatever their scales and zero points.
void batch_matmul(OpReader& op, Builder& b) {
  ir::MatMul matmul = {op.options().flag("adj_x"), op.options().flag("adj_y")};
  if (op.output_info().dtype == DType::Int32) {
    matmul.integer = {.scaling = ir::IntegerProduct::Double,
                      .scales = {1},
                      .multipliers = {Multiplier::from_real(1)},
                      .output = DType::Int32,
                      .range = range_of(DType::Int32)};
    op.set_output(b.add(matmul, {op.input(0), op.input(1), ValueId::None}));
    return;
  }
  const Product p(op, b, {}, {.float_scale_product = op.rounding() != Rounding::Micro});
  const int columns = b[p.weights].rank() - (matmul.transpose_rhs ? 2 : 1);
  if (p.integer && p.integer->scales.size() > 1 && op.input_quantization(1).axis != columns) {
    refuse("it takes a scale for each column of its right operand, not along axis {}", op.input_quantization(1).axis);
  }
  matmul.integer = p.integer;
  op.set_output(b.add(matmul, {p.input, p.weights, ValueId::None}));
}

}  // namespace

Family product_operators() {
  return {
      {"BATCH_MATMUL", batch_matmul},
      {"CONV_2D", conv_2d},
      {"CONV_3D", conv_3d},
      {"CONV_3D_TRANSPOSE", conv_3d_transpose},
      {"DEPTHWISE_CONV_2D", depthwise_conv_2d},
      {"FULLY_CONNECTED", fully_connected},
      {"TRANSPOSE_CONV", transpose_conv},
  };
}

}  // namespace litho::importer
