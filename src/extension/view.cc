#include "extension/view.h"

#include "tflite/elements.h"
#include "tflite/single_operator.h"

namespace litho::extension {

void update(TensorInfo& info, const ir::Tensor& tensor) {
  // Strings and narrow integers are stored otherwise than they lie in memory.
  const bool same_layout =
      is_numeric(tensor.dtype) && (info.dtype == tflite::unpacked(info.dtype) || info.data.empty());
  if (!tensor.has_data()) {
    info.data = {};
  } else if (same_layout) {
    info.data = {tensor.data, tensor.bytes()};
    info.dtype = tensor.dtype;
  }
  if (tflite::unpacked(info.dtype) != tensor.dtype) {
    info.dtype = tensor.dtype;
  }
  info.shape.assign(tensor.shape.begin(), tensor.shape.end());
  if (info.shape_signature.size() != info.shape.size()) {
    info.shape_signature = info.shape;
  }
  std::ranges::transform(info.shape_signature, info.shape, info.shape_signature.begin(),
                         [](std::int64_t open, std::int64_t size) { return open == kUnknown ? kUnknown : size; });
}

std::vector<ir::ValueId> operands_of(const importer::OpReader& reader) {
  std::vector<ir::ValueId> values(reader.input_count());
  for (int position = 0; position < reader.input_count(); ++position) {
    values[position] = reader.optional_input(position);
  }
  return values;
}

Operator view_of(const importer::OpReader& reader, int index) {
  const importer::Scope& scope = reader.scope();
  Operator op = tflite::operator_at(scope.importer().file(), scope.index(), index);
  for (int position = 0; position < reader.input_count(); ++position) {
    if (std::optional<TensorInfo>& input = op.inputs[position]) {
      const ir::Value& value = scope.builder()[reader.input(position)];
      if (reader.input_details(position).sparsity) {
        input->data = {};
      }
      update(*input, value);
      input->is_constant = value.has_data();
      input->is_variable = false;  // An extension only reads it.
    }
  }
  return op;
}

importer::Settings nested_settings(const importer::OpReader& reader, importer::Extensions& extensions) {
  importer::Settings settings = reader.scope().importer().settings();
  settings.keep_tensors = {};
  settings.extensions = &extensions;
  return settings;
}

}  // namespace litho::extension
