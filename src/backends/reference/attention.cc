#include "backends/reference/attention.h"

#include <cfloat>
#include <cmath>

namespace litho::reference {
namespace {

/// The last two axes of a view, at one index of the others.
class Matrix {
 public:
  Matrix(const ir::Tensor& tensor, const ir::StridedView& view, const Index& head)
      : first_(tensor.write<float>() + view.offset + offset_of(head, view.strides)),
        row_stride_(view.strides[head.rank()]),
        column_stride_(view.strides.back()) {}

  float& operator()(std::int64_t row, std::int64_t column) const {
    return first_[row * row_stride_ + column * column_stride_];
  }

 private:
  float* first_;
  std::int64_t row_stride_;
  std::int64_t column_stride_;
};

void attend(const ir::Attention& attention, ir::Operands in, const ir::Tensor& output, const Index& head,
            std::int64_t row) {
  const Matrix query(in[0], attention.query, head);
  const Matrix key(in[1], attention.key, head);
  const Matrix value(in[2], attention.value, head);
  const Matrix result(output, attention.result, head);
  // A score is rounded to float where the operators that this stands for would: a huge mask swallows the product.
  const auto score = [&](std::int64_t k) {
    double sum = 0;
    for (std::int64_t i = 0; i < attention.depth(); ++i) {
      sum += double{query(row, i)} * key(k, i);
    }
    const auto scaled = static_cast<float>(sum * attention.scale);
    const float mask = in.optional(3) != nullptr ? Matrix(in[3], attention.mask, head)(row, k) : 0;
    return std::clamp(scaled + mask, -FLT_MAX, FLT_MAX);
  };
  float largest = -HUGE_VALF;
  for (std::int64_t k = 0; k < attention.keys(); ++k) {
    largest = std::max(largest, score(k));
  }
  // The sums of so many columns at a time fit on the stack, as a run may not allocate.
  constexpr std::int64_t kColumns = 256;
  for (std::int64_t first = 0; first < attention.width(); first += kColumns) {
    const std::int64_t columns = std::min(kColumns, attention.width() - first);
    std::array<double, kColumns> sums = {};
    double total = 0;
    for (std::int64_t k = 0; k < attention.keys(); ++k) {
      const double weight = std::exp(double{score(k) - largest});
      total += weight;
      for (std::int64_t i = 0; i < columns; ++i) {
        sums[i] += weight * value(k, first + i);
      }
    }
    for (std::int64_t i = 0; i < columns; ++i) {
      result(row, first + i) = static_cast<float>(sums[i] / total);
    }
  }
}

}  // namespace

void evaluate(const ir::Attention& attention, ir::Operands in, ir::Operands out) {
  for_each_index(attention.heads(), [&](const Index& head) {
    for (std::int64_t row = 0; row < attention.queries(); ++row) {
      attend(attention, in, out[0], head, row);
    }
  });
}

}  // namespace litho::reference
