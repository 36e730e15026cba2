/// Kernels that move elements.
#pragma once

#include <optional>

#include "backends/cpu/microkernels.h"
#include "plan/backend.h"

namespace litho::cpu {

/// Copies elements of `element_size` bytes into rows that lie `stride` apart.
void copy_rectangle(const Rectangle& from, std::byte* to, Size stride, Size rows, Size columns, Size element_size);

/// For any `ir::View`, `ir::Concat` or `ir::Pad`, even of shapes that depend on data.
std::optional<plan::Plan> plan_copy(const ir::Op& op);

}  // namespace litho::cpu
