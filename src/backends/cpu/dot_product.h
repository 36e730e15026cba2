#pragma once

#include "backends/cpu/gemm.h"

namespace litho::cpu {

/// A matrix product with so few columns that each result is best taken as a dot product. Nothing is packed.
class DotProduct {
 public:
  static constexpr Size kTileRows = 1;

  /// For weights stored as [column][depth].
  static bool suits(const plan::Site& site, Size depth, Size columns);

  DotProduct(const plan::Site& site, Size depth, Size columns, FloatRange range, plan::Resources& resources);

  Size weight_bytes() const { return columns_ * column_bytes_; }
  static Size block_rows();
  double cycles_per_row() const { return static_cast<double>(columns_ * (depth_ + 48)) / 8; }
  static Size scratch_bytes(Size /*rows*/) { return 0; }

  /// The rows are as the input stores them, one after another, and no more than a block of them, give or take two.
  void multiply(ir::Operands in, const std::byte* rows, Size count, const Gemm::Results& results,
                std::byte* scratch) const;

 private:
  const ir::IntegerProduct* integer_;
  DType input_;
  Size depth_;
  Size columns_;
  Size column_bytes_;
  OutputStage stage_;
};

}  // namespace litho::cpu
