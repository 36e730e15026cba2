#pragma once

#include "backends/cpu/microkernels.h"
#include "ir/ops/product.h"

namespace litho::cpu {

/// Brings runs of a product's input into the form that microkernels read: float, or int16 less the zero point.
class RowFormat {
 public:
  RowFormat(const ir::IntegerProduct* integer, DType input);
  /// An 8-bit input stays bytes, with the sign that `ByteProducts` takes, and keeps a zero point.
  static RowFormat of_bytes(const ir::IntegerProduct& integer, DType input);

  bool is_float() const { return input_ == DType::Float32; }
  bool is_bytes() const { return element_size_ == 1; }
  /// Whether the input is in this form already.
  bool is_as_stored() const { return element_size_ == input_size_ && how_.flip == 0; }
  /// The element that stands for zero.
  std::int32_t zero_point() const { return is_bytes() ? how_.zero_point : 0; }
  Size input_size() const { return input_size_; }
  Size element_size() const { return element_size_; }

  /// Copies `rows` runs of `count` elements. Each may spill up to `kChannelBlock` elements past its end.
  void copy(const std::byte* input, Size input_stride, std::byte* output, Size output_stride, Size rows,
            Size count) const;
  void fill_zeros(std::byte* output, Size count) const;

 private:
  DType input_;
  Size input_size_;
  Size element_size_;
  ByteInput how_;
};

}  // namespace litho::cpu
