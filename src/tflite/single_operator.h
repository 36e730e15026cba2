/// Between a model and an `Operator`, which stands apart from any.
#pragma once

#include "litho/operator.h"
#include "tflite/model.h"

namespace litho::tflite {

/// Throws `Error` on an index out of range. An output that the file leaves out is an empty float32.
Operator operator_at(const Model& model, int subgraph, int index);

/// A tensor as a person describes it, made what the reader would give. Throws `Error` if no file could hold it.
/// A size of -1 is 1, and open in the signature. Zero points that are left out are 0, and one stands for all.
TensorInfo completed(TensorInfo tensor);

/// A model of one operator, which borrows the bytes of its constants. A constant without them is zeros. The inputs
/// that are neither constants nor variables are the model's. Throws `Error` if no file could hold the operator.
Model single_operator_model(const Operator& op);

}  // namespace litho::tflite
