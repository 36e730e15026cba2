#pragma once

#include "import/op_reader.h"
#include "litho/extension.h"

namespace litho::extension {

/// Imports an operator as a node that runs a parser's kernel, whatever the backends.
void add_custom_op(importer::OpReader& reader, const Operator& op, CustomOp custom);

}  // namespace litho::extension
