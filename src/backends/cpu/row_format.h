#pragma once

#include "backends/cpu/microkernels.h"
#include "ir/ops/product.h"

namespace litho::cpu {

/// Brings runs of a product's input into the form that microkernels read: float, or int16 less the zero point.
class RowFormat {
 public:
  RowFormat(const ir::IntegerProduct* integer, DType input);

  bool is_float() const { return input_ == DType::Float32; }
  Size input_size() const { return input_size_; }
  Size element_size() const { return is_float() ? 4 : 2; }

  /// Copies `rows` runs of `count` elements. Each may spill up to `kChannelBlock` elements past its end.
  void copy(const std::byte* input, Size input_stride, std::byte* output, Size output_stride, Size rows,
            Size count) const;
  void fill_zeros(std::byte* output, Size count) const;

 private:
  DType input_;
  Size input_size_;
  ByteInput how_;
};

}  // namespace litho::cpu
