/// StableHLO's gather and scatter. Each is about a box of its operand for every row of its indices, and is brought
/// into the one arrangement of axes that `ir::Gather` and `ir::Scatter` have.

#include <bitset>

#include "import/stablehlo.h"

namespace litho::importer {
namespace {

using ir::Binary;
using AxisSet = std::bitset<kMaxRank>;

/// The names that an operator gives its options.
struct OptionNames {
  std::string_view indexed;  ///< The operand's axes that a row of indices gives the box's start on.
  std::string_view dropped;  ///< The operand's axes on which the box has size 1, and that the boxes' tensor lacks.
  std::string_view within;   ///< The axes of the boxes' tensor that run within a box.
};

AxisSet read_axes(const OpReader& op, std::string_view name, int rank) {
  const PerAxis axes(op.options().integers(name));
  AxisSet set;
  for (const std::int64_t axis : axes) {
    require(axis >= 0 && axis < rank && !set[axis], "its {}, {}, must be different axes below {}", name, axes, rank);
    set.set(axis);
  }
  return set;
}

/// The axes of a set that are below `rank`, in order.
PerAxis list_axes(AxisSet set, int rank) {
  PerAxis axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (set[axis]) {
      axes.push_back(axis);
    }
  }
  return axes;
}

PerAxis inverse(const PerAxis& order) {
  PerAxis result = order;
  for (int axis = 0; axis < order.rank(); ++axis) {
    result[static_cast<int>(order[axis])] = axis;
  }
  return result;
}

/// Spares a large constant a copy when the order changes nothing.
ValueId add_transpose(Builder& b, ValueId x, const PerAxis& order) {
  require(b[x].rank() == order.rank(), "a tensor of shape {} stands where one of rank {} is needed", b[x].shape,
          order.rank());
  return std::ranges::is_sorted(order) ? x : b.add(ir::Transpose{}, {x, b.integers(order)});
}

ValueId add_part(Builder& b, ValueId list, int first, int count) {
  return b.add(ir::Slice{}, {list, b.integers({first}), b.integers({count})});
}

/// The operand has its indexed axes first. The tensor of all boxes has the batch axes of the indices, and then
/// the axes of that operand.
class Boxes {
 public:
  Boxes(const OpReader& op, Builder& b, ValueId x, const OptionNames& names) : b_(b) {
    const int rank = b[x].rank();
    const AxisSet indexed = read_axes(op, names.indexed, rank);
    const AxisSet dropped = read_axes(op, names.dropped, rank);
    order_ = PerAxis(op.options().integers(names.indexed));
    indexed_ = order_.rank();
    for (const std::int64_t axis : list_axes(~indexed, rank)) {
      order_.push_back(axis);
    }
    operand_ = add_transpose(b, x, order_);
    read_starts(op);

    const int kept = rank - static_cast<int>(dropped.count());
    const int file_rank = batch_rank_ + kept;
    require(file_rank <= kMaxRank, "a rank of {} is past the limit of {}", file_rank, kMaxRank);
    const AxisSet within = read_axes(op, names.within, file_rank);
    const PerAxis within_axes(op.options().integers(names.within));
    require(within_axes.rank() == kept && std::ranges::is_sorted(within_axes), "its {}, {}, must be {} axes in order",
            names.within, within_axes, kept);
    file_axes_ = list_axes(~within, file_rank);
    for (int position = 0; position < rank; ++position) {
      const auto axis = static_cast<int>(order_[position]);
      if (dropped[axis]) {
        dropped_.push_back(batch_rank_ + position);
      } else {
        file_axes_.push_back(within_axes[list_axes(~dropped, axis).rank()]);
      }
    }
  }

  ValueId gather(const PerAxis& file_sizes) const {
    Shape sizes = file_sizes;
    for (int axis = 0; axis < sizes.rank(); ++axis) {
      sizes[axis] = file_sizes[static_cast<int>(order_[axis])];
    }
    // A box that would stick out is moved inside.
    const ValueId last = b_.add(Binary{Binary::Sub}, {extents(indexed_), b_.integers(sizes.slice(0, indexed_))});
    const ValueId starts = b_.add(Binary{Binary::Max}, {b_.add(Binary{Binary::Min}, {starts_, last}), number(0)});
    const ValueId boxes = b_.add(ir::Gather{{}, batch_rank_ + order_.rank()},
                                 {operand_, add_positions(starts, b_.integers(sizes), axes_to_index(sizes))});
    return add_transpose(b_, dropped_.rank() > 0 ? b_.add(ir::Squeeze{dropped_}, {boxes}) : boxes, inverse(file_axes_));
  }

