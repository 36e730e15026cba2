#include "import/scaling.h"

#include "import/compose.h"

namespace litho::importer {
namespace {

template <typename T>
std::vector<T> read_numbers(Scope& scope, int tensor, std::int64_t count, std::string_view what) {
  Builder& b = scope.builder();
  const ir::Value& numbers = b[b.add(ir::Convert{kDTypeOf<T>}, {scope.read(tensor)})];
  if (!numbers.has_data()) {
    refuse("the {} of its blocks are not constant", what);
  }
  require(numbers.elements() == count, "its weights have {} blocks, but {} {}", count, numbers.elements(), what);
  return {numbers.read<T>(), numbers.read<T>() + count};
}

/// The quantisation of a tensor of that type once it is laid out with one block in each row.
Quantization read_blocks(Scope& scope, const tflite::Blocks& blocks, const ir::TensorType& type) {
  if (!type.is_static()) {
    refuse("it takes scales in blocks only for weights of a fixed shape");
  }
  require(type.rank() > 0 && blocks.size > 0 && type.shape.back() % blocks.size == 0,
          "its weights have shape {}, whose rows do not divide into blocks of {}", type.shape, blocks.size);
  const std::int64_t count = type.elements() / blocks.size;
  return {read_numbers<float>(scope, blocks.scales, count, "scales"),
          blocks.zero_points < 0 ? std::vector<std::int64_t>(count)
                                 : read_numbers<std::int64_t>(scope, blocks.zero_points, count, "zero points")};
}

}  // namespace

ValueId add_dequantize(const OpReader& op, int position, ValueId stored) {
  Builder& b = op.scope().builder();
  const std::optional<tflite::Blocks>& blocks = op.input_details(position).blocks;
  if (!blocks) {
    return b.add(ir::Dequantize{op.input_quantization(position)}, {stored});
  }
  const Quantization quantization = read_blocks(op.scope(), *blocks, b[stored]);
  const ValueId rows = reshaped(b, stored, {std::ssize(quantization.scales), blocks->size});
  return reshaped(b, b.add(ir::Dequantize{quantization}, {rows}), b[stored].shape);
}

ValueId add_dequantize_rows(const OpReader& op, int position, ValueId stored, FunctionRef<ValueId(ValueId)> pick) {
  Builder& b = op.scope().builder();
  const ir::Value& table = b[stored];
  const std::optional<tflite::Blocks>& blocks = op.input_details(position).blocks;
  const Quantization quantization = blocks ? read_blocks(op.scope(), *blocks, table) : op.input_quantization(position);
  const std::int64_t count = std::ssize(quantization.scales);
  if (count == 1) {
    return b.add(ir::Dequantize{quantization}, {pick(stored)});
  }
  if (!table.is_static() || table.elements() == 0 || table.rank() == 0 ||
      (!blocks && (quantization.axis != 0 || count != table.shape[0]))) {
    return pick(add_dequantize(op, position, stored));
  }

  // The scales are a second table with the same rows. Each of them stands for a run of elements.
  const auto pick_column = [&](const auto& numbers) {
    const ValueId rows = b.constant({table.shape[0], count / table.shape[0]}, std::span(numbers));
    return reshaped(b, b.add(ir::Convert{DType::Float32}, {pick(rows)}), {-1, 1});
  };
  const ValueId picked = pick(stored);
  ValueId runs = reshaped(b, b.add(ir::Convert{DType::Float32}, {picked}), {-1, table.elements() / count});
  if (std::ranges::count(quantization.zero_points, 0) != count) {
    runs = b.add(ir::Binary{ir::Binary::Sub}, {runs, pick_column(quantization.zero_points)});
  }
  runs = b.add(ir::Binary{ir::Binary::Mul}, {runs, pick_column(quantization.scales)});
  return b.add(ir::Reshape{}, {runs, b.add(ir::ShapeOf{DType::Int64}, {picked})});
}

ValueId dynamic_range_scales(const OpReader& op, int position) {
  constexpr std::int64_t kBlockStep = 32;
  Builder& b = op.scope().builder();
  const ir::Value& weights = b[op.input(position)];
  if (!op.has_scales(position) || weights.dtype != DType::Int8 || !weights.has_data() || weights.rank() != 2 ||
      weights.elements() == 0) {
    return ValueId::None;
  }
  const std::int64_t rows = weights.shape[0];
  const std::optional<tflite::Blocks>& blocks = op.input_details(position).blocks;
  Quantization quantization = blocks ? read_blocks(op.scope(), *blocks, weights) : op.input_quantization(position);
  std::vector<float>& scales = quantization.scales;
  const bool fits = blocks ? blocks->size % kBlockStep == 0
                           : scales.size() == 1 || (quantization.axis == 0 && std::ssize(scales) == rows);
  if (!fits || std::ranges::any_of(quantization.zero_points, [](std::int64_t zero) { return zero != 0; })) {
    return ValueId::None;
  }
  if (scales.size() == 1) {
    scales = std::vector(rows, scales[0]);
  }
  return b.constant({rows, std::ssize(scales) / rows}, std::span<const float>(scales));
}

}  // namespace litho::importer
