/// What follows from the findings, whatever the target.
#pragma once

#include <span>

#include "litho/target.h"
#include "tflite/model.h"

namespace litho::targets {

/// No outweighs unknown, and without a finding the verdict is yes.
Verdict worst_of(std::span<const Finding> findings);

/// Fills in the verdict, MACs, partitions and crossing bytes of a report that has its findings and operators.
void add_totals(Report& report, const tflite::Model& model);

}  // namespace litho::targets
