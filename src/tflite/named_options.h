/// Between options as a file has them and as people write them.
#pragma once

#include "litho/operator.h"
#include "tflite/option_tables.h"
#include "tflite/options.h"

namespace litho::tflite {

/// The value of an option that only repeats what the operator's tensors say, such as "values_count".
std::optional<std::int64_t> implied_option(std::string_view name, const Operator& op);

/// Every option of an operator, as its parser would read it. A member of an enumeration is its name, unless the file
/// has a number that is no member's.
OperatorOptions named_options(const OperatorInfo& op, const Options& options);

/// One of them. Nothing if the operator has no such option.
std::optional<OptionValue> named_option(const OperatorInfo& op, const Options& options, std::string_view name);

/// The other way. One that is left out follows from the operator's tensors if it can, or else has its usual value.
/// Throws `Error` for an unknown operator, option or member, and for a value that the file cannot hold.
Options numbered_options(const Operator& op);

}  // namespace litho::tflite
