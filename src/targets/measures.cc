#include "targets/measures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <functional>
#include <numeric>

#include "base/dtype.h"
#include "targets/dilation.h"
#include "targets/stored_shapes.h"
#include "tflite/elements.h"
#include "tflite/storage.h"

namespace litho::targets {
namespace {

using Tensor = const TensorFacts&;
using Op = const OperatorFacts&;
using File = const ModelFacts&;

/// `values` is for axes, bounds and biases. A sparse constant can claim any size at no cost in the file.
constexpr double kMaxValues = 1 << 20;

template <typename T>
Value number(T value) {
  return static_cast<double>(value);
}

template <typename T>
Numbers numbers(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

double product(const Numbers& values) { return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies()); }

double elements(Tensor tensor) {
  const Dims& shape = tensor.info().shape;
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
}

bool is_dynamic(Tensor tensor) {
  return std::ranges::any_of(tensor.info().shape_signature, [](std::int64_t size) { return size < 0; });
}

Value values(Tensor tensor) {
  using Readable = NumberTypes::With<Half, BFloat16, Bool>;
  const TensorInfo& info = tensor.info();
  const DType dtype = tflite::unpacked(info.dtype);
  const double count = elements(tensor);
  if (count == 0) {
    return Numbers();
  }
  if (!info.is_constant || !Readable::contains(dtype) || !(count <= kMaxValues)) {
    return Unreadable();
  }
  SharedBytes stored;
  try {
    stored = tflite::read_elements(info, tensor.details());
  } catch (const Error&) {
    return Unreadable();  // A support query may leave the data out.
  }
  Numbers result(static_cast<std::size_t>(count));
  Readable::visit(dtype, [&]<typename T>() {
    const auto* first = reinterpret_cast<const T*>(stored.bytes.data());
    using Exact = std::conditional_t<std::is_arithmetic_v<T>, double, float>;
    std::transform(first, first + result.size(), result.begin(), [](T value) { return static_cast<Exact>(value); });
  });
  return result;
}

Value quantization(Tensor tensor) {
  const Quantization& stored = tensor.info().quantization;
  if (stored.scales.empty()) {
    return Absent();
  }
  return fmt::format("scale {} with zero point {}", fmt::join(stored.scales, ", "),
                     fmt::join(stored.zero_points, ", "));
}

template <typename T>
Value for_each_channel(const std::vector<T>& values) {
  return values.empty() ? Absent() : number_or_list(numbers(values));
}

bool is_per_channel(Tensor tensor) { return tensor.info().quantization.scales.size() > 1; }

Value producer(Tensor tensor) {
  const int index = tensor.uses().producer;
  return index < 0 ? std::string() : tensor.graph().operators[index].name;
}

Value groups(Op op) {
  const TensorInfo* input = op.input(0);
  const TensorInfo* filter = op.input(1);
  if (op.info().name != "CONV_2D" || input == nullptr || filter == nullptr) {
    return Absent();
  }
  if (input->shape.size() != 4 || filter->shape.size() != 4 || filter->shape[3] == 0) {
    return Absent();
  }
  return static_cast<double>(input->shape[3]) / static_cast<double>(filter->shape[3]);
}

template <double (*kApply)(double)>
Value for_each(const Numbers& values) {
  Numbers result(values.size());
  std::ranges::transform(values, result.begin(), kApply);
  return number_or_list(std::move(result));
}

Value sorted(const Numbers& values) {
  Numbers result = values;
  std::ranges::sort(result, [](double a, double b) { return std::is_lt(std::weak_order(a, b)); });  // NaN too.
  return result;
}

using enum Kind;

// clang-format off
constexpr auto kTensorMeasures = std::to_array<Measure<TensorFacts>>({
    {"present", Flag, "present", [](Tensor t) { return number(t.index >= 0); }},
    {"type", Type, "type", [](Tensor t) -> Value { return std::string(dtype_name(t.info().dtype)); }},
    {"rank", Number, "rank", [](Tensor t) { return number(t.info().shape.size()); }},
    {"shape", Number, "shape", [](Tensor t) -> Value { return numbers(t.info().shape); }},
    {"elements", Number, "number of elements", [](Tensor t) -> Value { return elements(t); }},
    {"shape_signature", Number, "shape signature", [](Tensor t) -> Value { return numbers(t.info().shape_signature); }},
    {"computed_shape", Number, "computed shape", computed_shape},
    {"dynamic", Flag, "of dynamic shape", [](Tensor t) { return number(is_dynamic(t)); }},
    {"constant", Flag, "a constant", [](Tensor t) { return number(t.info().is_constant); }},
    {"foldable", Flag, "computed from constants alone", [](Tensor t) { return number(t.uses().is_foldable); }},
    {"values", Number, "value", values},
    {"variable", Flag, "a variable", [](Tensor t) { return number(t.info().is_variable); }},
    {"sparse", Flag, "sparse", [](Tensor t) { return number(t.details().sparsity.has_value()); }},
    {"stored_apart", Flag, "stored outside the FlatBuffer",
     [](Tensor t) { return number(tflite::is_stored_apart(t.model->file, t.subgraph, t.index)); }},
    {"quantized", Flag, "quantised", [](Tensor t) { return number(!t.info().quantization.scales.empty()); }},
    {"per_channel", Flag, "quantised per channel", [](Tensor t) { return number(is_per_channel(t)); }},
    {"per_block", Flag, "quantised per block", [](Tensor t) { return number(t.details().blocks.has_value()); }},
    {"scale", Number, "scale", [](Tensor t) { return for_each_channel(t.info().quantization.scales); }},
    {"zero_point", Number, "zero point", [](Tensor t) { return for_each_channel(t.info().quantization.zero_points); }},
    {"quantized_axis", Number, "quantised axis",
     [](Tensor t) { return is_per_channel(t) ? number(t.info().quantization.axis) : Absent(); }},
    {"quantization", Text, "quantisation", quantization},
    {"producer", Operator, "producer", producer},
    {"readers", Number, "number of readers", [](Tensor t) { return number(t.uses().readers); }},
    {"needed", Flag, "needed for more than a size", [](Tensor t) { return number(t.uses().is_needed); }},
    {"graph_input", Flag, "an input of the graph", [](Tensor t) { return number(t.uses().is_graph_input); }},
    {"graph_output", Flag, "an output of the graph", [](Tensor t) { return number(t.uses().is_graph_output); }},
});

constexpr auto kOperatorMeasures = std::to_array<Measure<OperatorFacts>>({
    {"name", Operator, "name", [](Op op) -> Value { return op.info().name; }},
    {"version", Number, "version", [](Op op) { return number(op.info().version); }},
    {"custom", Flag, "custom", [](Op op) { return number(op.info().is_custom); }},
    {"custom_option_bytes", Number, "size of the custom options",
     [](Op op) { return number(op.details().custom_options.size()); }},
    {"fits_subgraphs", Flag, "in step with the sizes in its subgraphs", fits_subgraphs},
    {"input_count", Number, "number of inputs", [](Op op) { return number(op.info().inputs.size()); }},
    {"output_count", Number, "number of outputs", [](Op op) { return number(op.info().outputs.size()); }},
    {"groups", Number, "number of groups", groups},
    {"dilates", Flag, "one of a pair that dilates a convolution", [](Op op) { return number(dilates(op)); }},
    {"subgraph", Number, "subgraph", [](Op op) { return number(op.subgraph()); }},
});

constexpr auto kModelMeasures = std::to_array<Measure<ModelFacts>>({
    {"subgraph_count", Number, "number of subgraphs", [](File model) { return number(model.file.subgraphs.size()); }},
    {"operator_count", Number, "number of operators", [](File model) { return number(model.operator_count); }},
    {"bytes", Number, "size in bytes", [](File model) { return number(model.file.file.bytes.size()); }},
});

constexpr auto kFunctions = std::to_array<Function>({
    {"min", "least", [](const Numbers& all) { return all.empty() ? Absent() : number(std::ranges::min(all)); }},
    {"max", "greatest", [](const Numbers& all) { return all.empty() ? Absent() : number(std::ranges::max(all)); }},
    {"sum", "sum", [](const Numbers& all) { return number(std::accumulate(all.begin(), all.end(), 0.0)); }},
    {"product", "product", [](const Numbers& all) { return number(product(all)); }},
    {"count", "length", [](const Numbers& all) { return number(all.size()); }},
    {"sorted", "rising order", sorted},
    {"abs", "magnitude", for_each<[](double value) { return std::abs(value); }>},
    {"floor", "floor", for_each<[](double value) { return std::floor(value); }>},
    {"ceil", "ceiling", for_each<[](double value) { return std::ceil(value); }>},
});
// clang-format on

}  // namespace

std::span<const Measure<TensorFacts>> tensor_measures() { return kTensorMeasures; }
std::span<const Measure<OperatorFacts>> operator_measures() { return kOperatorMeasures; }
std::span<const Measure<ModelFacts>> model_measures() { return kModelMeasures; }
std::span<const Function> functions() { return kFunctions; }

Value number_or_list(Numbers numbers) { return numbers.size() == 1 ? Value(numbers[0]) : Value(std::move(numbers)); }

}  // namespace litho::targets
