#pragma once

#include "ir/ops/norm.h"

namespace litho::reference {

void evaluate(const ir::Norm& norm, ir::Operands in, ir::Operands out);
void evaluate(const ir::ByteL2Norm& norm, ir::Operands in, ir::Operands out);
void evaluate(const ir::LocalResponseNorm& norm, ir::Operands in, ir::Operands out);

}  // namespace litho::reference
