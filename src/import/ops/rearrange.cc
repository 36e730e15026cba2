/// Operators that repeat elements, turn them round, space them out or move them in blocks.

#include <numeric>

#include "import/compose.h"
#include "import/quantized.h"
#include "import/table.h"

namespace litho::importer {
namespace {

using ir::Binary;
using ir::MoveBlocks;

void bitcast(OpReader& op, Builder& b) { op.set_output(b.add(ir::Bitcast{op.output_info().dtype}, {op.input(0)})); }

void broadcast_to(OpReader& op, Builder& b) {
  op.set_output(b.add(ir::BroadcastTo{static_cast<int>(op.output_info().shape.size())}, op.inputs()));
}

/// (x, lengths): reverses the start of each sequence of a batch.
void reverse_sequence(OpReader& op, Builder& b) {
  const ValueId x = op.input(0);
  const int rank = b[x].rank();
  const int time = normalize_axis(op.options().integer("seq_dim"), rank);
  const int batch = normalize_axis(op.options().integer("batch_dim"), rank);
  require(time != batch, "axis {} cannot be both the sequence and the batch", time);
  ir::expect_integers(b[op.input(1)], b[x].shape[batch], "lengths");

  const auto wide = [&](ValueId integers) { return b.add(ir::Convert{DType::Int64}, {integers}); };
  const ValueId steps = count_to(b, wide(size_of(b, x, time)));
  const ValueId lengths = reshaped(b, wide(op.input(1)), {-1, 1});
  const ValueId last = b.add(Binary{Binary::Sub}, {lengths, b.scalar<std::int64_t>(1)});
  const ValueId sources = b.add(ir::Select{}, {b.add(ir::Compare{ir::Compare::Less}, {steps, lengths}),
                                               b.add(Binary{Binary::Sub}, {last, steps}), steps});

  // A gather has its batch first.
  PerAxis order = PerAxis::filled(rank, 0);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[0], order[batch]);
  const auto swapped = [&](ValueId value) { return b.add(ir::Transpose{}, {value, b.integers(order)}); };
  op.set_output(swapped(b.add(ir::Gather{{order[time], 1}, rank}, {swapped(x), with_axis(b, sources, -1)})));
}

template <bool kToSpace>
void move_depth(OpReader& op, Builder& b) {
  ir::expect_min_rank(b[op.input(0)], 3, "input");
  const Shape block = Shape::filled(b[op.input(0)].rank() - 2, op.options().integer("block_size"));
  op.set_output(b.add(MoveBlocks{MoveBlocks::Depth, kToSpace}, {op.input(0), b.integers(block)}));
}

/// Input 2 has amounts for the axes of the block, which follow the batch. Gives amounts for all axes.
ValueId margins(const OpReader& op, Builder& b) {
  const ir::TensorType& given = b[op.input(2)];
  const Shape expected = {b[op.input(1)].elements(), 2};
  require(compatible(given.shape, expected), "the margins have shape {}, and must have shape {}", given.shape,
          expected);
  const ValueId zeros = b.filled({given.dtype, {b[op.input(0)].rank(), 2}}, 0);
  return b.add(ir::UpdateSlice{}, {zeros, op.input(2), b.integers({1, 0})});
}

void space_to_batch(OpReader& op, Builder& b) {
  const ValueId padded = b.add(ir::Pad{}, {op.input(0), margins(op, b), real_zero(op, b)});
  op.set_output(b.add(MoveBlocks{MoveBlocks::Batch, false}, {padded, op.input(1)}));
}

void batch_to_space(OpReader& op, Builder& b) {
  const ValueId spread = b.add(MoveBlocks{MoveBlocks::Batch, true}, {op.input(0), op.input(1)});
  op.set_output(b.add(ir::Crop{}, {spread, margins(op, b)}));
}

/// Deals out the indices along an axis: the first of each group, then the second of each, and so on.
void channel_shuffle(OpReader& op, Builder& b) {
  require(op.options().has("axis"), "its option axis is missing");
  const ValueId x = op.input(0);
  const int axis = normalize_axis(op.options().integer("axis"), b[x].rank());
  const std::int64_t groups = op.options().integer("num_groups");
  const std::int64_t size = b[x].shape[axis];
  require(groups > 0 && groups <= kMaxDimension, "num_groups is {}, and must be from 1 to {}", groups, kMaxDimension);
  require(size == kUnknown || size % groups == 0, "axis {} has {} channels, which do not make {} equal groups", axis,
          size, groups);
  const ValueId shape = shape_of(b, x);
  const ValueId count = reshaped(b, b.scalar(static_cast<std::int32_t>(groups)), {1});
  const ValueId each = b.add(ir::Binary{ir::Binary::FloorDiv}, {sublist(b, shape, axis, axis + 1), count});
  const ValueId split = b.add(ir::Concat{}, {sublist(b, shape, 0, axis), count, each, sublist(b, shape, axis + 1)});
  PerAxis order = PerAxis::filled(b[x].rank() + 1, 0);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order[axis + 1]);
  const ValueId dealt = b.add(ir::Transpose{}, {b.add(ir::Reshape{}, {x, split}), b.integers(order)});
  const ValueId result = b.add(ir::Reshape{}, {dealt, shape});
  const bool rescales = op.is_quantized(0) && op.input_info(0).quantization != op.output_info().quantization;
  op.set_output(rescales ? add_requantize(b, result, op.input_affine(0), op.output_affine()) : result);
}

}  // namespace

Family rearrange_operators() {
  return {
      {"BATCH_TO_SPACE_ND", batch_to_space},  {"BITCAST", bitcast},
      {"BROADCAST_TO", broadcast_to},         {.name = "CHANNEL_SHUFFLE", .parse = channel_shuffle, .is_custom = true},
      {"DEPTH_TO_SPACE", move_depth<true>},   {"DILATE", as_primitive<ir::Dilate>},
      {"REVERSE_SEQUENCE", reverse_sequence}, {"REVERSE_V2", as_primitive<ir::Reverse>},
      {"SPACE_TO_BATCH_ND", space_to_batch},  {"SPACE_TO_DEPTH", move_depth<false>},
      {"TILE", as_primitive<ir::Tile>},
  };
}

}  // namespace litho::importer
