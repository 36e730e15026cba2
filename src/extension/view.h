/// What an extension is shown of an operator that is being imported.
#pragma once

#include <vector>

#include "import/op_reader.h"
#include "litho/operator.h"

namespace litho::extension {

/// Whether elements of the type are numbers, which own nothing.
inline bool is_numeric(DType dtype) { return stored_bits(dtype) != 0; }

/// Makes a description agree with what a tensor has turned out to be: its type, its shape, and its data if it has any.
void update(TensorInfo& info, const ir::Tensor& tensor);

/// The value of each input, or `ValueId::None` for one that was left out.
std::vector<ir::ValueId> operands_of(const importer::OpReader& reader);

/// The operator at `index`, with its inputs as they really are, and its outputs as the file has them.
Operator view_of(const importer::OpReader& reader, int index);

/// How to import what stands in for an operator, with other extensions.
importer::Settings nested_settings(const importer::OpReader& reader, importer::Extensions& extensions);

}  // namespace litho::extension
