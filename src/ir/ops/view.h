/// Primitives that copy elements out of their first operand along strides. They differ only in how they
/// find those strides, so a backend needs one kernel for all.
#pragma once

#include <concepts>

#include "ir/primitive.h"

namespace litho::ir {

/// A walk over a tensor's elements. Its shape may split or join axes of the result, but has the same order.
struct StridedView {
  Shape shape;
  Strides strides;
  std::int64_t offset = 0;

  static StridedView whole(const Shape& shape) { return {shape, row_major_strides(shape)}; }

  /// Fails unless it reaches some elements of a static tensor, and nothing else.
  void expect_inside(const TensorType& type) const;

  bool operator==(const StridedView&) const = default;
};

/// `view` needs static shapes and the data of every operand but the first. It fails on bounds out of range.
template <typename Primitive>
concept View = requires(const Primitive& primitive, Operands in) {
  { primitive.view(in) } -> std::same_as<StridedView>;
};

/// (x, permutation)
struct Transpose {
  static constexpr std::string_view kName = "transpose";

  static Types infer(Operands in);
  static StridedView view(Operands in);
};

/// (x, begin, size). A size of -1 reaches the end.
struct Slice {
  static constexpr std::string_view kName = "slice";

  static Types infer(Operands in);
  static StridedView view(Operands in);
};

/// (x, begin, end, strides), with the meaning of a Python subscript. Bit i of a mask is about entry i.
struct StridedSlice {
  static constexpr std::string_view kName = "strided_slice";
  std::uint32_t begin_mask = 0;     ///< The beginning is left out.
  std::uint32_t end_mask = 0;       ///< The end is left out.
  std::uint32_t ellipsis_mask = 0;  ///< The entry is `...`.
  std::uint32_t new_axis_mask = 0;  ///< The entry is `None`.
  std::uint32_t shrink_mask = 0;    ///< The entry is one index, and its axis is dropped.
  bool end_is_length = false;       ///< Each end counts from its beginning.

  Types infer(Operands in) const;
  StridedView view(Operands in) const;
};

/// (x, axis, optional sizes): one of the parts that x is cut into. Without sizes they are equal.
/// One size may be -1, for whatever is left.
struct SplitPart {
  static constexpr std::string_view kName = "split_part";
  int part = 0;
  int parts = 1;

  Types infer(Operands in) const;
  StridedView view(Operands in) const;
};

/// (x, amounts): the reverse of padding. The amounts have shape [rank, 2]: before and after each axis.
struct Crop {
  static constexpr std::string_view kName = "crop";

  static Types infer(Operands in);
  static StridedView view(Operands in);
};

/// (x, sizes)
struct BroadcastTo {
  static constexpr std::string_view kName = "broadcast_to";
  int likely_rank = 1;  ///< For when even the number of sizes depends on data.

  Types infer(Operands in) const;
  static StridedView view(Operands in);
};

/// (x, multiples): x repeated along each axis.
struct Tile {
  static constexpr std::string_view kName = "tile";

  static Types infer(Operands in);
  static StridedView view(Operands in);
};

/// (x, axes)
struct Reverse {
  static constexpr std::string_view kName = "reverse";

  static Types infer(Operands in);
  static StridedView view(Operands in);
};

/// (x, block). Cuts the axes after the first into blocks of the given sizes, and makes the place within a block
/// the outer part of the first or the last axis. Or it undoes that.
struct MoveBlocks {
  static constexpr std::string_view kName = "move_blocks";
  enum Store : std::uint8_t { Batch, Depth };
  Store store = Depth;
  bool to_space = false;

  Types infer(Operands in) const;
  StridedView view(Operands in) const;
};

/// Any chain of the others and of reshapes, for static shapes and constant bounds. Only passes make one.
struct ComposedView {
  static constexpr std::string_view kName = "composed_view";
  StridedView walk;
  Shape shape;  ///< Of the result.

  Types infer(Operands in) const;
  StridedView view(Operands /*in*/) const { return walk; }
};

using ViewPrimitives = PrimitiveList<Transpose, Slice, StridedSlice, SplitPart, Crop, BroadcastTo, Tile, Reverse,
                                     MoveBlocks, ComposedView>;

}  // namespace litho::ir
