#pragma once

#include "plan/partition.h"
#include "tflite/model.h"

namespace litho {

/// Throws `UnsupportedError` if any node has no backend. It lists them all, with like refusals on one line.
void require_supported(const tflite::Model& file, const ir::Graph& graph, const plan::Backends& backends,
                       const plan::Failures& failures);

}  // namespace litho
