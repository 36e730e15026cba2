#include "ir/ops/attention.h"

namespace litho::ir {

Types Attention::infer(Operands in) const {
  require(query.shape.rank() >= 2 && key.shape.rank() >= 2 && value.shape.rank() >= 2, "attention takes matrices");
  const auto expect = [&](const StridedView& view, std::int64_t rows, std::int64_t columns, const TensorType& type) {
    TypeSet<float>::expect(type.dtype);
    Shape wanted = heads();
    wanted.push_back(rows);
    wanted.push_back(columns);
    require(view.shape == wanted, "attention needs a view of shape {}, not {}", wanted, view.shape);
    view.expect_inside(type);
  };
  const TensorType type = {DType::Float32, shape};
  expect(query, queries(), depth(), in[0]);
  expect(key, keys(), depth(), in[1]);
  expect(value, keys(), width(), in[2]);
  if (const Tensor* addend = in.optional(3)) {
    expect(mask, queries(), keys(), *addend);
  }
  expect(result, queries(), width(), type);
  same_size(element_count(result.shape), type.elements(), "sizes of the result and of its view");
  return {type};
}

}  // namespace litho::ir
