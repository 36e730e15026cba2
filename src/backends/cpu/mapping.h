#pragma once

#include <array>
#include <memory>
#include <optional>
#include <variant>

#include "backends/cpu/microkernels.h"
#include "ir/op.h"

namespace litho::cpu {

/// An elementwise primitive as a microkernel with its arguments.
class Mapping {
 public:
  /// Nothing if there is no microkernel for that primitive and those types.
  static std::optional<Mapping> of(const ir::Op& op, DType lhs, DType rhs);

  DType result() const { return result_; }

  /// Makes a clamp that follows part of this, if both are of floats. Tells whether it did.
  bool absorb(const ir::Op& next);

  void run(const ElementwiseArgs& args) const;

 private:
  struct FloatUnary {
    Microkernels::FloatUnary microkernel;
    float alpha;
  };
  struct ByteBinary {
    Microkernels::ByteBinary microkernel;
    std::shared_ptr<const ByteArithmetic> how;
  };
  using Table = std::array<std::uint8_t, 256>;
  /// What is large lies apart, so that the steps of a graph of many small nodes stay in the cache.
  using Form = std::variant<FloatUnary, Microkernels::FloatBinary, ByteBinary, std::shared_ptr<const Table>>;

  Mapping(Form form, DType result) : form_(std::move(form)), result_(result) {}
  static std::optional<Mapping> of_floats(const ir::Op& op);
  static std::optional<Mapping> of_bytes(const ir::Op& op, DType lhs, DType rhs);
  void run_rows(const ElementwiseArgs& args) const;

  Form form_;
  DType result_;
  FloatRange range_;
};

/// One range that does what `first` and then `second` do.
FloatRange then_clamp(FloatRange first, const ir::Clamp& second);

}  // namespace litho::cpu
