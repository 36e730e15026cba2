#include "extension/call.h"

#include <utility>

#include "ir/primitive.h"
#include "tflite/elements.h"

namespace litho::extension {
namespace {

template <typename View>
std::vector<View> views_of(const std::vector<DType>& dtypes) {
  std::vector<View> views(dtypes.size());
  std::ranges::transform(dtypes, views.begin(), [](DType dtype) { return View{dtype}; });
  return views;
}

/// After the first run, this allocates only if a rank has grown.
template <typename View>
void point(std::vector<View>& views, ir::Operands operands) {
  for (int position = 0; position < operands.size(); ++position) {
    if (const ir::Tensor* tensor = operands.optional(position)) {
      views[position].shape.assign(tensor->shape.begin(), tensor->shape.end());
      views[position].bytes = {tensor->data, tensor->bytes()};
    }
  }
}

}  // namespace

std::string printable(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) ? std::string(text) : quote(text);
}

void blame(std::string_view who) {
  try {
    throw;
  } catch (const CancelledError&) {
    throw;
  } catch (const UnsupportedError& error) {
    refuse("{}: {}", who, printable(error.what()));
  } catch (const std::exception& error) {
    fail("{}: {}", who, printable(error.what()));
  }
}

ir::Types call_shapes(std::string_view who, const ShapeFunction& shapes, const Operator& op, bool may_be_open) {
  const std::vector<Dims> given = call(who, shapes, op);
  require(given.size() == op.outputs.size(), "{} gave {} shapes for {} outputs", who, given.size(), op.outputs.size());
  ir::Types types;
  for (std::size_t position = 0; position < given.size(); ++position) {
    try {
      const ir::TensorType type = {tflite::unpacked(op.outputs[position].dtype), Shape(given[position])};
      require(std::ranges::all_of(type.shape, [&](auto size) { return size >= (may_be_open ? kUnknown : 0); }),
              "the shape {} has a negative size", type.shape);
      ir::expect_feasible(type);
      types.push_back(type);
    } catch (const Error&) {
      rethrow_within(fmt::format("{}, for output {}", who, position));
    }
  }
  return types;
}

ForeignKernel::ForeignKernel(std::string who, litho::Kernel kernel, const std::vector<DType>& inputs,
                             const std::vector<DType>& outputs)
    : who_(std::move(who)),
      kernel_(std::move(kernel)),
      inputs_(views_of<ConstTensorView>(inputs)),
      outputs_(views_of<TensorView>(outputs)) {}

void ForeignKernel::run(ir::Operands in, ir::Operands out, plan::Resources& /*resources*/) {
  point(inputs_, in);
  point(outputs_, out);
  call(who_, kernel_, inputs_, outputs_);
}

}  // namespace litho::extension
