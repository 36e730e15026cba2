#pragma once

#include <cstddef>
#include <vector>

#include "tflite/model.h"

namespace litho::tflite {

/// Throws `Error` if the model has what `write_model` would lose: a sparse constant, quantisation other than by
/// tensor or channel, or an operator that the schema lacks.
void expect_writable(const Model& model);

/// The subgraphs of a model as a file. Throws `Error` if they do not fit in one.
std::vector<std::byte> write_model(const Model& model);

}  // namespace litho::tflite
