/// From quantised tensors to the real numbers that they stand for, whichever way their scales are laid out.
#pragma once

#include "base/function_ref.h"
#include "import/op_reader.h"

namespace litho::importer {

/// The float32 numbers that `stored`, the value of the input at `position`, stands for.
ValueId add_dequantize(const OpReader& op, int position, ValueId stored);

/// As `add_dequantize`, for the rows that `pick` gathers along the first axis. The rest are never dequantised.
ValueId add_dequantize_rows(const OpReader& op, int position, ValueId stored, FunctionRef<ValueId(ValueId)> pick);

/// The scales of a matrix of weights as a dynamic-range product takes them. None unless the weights are constant,
/// signed and symmetric, with one scale, one for each row, or one for each block of a multiple of 32.
ValueId dynamic_range_scales(const OpReader& op, int position);

}  // namespace litho::importer
