#pragma once

#include "import/extensions.h"
#include "litho/model.h"
#include "litho/operator.h"

namespace litho::extension {

/// Imports a model in the place of an operator. Fails unless its inputs and outputs are the operator's.
void add_expansion(importer::OpReader& reader, const Operator& op, const Model& expansion,
                   importer::Extensions& extensions);

}  // namespace litho::extension
