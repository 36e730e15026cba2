#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "ir/ops/assemble.h"
#include "ir/ops/attention.h"
#include "ir/ops/binary.h"
#include "ir/ops/control.h"
#include "ir/ops/convert.h"
#include "ir/ops/detection.h"
#include "ir/ops/gather.h"
#include "ir/ops/generate.h"
#include "ir/ops/image.h"
#include "ir/ops/norm.h"
#include "ir/ops/product.h"
#include "ir/ops/query.h"
#include "ir/ops/random.h"
#include "ir/ops/recurrent.h"
#include "ir/ops/reduce.h"
#include "ir/ops/region.h"
#include "ir/ops/reshape.h"
#include "ir/ops/signal.h"
#include "ir/ops/sort.h"
#include "ir/ops/state.h"
#include "ir/ops/table.h"
#include "ir/ops/unary.h"
#include "ir/ops/view.h"

namespace litho::ir {

using AnyPrimitive =
    VariantOf<AssemblePrimitives, AttentionPrimitives, BinaryPrimitives, ControlPrimitives, ConvertPrimitives,
              DetectionPrimitives, GatherPrimitives, GeneratePrimitives, ImagePrimitives, NormPrimitives,
              ProductPrimitives, QueryPrimitives, RandomPrimitives, RecurrentPrimitives, ReducePrimitives,
              RegionPrimitives, ReshapePrimitives, SignalPrimitives, SortPrimitives, StatePrimitives, TablePrimitives,
              UnaryPrimitives, ViewPrimitives>;

/// Any primitive. Its members are out of line, as a variant this wide is slow to compile.
class Op {
 public:
  template <typename Primitive>
    requires requires { Primitive::kName; }
  Op(Primitive primitive)  // NOLINT(google-explicit-constructor)
      : primitive_(std::in_place_type<Held<Primitive>>, std::move(primitive)) {}
  Op(const Op&);
  Op(Op&&) noexcept;
  Op& operator=(const Op&);
  Op& operator=(Op&&) noexcept;
  ~Op();

  /// The primitive, if it is of that type.
  template <typename Primitive>
  const Primitive* as() const {
    auto* held = std::get_if<Held<Primitive>>(&primitive_);
    return held != nullptr ? &unboxed(*held) : nullptr;
  }
  template <typename Primitive>
  Primitive* as() {
    auto* held = std::get_if<Held<Primitive>>(&primitive_);
    return held != nullptr ? &unboxed(*held) : nullptr;
  }
  template <typename... Primitives>
  bool is() const {
    return (std::holds_alternative<Held<Primitives>>(primitive_) || ...);
  }
  template <typename Visitor>
  decltype(auto) visit(const Visitor& visitor) const {
    return std::visit([&](const auto& held) -> decltype(auto) { return visitor(unboxed(held)); }, primitive_);
  }

  std::string_view name() const;
  Role role() const;
  /// The primitive's `infer`, and the checks that all share.
  Types infer(Operands in) const;
  /// Of static operands.
  std::int64_t macs(Operands in, Operands out) const;
  std::span<const std::shared_ptr<Graph>> subgraphs() const;

 private:
  AnyPrimitive primitive_;
};

}  // namespace litho::ir
