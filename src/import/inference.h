/// The shapes of an operator's results, found by importing that operator alone.
#pragma once

#include <span>
#include <vector>

#include "ir/builder.h"
#include "tflite/model.h"

namespace litho::importer {

/// What is known of a tensor. A small result of constants has its elements too, which a later shape may depend on.
struct Knowledge {
  ir::Value now;     ///< With the model's inputs at the shapes that the file gives them.
  ir::Value always;  ///< Whatever they are resized to.

  /// No more than the tensor's description says.
  static Knowledge of(const TensorInfo& tensor);
};

/// The outputs of the only operator in subgraph 0. `operands` has an entry for each input of that subgraph.
/// Throws `UnsupportedError` if Litho lacks the operator, and `Error` if it is invalid.
std::vector<Knowledge> infer(const tflite::Model& model, std::span<const Knowledge> operands, ir::Evaluator evaluate);

}  // namespace litho::importer
