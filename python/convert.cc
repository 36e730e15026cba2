#include "convert.h"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace litho {
namespace {

/// `OptionValue` with its strings as bytes.
using PythonOption = std::variant<std::int64_t, double, nb::bytes, std::vector<std::int64_t>, std::vector<double>>;

nb::object python_side(const char* name) { return nb::module_::import_("litho._operator").attr(name); }

std::span<const std::byte> to_span(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return std::as_bytes(std::span(bytes.c_str(), bytes.size()));
}

std::vector<TensorInfo> to_tensors(nb::handle tensors) {
  std::vector<TensorInfo> result;
  for (const nb::handle tensor : tensors) {
    result.push_back(to_tensor(tensor));
  }
  return result;
}

OptionValue to_option(nb::handle value) {
  return std::visit(
      []<typename T>(const T& held) -> OptionValue {
        if constexpr (std::is_same_v<T, nb::bytes>) {
          return to_string(held);
        } else {
          return held;
        }
      },
      nb::cast<PythonOption>(value));
}

}  // namespace

std::string to_name(nb::handle text) { return to_string(nb::cast<nb::bytes>(python_side("encode")(text))); }

DType to_dtype(nb::handle name) { return static_cast<DType>(nb::cast<int>(python_side("DTYPES").attr("index")(name))); }

Quantization to_quantization(nb::handle tensor) {
  return {nb::cast<std::vector<float>>(tensor.attr("_scales")),
          nb::cast<std::vector<std::int64_t>>(tensor.attr("_zero_points")), nb::cast<int>(tensor.attr("axis"))};
}

TensorInfo to_tensor(nb::handle tensor) {
  return {.name = to_name(tensor.attr("name")),
          .dtype = to_dtype(tensor.attr("dtype")),
          .shape = nb::cast<Dims>(tensor.attr("shape")),
          .shape_signature = nb::cast<Dims>(tensor.attr("shape_signature")),
          .quantization = to_quantization(tensor),
          .data = to_span(tensor.attr("_stored")),
          .is_constant = nb::cast<bool>(tensor.attr("is_constant")),
          .is_variable = nb::cast<bool>(tensor.attr("is_variable"))};
}

Operator to_operator(nb::handle op) {
  Operator result = {.name = to_name(op.attr("name")),
                     .outputs = to_tensors(op.attr("outputs")),
                     .is_custom = nb::cast<bool>(op.attr("is_custom")),
                     .custom_options = to_span(op.attr("custom_options")),
                     .intermediates = to_tensors(op.attr("intermediates"))};
  for (const nb::handle input : nb::object(op.attr("inputs"))) {
    result.inputs.push_back(input.is_none() ? std::nullopt : std::optional(to_tensor(input)));
  }
  for (const auto& [name, value] : nb::cast<nb::dict>(op.attr("options"))) {
    result.options.emplace(to_name(name), nb::isinstance<nb::str>(value) ? to_name(value) : to_option(value));
  }
  return result;
}

nb::object from_tensor(const TensorInfo& tensor) { return python_side("tensor_from_native")(TensorInfo(tensor)); }

nb::tuple operator_fields(const Operator& op) {
  nb::list inputs;
  for (const std::optional<TensorInfo>& input : op.inputs) {
    inputs.append(input ? nb::cast(TensorInfo(*input)) : nb::none());
  }
  nb::dict options;
  for (const auto& [name, value] : op.options) {
    options[to_bytes(name)] = std::visit(
        []<typename T>(const T& held) -> nb::object {
          if constexpr (std::is_same_v<T, std::string>) {
            return to_bytes(held);
          } else {
            return nb::cast(held);
          }
        },
        value);
  }
  return nb::make_tuple(to_bytes(op.name), inputs, std::vector(op.outputs), options, op.is_custom,
                        nb::bytes(op.custom_options.data(), op.custom_options.size()), std::vector(op.intermediates));
}

nb::object from_operator(const Operator& op) { return python_side("operator_from_native")(*operator_fields(op)); }

}  // namespace litho
