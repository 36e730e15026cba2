/// Kernels that make an image a few rows at a time, which is what lets several run together as a band.
#pragma once

#include <optional>

#include "backends/cpu/microkernels.h"
#include "plan/backend.h"

namespace litho::cpu {

/// Where the rows of a [batch, height, width, channels] tensor lie: all of them, or a ring of the latest.
/// Rows are numbered through the batch.
struct Image {
  std::byte* data;
  Size row_bytes;
  Size slots;
  Size first_row = 0;  ///< One that has been in the first slot.

  static Image of(const ir::Tensor& tensor) {
    return {tensor.data, tensor.shape[2] * tensor.shape[3] * static_cast<Size>(dtype_size(tensor.dtype)),
            tensor.shape[0] * tensor.shape[1]};
  }

  Size slot(Size row) const { return row - first_row < slots ? row - first_row : (row - first_row) % slots; }
  std::byte* operator[](Size row) const { return data + slot(row) * row_bytes; }
  const std::byte* end() const { return data + slots * row_bytes; }
};

class RowKernel : public plan::Kernel {
 public:
  struct Demands {
    ir::Sweep rows;  ///< Which input rows an output row needs.
    double cycles_per_row;
    Size weight_bytes;
    Size scratch_bytes;
  };

  /// Nothing if it cannot be part of a band.
  virtual std::optional<Demands> demands() const = 0;

  /// Reads whatever all the rows share and may have changed.
  virtual void refresh(ir::Operands /*in*/) {}

  /// The output rows from `begin` to `end`, which lie one after another. So do the input's, if no two output rows
  /// share any. It reads its first operand from `input`, not from `in`.
  virtual void compute_rows(ir::Operands in, const Image& input, const Image& output, Size begin, Size end,
                            std::byte* scratch) const = 0;
};

}  // namespace litho::cpu
