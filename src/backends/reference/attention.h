#pragma once

#include "ir/ops/attention.h"

namespace litho::reference {

void evaluate(const ir::Attention& attention, ir::Operands in, ir::Operands out);

}  // namespace litho::reference
