#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "litho/export.h"
#include "litho/model.h"

namespace litho {

/// A boolean is 0 or 1, and a member of an enumeration is its name, such as "SAME" or "RELU6".
using OptionValue = std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;

/// By the names that the format gives them, such as "stride_w".
using OperatorOptions = std::map<std::string, OptionValue, std::less<>>;

/// A file operator apart from any file: what a support query asks about, and what an extension is shown.
struct Operator {
  std::string name;                               ///< As in `OperatorInfo`.
  std::vector<std::optional<TensorInfo>> inputs;  ///< An optional input that was left out is empty.
  std::vector<TensorInfo> outputs;
  OperatorOptions options;  ///< For a custom operator, what `custom_options` holds if it is a FlexBuffer map.
  bool is_custom = false;
  std::span<const std::byte> custom_options;
  std::vector<TensorInfo> intermediates;  ///< They carry the scales of the gates of a quantised LSTM.
};

/// One of a model's operators. Its spans last as long as the model. Throws `Error` on an index out of range.
LITHO_API Operator operator_at(const Model& model, int subgraph, int index);

}  // namespace litho
