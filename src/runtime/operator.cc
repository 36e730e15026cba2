#include "litho/operator.h"

#include "runtime/model_impl.h"
#include "tflite/single_operator.h"

namespace litho {

Operator operator_at(const Model& model, int subgraph, int index) {
  return tflite::operator_at(ModelAccess::of(model).file, subgraph, index);
}

}  // namespace litho
