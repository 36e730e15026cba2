/// Whether the shapes in a file can be trusted, for products that infer none.
#pragma once

#include "targets/facts.h"
#include "targets/measures.h"

namespace litho::targets {

/// Enough for any list of sizes or bounds.
inline constexpr std::size_t kMaxParameterBytes = 256;

/// What the tensor's producer makes of the stored shapes of its own inputs, or a text that says why it is
/// invalid with them. Absent if there is no producer, if only a run can tell, or if Litho lacks that operator.
Value computed_shape(const TensorFacts& tensor);

/// Whether an IF or a WHILE and its subgraphs agree on how many tensors pass between them, and on the number of
/// elements in each. Absent for other operators, and for one whose subgraphs are not in the model.
Value fits_subgraphs(const OperatorFacts& op);

}  // namespace litho::targets
