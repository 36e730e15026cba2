/// StableHLO's operators, but for its gather and scatter, and for those that are control flow.

#include "import/stablehlo.h"

namespace litho::importer {
namespace {

using ir::Binary;
using ir::Compare;
using ir::Unary;

/// An option that has `count` numbers, each small enough to compute on.
std::vector<std::int64_t> read_list(const OpReader& op, std::string_view name, int count,
                                    std::optional<std::int64_t> if_absent = std::nullopt) {
  std::vector<std::int64_t> values = op.options().integers(name);
  if (values.empty() && if_absent) {
    values.assign(count, *if_absent);
  }
  require(std::ssize(values) == count, "its {} has {} numbers, and needs {}", name, values.size(), count);
  for (const std::int64_t value : values) {
    require(value >= -kMaxDimension && value <= kMaxDimension, "its {} has {}, which is past the limit of {}", name,
            value, kMaxDimension);
  }
  return values;
}

template <Unary::Function kFunction>
void stablehlo_unary(OpReader& op, Builder& b) {
  set_real_output(op, b, b.add(Unary{kFunction}, {op.real_input(0)}));
}

template <Binary::Function kFunction>
void stablehlo_binary(OpReader& op, Builder& b) {
  const ValueId x = op.real_input(0);
  set_real_output(op, b, b.add(binary_on(b[x].dtype, kFunction), {x, op.real_input(1)}));
}

void clamp(OpReader& op, Builder& b) {
  const ValueId raised = b.add(Binary{Binary::Max}, {op.real_input(0), op.real_input(1)});
  set_real_output(op, b, b.add(Binary{Binary::Min}, {op.real_input(2), raised}));
}

void compare(OpReader& op, Builder& b) {
  constexpr std::array kRelations = {Compare::Equal,   Compare::NotEqual,  Compare::GreaterEqual,
                                     Compare::Greater, Compare::LessEqual, Compare::Less};
  constexpr std::int64_t kTotalOrder = 2;
  const std::int64_t direction = op.options().integer("comparison_direction");
  require(direction < std::ssize(kRelations), "its direction is number {}, which is no comparison", direction);
  if (op.options().integer("compare_type") == kTotalOrder) {
    refuse("it does not compare floats by their total order");
  }
  op.set_output(b.add(Compare{kRelations[direction]}, {op.real_input(0), op.real_input(1)}));
}

void concatenate(OpReader& op, Builder& b) {
  std::vector<ValueId> parts(op.input_count());
  for (int position = 0; position < op.input_count(); ++position) {
    parts[position] = op.real_input(position);
  }
  set_real_output(op, b, b.add(ir::Concat{op.options().integer("dimension")}, parts));
}

void convert(OpReader& op, Builder& b) {
  const TensorInfo& output = op.output_info();
  const bool quantized = IntegerTypes::contains(output.dtype) && !output.quantization.scales.empty();
  set_real_output(op, b, b.add(ir::Convert{quantized ? DType::Float32 : output.dtype}, {op.real_input(0)}));
}

void stablehlo_select(OpReader& op, Builder& b) {
  set_real_output(op, b, b.add(ir::Select{}, {op.input(0), op.real_input(1), op.real_input(2)}));
}

/// The file has the new shape nowhere but on the output.
void stablehlo_reshape(OpReader& op, Builder& b) {
  op.set_output(b.add(ir::Reshape{}, {op.input(0), b.integers(Shape(op.output_info().shape_signature))}));
}

void slice(OpReader& op, Builder& b) {
  const ValueId x = op.input(0);
  const auto list = [&](std::string_view name) { return b.integers(PerAxis(read_list(op, name, b[x].rank()))); };
  op.set_output(b.add(ir::StridedSlice{}, {x, list("start_indices"), list("limit_indices"), list("strides")}));
}

void transpose(OpReader& op, Builder& b) {
  op.set_output(b.add(ir::Transpose{}, {op.input(0), b.integers(PerAxis(op.options().integers("permutation")))}));
}

/// Moves neighbours apart, and then adds to the ends of each axis or, by a negative amount, cuts from them.
ValueId add_padding(Builder& b, ValueId x, ValueId value, const PerAxis& dilations,
                    std::span<const std::int64_t> ends) {
  const auto amounts = [&](int sign) {
    std::vector<std::int64_t> some;
    for (const std::int64_t amount : ends) {
      some.push_back(std::max<std::int64_t>(sign * amount, 0));
    }
    return b.constant<std::int64_t>({dilations.rank(), 2}, some);
  };
  if (dilations != PerAxis::filled(dilations.rank(), 1)) {
    x = b.add(ir::Dilate{}, {x, b.integers(dilations), value});
  }
  return b.add(ir::Crop{}, {b.add(ir::Pad{}, {x, amounts(1), value}), amounts(-1)});
}

void stablehlo_pad(OpReader& op, Builder& b) {
  const int rank = b[op.input(0)].rank();
  const std::vector<std::int64_t> low = read_list(op, "edge_padding_low", rank);
  const std::vector<std::int64_t> high = read_list(op, "edge_padding_high", rank);
  const std::vector<std::int64_t> interior = read_list(op, "interior_padding", rank);
  PerAxis dilations;
  std::vector<std::int64_t> ends;
  for (int axis = 0; axis < rank; ++axis) {
    require(interior[axis] >= 0, "its interior_padding has {}, and must not be negative", interior[axis]);
    dilations.push_back(interior[axis] + 1);
    ends.insert(ends.end(), {low[axis], high[axis]});
  }
  op.set_output(add_padding(b, op.input(0), op.input(1), dilations, ends));
}

void stablehlo_reduce_window(OpReader& op, Builder& b) {
  const std::optional<Binary::Function> function = read_combiner(op, "body_subgraph_index");
  if (!function) {
    refuse("it does not take a subgraph without operators");
  }
  const ValueId x = op.real_input(0);
  const ValueId initial = op.real_input(1);
  const int rank = b[x].rank();
  const auto factors = [&](std::string_view name) { return PerAxis(read_list(op, name, rank, 1)); };
  const ValueId padded = add_padding(b, x, initial, factors("base_dilations"), read_list(op, "padding", 2 * rank, 0));
  const ValueId sizes = b.integers(PerAxis(read_list(op, "window_dimensions", rank)));
  const ValueId strides = b.integers(factors("window_strides"));
  const ValueId dilations = b.integers(factors("window_dilations"));
  const ir::ReduceWindow reduce = {binary_on(b[x].dtype, *function)};
  set_real_output(op, b, b.add(reduce, {padded, initial, sizes, strides, dilations}));
}

void reduce_window(OpReader& op, Builder& b) {
  constexpr std::array kFunctions = {Binary::Add, Binary::Mul, Binary::Min, Binary::Max, Binary::And, Binary::Or};
  const std::int64_t number = op.options().integer("reduce_function");
  require(number >= 1 && number <= std::ssize(kFunctions), "its function is number {}, which is no reduction", number);
  const Binary::Function function = kFunctions[number - 1];
  const ValueId x = op.real_input(0);
  // ALL and ANY ask whether numbers are zero, and do not work on their bits.
  const DType working = function == Binary::And || function == Binary::Or ? DType::Bool : b[x].dtype;
  const auto as = [&](DType dtype, ValueId value) { return b.add(ir::Convert{dtype}, {value}); };
  const ValueId result = b.add(ir::ReduceWindow{binary_on(working, function)},
                               {as(working, x), as(working, op.real_input(1)), op.input(2), op.input(3), op.input(4)});
  set_real_output(op, b, as(b[x].dtype, result));
}

}  // namespace

Family stablehlo_operators() {
  Family rows = {
      {"REDUCE_WINDOW", reduce_window},
      {"STABLEHLO_ABS", stablehlo_unary<Unary::Abs>},
      {"STABLEHLO_ADD", stablehlo_binary<Binary::Add>},
      {"STABLEHLO_AND", stablehlo_binary<Binary::And>},
      {"STABLEHLO_CLAMP", clamp},
      {"STABLEHLO_COMPARE", compare},
      {"STABLEHLO_CONCATENATE", concatenate},
      {"STABLEHLO_CONVERT", convert},
      {"STABLEHLO_COSINE", stablehlo_unary<Unary::Cos>},
      {"STABLEHLO_DIVIDE", stablehlo_binary<Binary::Div>},
      {"STABLEHLO_EXPONENTIAL", stablehlo_unary<Unary::Exp>},
      {"STABLEHLO_FLOOR", stablehlo_unary<Unary::Floor>},
      {"STABLEHLO_LOG", stablehlo_unary<Unary::Log>},
      {"STABLEHLO_LOGISTIC", stablehlo_unary<Unary::Logistic>},
      {"STABLEHLO_MAXIMUM", stablehlo_binary<Binary::Max>},
      {"STABLEHLO_MINIMUM", stablehlo_binary<Binary::Min>},
      {"STABLEHLO_MULTIPLY", stablehlo_binary<Binary::Mul>},
      {"STABLEHLO_NEGATE", stablehlo_unary<Unary::Neg>},
      {"STABLEHLO_OR", stablehlo_binary<Binary::Or>},
      {"STABLEHLO_PAD", stablehlo_pad},
      {"STABLEHLO_POWER", stablehlo_binary<Binary::Pow>},
      {"STABLEHLO_REDUCE_WINDOW", stablehlo_reduce_window},
      {"STABLEHLO_REMAINDER", stablehlo_binary<Binary::Remainder>},
      {"STABLEHLO_RESHAPE", stablehlo_reshape},
      {"STABLEHLO_RSQRT", stablehlo_unary<Unary::Rsqrt>},
      {"STABLEHLO_SELECT", stablehlo_select},
      {"STABLEHLO_SHIFT_LEFT", stablehlo_binary<Binary::ShiftLeft>},
      {"STABLEHLO_SLICE", slice},
      {"STABLEHLO_SUBTRACT", stablehlo_binary<Binary::Sub>},
      {"STABLEHLO_TANH", stablehlo_unary<Unary::Tanh>},
      {"STABLEHLO_TRANSPOSE", transpose},
  };
  std::ranges::copy(stablehlo_indexing_operators(), std::back_inserter(rows));
  return rows;
}

}  // namespace litho::importer
