/// Small uses of each operator, to fill a backend's support table by asking it.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "litho/operator.h"

namespace litho {

/// The 8-bit ones and int16 stand for quantised tensors.
inline constexpr std::array kTypicalTypes = {DType::Float32, DType::Float16, DType::Int8,  DType::UInt8,
                                             DType::Int16,   DType::Int32,   DType::Int64, DType::Bool};

/// Guesses, of which only the importer knows which are valid. They say nothing of what is supported.
std::vector<Operator> typical_uses(std::string_view name, bool is_custom, DType dtype);

}  // namespace litho
