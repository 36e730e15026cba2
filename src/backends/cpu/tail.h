#pragma once

#include <vector>

#include "backends/cpu/mapping.h"
#include "plan/backend.h"

namespace litho::cpu {

/// A rectangle of a node's result, in elements. Each of its rows lies within one pixel's channels.
struct Tile {
  std::byte* data;  ///< Which need not be in the tensor itself.
  Size offset;      ///< In the tensor.
  Size stride;
  Size rows;
  Size columns;
};

/// A node's elementwise tail, applied in place to each part of its result while that is still in the cache.
/// Every step that `passes::fuse_tails` makes has a microkernel.
class Tail {
 public:
  /// `dtype` is that of the primitive's own result.
  Tail(const plan::Site& site, DType dtype);
  /// Of a convolution or a matrix product.
  explicit Tail(const plan::Site& site);

  /// The float clamps that the tail begins with. `apply` leaves them to the kernel, which has the values in
  /// registers.
  const std::vector<const ir::Op*>& leading_clamps() const { return leading_clamps_; }
  FloatRange leading_range() const;

  void apply(ir::Operands in, const Tile& tile) const;
  /// To the elements from `begin` to `end`.
  void apply(ir::Operands in, const ir::Tensor& result, Size begin, Size end) const;

 private:
  enum class Operand : std::uint8_t { None, Single, PerChannel, Whole };
  struct Step {
    Mapping mapping;
    const ir::TailStep* source;
    Operand operand;
  };

  std::vector<const ir::Op*> leading_clamps_;
  std::vector<Step> steps_;
  Size channels_;
  Size element_size_;
};

}  // namespace litho::cpu
