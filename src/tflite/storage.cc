#include "tflite/storage.h"

#include <schema_generated.h>

namespace litho::tflite {

bool is_stored_apart(const Model& model, int subgraph, int tensor) {
  if (model.file.bytes.empty() || model.subgraphs[subgraph].tensors[tensor].data.empty()) {
    return false;
  }
  const schema::Model& root = *schema::GetModel(model.file.bytes.data());
  const schema::Tensor& stored = *root.subgraphs()->Get(subgraph)->tensors()->Get(tensor);
  return stored.external_buffer() != 0 || root.buffers()->Get(stored.buffer())->offset() > 1;
}

}  // namespace litho::tflite
