#include "targets/likeness.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <unordered_map>

#include "targets/stored_shapes.h"

namespace litho::targets {
namespace {

/// The measures that read nothing but what `append_operator` records. One that is not here is only slower.
constexpr auto kRecorded = std::to_array<std::string_view>(
    {"present",         "type",           "rank",         "shape",     "elements",
     "shape_signature", "dynamic",        "constant",     "foldable",  "variable",
     "sparse",          "quantized",      "per_channel",  "per_block", "scale",
     "zero_point",      "quantized_axis", "quantization", "name",      "version",
     "input_count",     "output_count",   "groups",       "custom",    "custom_option_bytes"});

template <typename T>
void append(std::string& bytes, const T& value) {
  if constexpr (std::ranges::contiguous_range<T>) {
    append(bytes, value.size());
    bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
  } else {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

void append_tensor(std::string& bytes, const TensorFacts& tensor) {
  const TensorInfo& info = tensor.info();
  append(bytes, info.dtype);
  append(bytes, std::array{info.is_constant, info.is_variable, tensor.uses().is_foldable,
                           tensor.details().sparsity.has_value(), tensor.details().blocks.has_value()});
  append(bytes, info.shape);
  append(bytes, info.shape_signature);
  append(bytes, info.quantization.scales);
  if (!info.quantization.scales.empty()) {
    append(bytes, info.quantization.zero_points);
    append(bytes, info.quantization.axis);
  }
}

/// The constants that the shapes of the results can depend on. Floats count only where all operands are constants.
void append_parameters(std::string& bytes, const OperatorFacts& op) {
  const auto inputs = std::views::iota(std::size_t{0}, op.info().inputs.size()) |
                      std::views::transform([&](std::size_t position) { return op.input(position); });
  const bool is_folded =
      std::ranges::all_of(inputs, [](const TensorInfo* input) { return input == nullptr || input->is_constant; });
  for (const TensorInfo* input : inputs) {
    if (input != nullptr && input->data.size() <= kMaxParameterBytes && (is_folded || input->dtype != DType::Float32)) {
      append(bytes, input->data);
    }
  }
}

void append_operator(std::string& bytes, const OperatorFacts& op) {
  const OperatorInfo& info = op.info();
  append(bytes, info.name);
  append(bytes, info.is_custom);
  append(bytes, info.version);
  for (const std::vector<int>* operands : {&info.inputs, &info.outputs, &op.details().intermediates}) {
    append(bytes, operands->size());
    for (const int tensor : *operands) {
      append(bytes, tensor >= 0);
      if (tensor >= 0) {
        append_tensor(bytes, {&op.model(), op.subgraph(), tensor});
      }
    }
  }
  append_parameters(bytes, op);
  append(bytes, op.details().custom_options);
  for (const auto& [name, value] : op.details().options.entries()) {
    append(bytes, name);
    append(bytes, value.index());
    std::visit([&](const auto& held) { append(bytes, held); }, value);
  }
}

}  // namespace

std::vector<std::vector<int>> find_likenesses(const ModelFacts& model) {
  std::vector<std::vector<int>> likenesses(model.file.subgraphs.size());
  std::unordered_map<std::string, int> numbers;
  std::string bytes;
  for (int subgraph = 0; subgraph < std::ssize(likenesses); ++subgraph) {
    for (int index = 0; index < std::ssize(model.file.subgraphs[subgraph].operators); ++index) {
      bytes.clear();
      append_operator(bytes, {model, subgraph, index});
      likenesses[subgraph].push_back(numbers.try_emplace(bytes, static_cast<int>(numbers.size())).first->second);
    }
  }
  return likenesses;
}

bool follows_from_likeness(const Expression& expression) {
  const auto is_recorded = [&](const auto& table) {
    return std::ranges::count(kRecorded, table[expression.row].name) != 0;
  };
  switch (expression.form) {
    case Expression::Form::TensorMeasure:
      return is_recorded(tensor_measures()) || (tensor_measures()[expression.row].name == "computed_shape" &&
                                                expression.subject.list == TensorList::Outputs);
    case Expression::Form::OperatorMeasure: return is_recorded(operator_measures());
    default: return std::ranges::all_of(expression.operands, follows_from_likeness);
  }
}

}  // namespace litho::targets
