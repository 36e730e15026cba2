#pragma once

#include <memory>
#include <span>

#include "backends/cpu/microkernels.h"
#include "plan/backend.h"

namespace litho::cpu {

/// The recipe of a convolution or a matrix product. Null for floats.
const ir::IntegerProduct* integer_recipe(const plan::Site& site);

/// What turns the sums of a product into results, for some of its channels: the bias, and the clamp or the
/// integer recipe. Its tables are shared by all sessions of the model.
class OutputStage {
 public:
  /// The columns of a product are these channels, `repeats` times over.
  struct Channels {
    Size first;
    Size count;
    Size repeats = 1;

    Size columns() const { return count * repeats; }
    Size of(Size column) const { return first + column % count; }
  };

  /// `range` is for floats.
  OutputStage(const plan::Site& site, Channels channels, FloatRange range, plan::Resources& resources);

  /// Reads the bias, if it is no constant.
  void refresh(ir::Operands in);

  /// What the microkernels' sums start from, from a column on.
  const void* bias(Size column) const { return bias_ + column * 4; }
  FloatRange range() const { return range_; }
  Size result_size() const { return result_size_; }

  /// Stores the results of sums that started from `bias`.
  void finish(const Sums& sums) const;
  /// The same, for consecutive columns of one row of 64-bit sums.
  void finish(std::span<const std::int64_t> sums, Size column, std::byte* output) const;

 private:
  Size padded_columns() const { return round_up(channels_.columns(), kChannelBlock); }
  Size bias_bytes() const { return padded_columns() * (is_general_ ? 12 : 4); }
  void read_bias(const ir::Tensor& bias, std::byte* table) const;
  Scaling choose_scaling() const;
  Buffer make_tables(const ir::Tensor* bias) const;
  template <typename Sum>
  void finish_generally(const Sum* sums, Size count, Size column, std::byte* output) const;

  const ir::IntegerProduct* integer_;
  Channels channels_;
  FloatRange range_;
  Size result_size_;
  /// No microkernel has the recipe. Then sums start from zeros, and after those lies a 64-bit bias.
  bool is_general_;
  Requantization requantization_ = {};
  std::shared_ptr<const Buffer> tables_;  ///< The bias, and after it the multipliers.
  Buffer varying_bias_;
  const std::byte* bias_;
};

}  // namespace litho::cpu