  ValueId scatter(ValueId updates, std::optional<Binary::Function> combine) const {
    updates = add_transpose(b_, updates, file_axes_);
    for (const std::int64_t axis : dropped_) {
      updates = b_.add(ir::ExpandDims{}, {updates, number(axis)});
    }
    const ValueId sizes = add_part(b_, b_.add(ir::ShapeOf{DType::Int64}, {updates}), batch_rank_, order_.rank());
    const int count = axes_to_index(b_[updates].shape.slice(batch_rank_, b_[updates].rank()));
    // An element that falls outside is dropped.
    const ValueId positions = add_positions(starts_, sizes, count);
    const ValueId before_end = b_.add(ir::Compare{ir::Compare::Less}, {positions, extents(count)});
    const ValueId indices = b_.add(ir::Select{}, {before_end, positions, number(-1)});
    const ir::Scatter primitive = {.combine = combine, .skips_negative = true};
    return add_transpose(b_, b_.add(primitive, {operand_, indices, updates}), inverse(order_));
  }

 private:
  ValueId number(std::int64_t value) const { return b_.scalar(value); }
  ValueId extents(int count) const { return add_part(b_, b_.add(ir::ShapeOf{DType::Int64}, {operand_}), 0, count); }

  /// Makes the rows of the indices run along their last axis.
  void read_starts(const OpReader& op) {
    IntegerTypes::expect(b_[op.input(1)].dtype, "indices");
    ValueId indices = b_.add(ir::Convert{DType::Int64}, {op.input(1)});
    const std::int64_t along = op.options().integer("index_vector_dim");
    require(along >= 0 && along <= b_[indices].rank(), "its index_vector_dim is {}, for indices of shape {}", along,
            b_[indices].shape);
    if (along == b_[indices].rank()) {
      indices = b_.add(ir::ExpandDims{}, {indices, number(along)});
    }
    PerAxis order = list_axes(~AxisSet().set(along), b_[indices].rank());
    batch_rank_ = order.rank();
    order.push_back(along);
    starts_ = add_transpose(b_, indices, order);
    ir::same_size(b_[starts_].shape.back(), indexed_, "numbers of indices in a row and of indexed axes");
  }

  /// The axes after these are covered whole by a box, and so need no indices.
  int axes_to_index(const Shape& sizes) const {
    int count = sizes.rank();
    while (count > indexed_ && sizes[count - 1] != kUnknown && sizes[count - 1] == b_[operand_].shape[count - 1]) {
      --count;
    }
    return count;
  }

  /// From [batch..., indexed axes] to [batch..., the box's first `count` sizes..., count].
  ValueId add_positions(ValueId starts, ValueId sizes, int count) const {
    std::vector<std::int64_t> widening(2 * (static_cast<std::size_t>(batch_rank_) + 1));
    widening.back() = count - indexed_;
    ValueId positions =
        b_.add(ir::Pad{}, {starts, b_.constant<std::int64_t>({batch_rank_ + 1, 2}, widening), number(0)});
    for (int axis = 0; axis < count; ++axis) {
      PerAxis direction = PerAxis::filled(count, 0);
      direction[axis] = 1;
      const ValueId steps = b_.add(ir::Range{}, {number(0), add_part(b_, sizes, axis, 1), number(1)});
      const ValueId offsets =
          b_.add(Binary{Binary::Mul}, {b_.add(ir::ExpandDims{}, {steps, number(1)}), b_.integers(direction)});
      positions = b_.add(Binary{Binary::Add}, {b_.add(ir::ExpandDims{}, {positions, number(-2)}), offsets});
    }
    return positions;
  }

  Builder& b_;
  PerAxis order_;  ///< The file's number for each axis of `operand_`.
  int indexed_ = 0;
  int batch_rank_ = 0;
  ValueId operand_ = ValueId::None;
  ValueId starts_ = ValueId::None;
  PerAxis dropped_;    ///< The axes of the tensor of boxes that the file leaves out.
  PerAxis file_axes_;  ///< The file's number for each of the others.
};

void stablehlo_gather(OpReader& op, Builder& b) {
  const ValueId x = op.input(0);
  const PerAxis sizes(op.options().integers("slice_sizes"));
  const auto fits = [](std::int64_t size, std::int64_t extent) {
    return size >= 0 && size <= (extent == kUnknown ? kMaxDimension : extent);
  };
  require(std::ranges::equal(sizes, b[x].shape, fits), "slices of shape {} do not fit in {}", sizes, b[x].shape);
  op.set_output(Boxes(op, b, x, {"start_index_map", "collapsed_slice_dims", "offset_dims"}).gather(sizes));
}

void stablehlo_scatter(OpReader& op, Builder& b) {
  if (op.input_count() > 3) {
    refuse("it takes one operand at a time");
  }
  std::optional<Binary::Function> combine = read_combiner(op, "update_computation_subgraph_index");
  const ValueId x = op.real_input(0);
  if (combine) {
    combine = binary_on(b[x].dtype, *combine).function;
  }
  const Boxes boxes(op, b, x, {"scatter_dims_to_operand_dims", "inserted_window_dims", "update_window_dims"});
  set_real_output(op, b, boxes.scatter(op.real_input(2), combine));
}

}  // namespace

Family stablehlo_indexing_operators() {
  return {
      {"STABLEHLO_GATHER", stablehlo_gather},
      {"STABLEHLO_SCATTER", stablehlo_scatter},
  };
}

}  // namespace litho::importer
