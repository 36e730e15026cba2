/// 8-bit matrix products on a processor whose fastest instruction for bytes saturates.
///
/// That instruction adds two products in 16 bits. With unsigned weights and signed inputs it is exact if the two inputs
/// sum to at most 128, as nearly all of a real network's do once they are centred. So each row is split into a dense
/// part that is safe, and a short list of outliers, whose products are added afterwards. A block of rows with many
/// outliers is widened to 16 bits instead. The results are the same either way; only the time depends on the data.
#pragma once

#include "backends/cpu/gemm.h"
#include "backends/cpu/packed_weights.h"

namespace litho::cpu {

class SplitProduct {
 public:
  static constexpr Size kTileRows = 5;

  /// Whether this processor has the microkernels, and they pay, for constant weights stored as [column][depth].
  static bool suits(const plan::Site& site, Size depth, Size columns);

  SplitProduct(const plan::Site& site, Size depth, Size columns, FloatRange range, plan::Resources& resources);

  Size weight_bytes() const { return depth_ * round_up(columns_, kChannelBlock); }
  Size block_rows() const;
  double cycles_per_row() const;
  Size scratch_bytes(Size rows) const;

  /// The rows are as the input stores them, one after another, and no more than a block of them, give or take a tile.
  void multiply(ir::Operands in, const std::byte* rows, Size count, const Gemm::Results& results,
                std::byte* scratch) const;

 private:
  Buffer make_initial_sums(const ir::Tensor& weights) const;
  void pack(const std::byte* stored, std::byte* panels) const;
  Size most_marks(Size rows) const;
  SplitRows lay_out(Size rows, std::byte* scratch) const;

  const Microkernels& micro_;
  Size depth_;
  Size columns_;
  ByteInput input_;
  ByteInput weights_;
  std::int16_t centre_;  ///< Among the inputs as unsigned bytes.
  OutputStage stage_;
  std::shared_ptr<const Buffer> initial_sums_;
  PackedWeights panels_;
};

}  // namespace litho::cpu
