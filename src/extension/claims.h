#pragma once

#include <memory>

#include "import/extensions.h"
#include "plan/partition.h"

namespace litho::extension {

/// The registered parsers, and the claims of those of `backends` that are from outside, for one import.
/// Null if neither bears on the file. Otherwise the graph holds their code, and serves one session alone.
/// The arguments must outlive the result, and the backends the graph.
std::unique_ptr<importer::Extensions> extensions_for(const tflite::Model& file, const plan::Backends& backends,
                                                     const plan::Failures& failures);

}  // namespace litho::extension
