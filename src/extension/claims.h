#pragma once

#include <memory>

#include "import/extensions.h"
#include "plan/partition.h"

namespace litho::extension {

/// The registered parsers, and the claims of those of `backends` that are from outside, for one import.
/// Null if neither bears on the file. Otherwise the graph holds their code, and serves one session alone.
/// It must not outlive `backends` or `failures`, and nor must the graph outlive the backends.
std::unique_ptr<importer::Extensions> extensions_for(const tflite::Model& file, const plan::Backends& backends,
                                                     const plan::Failures& failures);

}  // namespace litho::extension
