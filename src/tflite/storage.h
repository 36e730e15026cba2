#pragma once

#include "tflite/model.h"

namespace litho::tflite {

/// Whether a tensor's bytes lie after the FlatBuffer or in another file. Never so in a model that has no file.
bool is_stored_apart(const Model& model, int subgraph, int tensor);

}  // namespace litho::tflite
