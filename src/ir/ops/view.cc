#include "ir/ops/view.h"

#include <bitset>

#include "base/fixed_point.h"

namespace litho::ir {
namespace {

PerAxis permute(const PerAxis& values, const Tensor& permutation) {
  const PerAxis order = permutation.integers();
  PerAxis result = values;
  std::bitset<kMaxRank> seen;
  for (int axis = 0; axis < order.rank(); ++axis) {
    const int source = normalize_axis(order[axis], order.rank());
    require(!seen[source], "{} is not a permutation", order);
    seen.set(source);
    result[axis] = values[source];
  }
  return result;
}

/// The indices taken along one axis.
struct Run {
  std::int64_t first = 0;
  std::int64_t count = kUnknown;
  std::int64_t step = 1;
};

void narrow(StridedView& view, int axis, const Run& run) {
  view.offset += run.first * view.strides[axis];
  view.shape[axis] = run.count;
  view.strides[axis] *= run.count > 1 ? run.step : 1;  // A step past the end could overflow.
}

Run slice_run(Operands in, int axis) {
  const std::int64_t extent = in[0].shape[axis];
  if (!in[2].has_data()) {
    return {};
  }
  const std::int64_t size = in[2].integer(axis);
  require(size >= -1, "the size {} for axis {} is negative", size, axis);
  if (!in[1].has_data() || extent == kUnknown) {
    return {0, size};
  }
  const std::int64_t begin = in[1].integer(axis);
  require(begin >= 0 && begin <= extent && size <= extent - begin,
          "a slice from {} of size {} does not fit in axis {} of {}", begin, size, axis, in[0].shape);
  return {begin, size == -1 ? extent - begin : size};
}

bool has(std::uint32_t mask, int entry) { return ((mask >> entry) & 1) != 0; }

/// The run that one entry of a subscript takes along an axis of `extent`.
Run subscript_run(const StridedSlice& slice, Operands in, int entry, std::int64_t extent) {
  const bool open_begin = has(slice.begin_mask, entry);
  const bool open_end = has(slice.end_mask, entry);
  const bool single = has(slice.shrink_mask, entry);
  if (extent == kUnknown || !in[3].has_data() || !(open_begin || in[1].has_data()) ||
      !(open_end || single || in[2].has_data())) {
    return {0, single ? 1 : kUnknown};
  }
  const auto read = [&](int operand) { return std::int64_t{saturate<std::int32_t>(in[operand].integer(entry))}; };
  const std::int64_t step = read(3);
  require(step != 0, "stride {} is zero", entry);
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const std::int64_t highest = lowest + extent;
  const auto wrapped = [&](std::int64_t index) { return index < 0 ? index + extent : index; };
  const std::int64_t begin = open_begin ? (step > 0 ? lowest : highest) : wrapped(read(1));
  if (single) {
    require(begin >= 0 && begin < extent, "index {} is out of range for an axis of size {}", open_begin ? 0 : read(1),
            extent);
    return {begin, 1};
  }
  const std::int64_t first = std::clamp(begin, lowest, highest);
  const std::int64_t end = open_end ? (step > 0 ? highest : lowest)
                                    : std::clamp(wrapped(read(2) + (slice.end_is_length ? first : 0)), lowest, highest);
  const std::int64_t distance = std::max<std::int64_t>(step > 0 ? end - first : first - end, 0);
  return {first, ceil_div(distance, std::abs(step)), step};
}

/// Reads a subscript, calling `take(axis, run)` for each axis that it narrows. Gives the result's shape.
template <typename Take>
Shape read_subscript(const StridedSlice& slice, Operands in, const Take& take) {
  const Shape& input = in[0].shape;
  const std::int64_t entries = in[1].elements();
  require(entries <= 2 * kMaxRank, "a subscript of {} entries is too long", entries);
  const auto is_ellipsis = [&](int entry) { return has(slice.ellipsis_mask, entry); };
  int named_axes = 0;
  int ellipses = 0;
  for (int entry = 0; entry < entries; ++entry) {
    ellipses += is_ellipsis(entry) ? 1 : 0;
    named_axes += is_ellipsis(entry) || has(slice.new_axis_mask, entry) ? 0 : 1;
  }
  require(ellipses <= 1, "a subscript may have one ellipsis, not {}", ellipses);
  require(named_axes <= input.rank(), "a subscript of {} axes does not fit shape {}", named_axes, input);

  Shape shape;
  int axis = 0;
  const auto keep_whole = [&](int count) {
    for (; count > 0; --count) {
      shape.push_back(input[axis++]);
    }
  };
  for (int entry = 0; entry < entries; ++entry) {
    if (is_ellipsis(entry)) {
      keep_whole(input.rank() - named_axes);
    } else if (has(slice.new_axis_mask, entry)) {
      shape.push_back(1);
    } else {
      const Run run = subscript_run(slice, in, entry, input[axis]);
      take(axis++, run);
      if (!has(slice.shrink_mask, entry)) {
        shape.push_back(run.count);
      }
    }
  }
  keep_whole(input.rank() - axis);
  return shape;
}

Run split_run(const SplitPart& split, const Tensor* sizes, std::int64_t extent) {
  if (sizes == nullptr && extent != kUnknown) {
    require(extent % split.parts == 0, "an axis of size {} cannot be cut into {} equal parts", extent, split.parts);
    return {extent / split.parts * split.part, extent / split.parts};
  }
  if (sizes == nullptr || !sizes->has_data()) {
    return {};
  }
  std::int64_t total = 0;
  std::int64_t before = 0;
  int open_part = -1;
  for (int part = 0; part < split.parts; ++part) {
    const std::int64_t size = sizes->integer(part);
    require(size <= kMaxDimension && (size >= 0 || (size == -1 && open_part < 0)), "part {} cannot have size {}", part,
            size);
    open_part = size == -1 ? part : open_part;
    total += std::max<std::int64_t>(size, 0);
    before = part < split.part ? total : before;
  }
  if (extent == kUnknown) {
    return {0, sizes->integer(split.part)};
  }
  require(open_part < 0 ? total == extent : total <= extent, "parts of {} in all do not make an axis of size {}", total,
          extent);
  const std::int64_t rest = extent - total;
  return {before + (open_part < split.part ? rest : 0), open_part == split.part ? rest : sizes->integer(split.part)};
}

Run crop_run(Operands in, int axis) {
  const std::int64_t extent = in[0].shape[axis];
  if (!in[1].has_data() || extent == kUnknown) {
    return {};
  }
  const std::int64_t before = in[1].integer(std::int64_t{2} * axis);
  const std::int64_t after = in[1].integer(std::int64_t{2} * axis + 1);
  require(before >= 0 && after >= 0 && after <= extent - before, "axis {} of {} cannot be cropped by {} and {}", axis,
          in[0].shape, before, after);
  return {before, extent - before - after};
}

}  // namespace

void StridedView::expect_inside(const TensorType& type) const {
  std::int64_t lowest = offset;
  std::int64_t highest = offset;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    (strides[axis] < 0 ? lowest : highest) += (shape[axis] - 1) * strides[axis];
  }
  require(type.is_static() && element_count(shape) > 0 && lowest >= 0 && highest < type.elements(),
          "a view of shape {} and strides {} does not lie inside {}", shape, strides, to_string(type));
}

Types ComposedView::infer(Operands in) const {
  walk.expect_inside(in[0]);
  same_size(element_count(walk.shape), element_count(shape), "sizes of the result and of its view");
  return {{in[0].dtype, shape}};
}

Types Transpose::infer(Operands in) {
  expect_integers(in[1], in[0].rank(), "permutation");
  return {in[1].has_data() ? TensorType{in[0].dtype, permute(in[0].shape, in[1])}
                           : TensorType::of_unknown_shape(in[0].dtype, in[0].rank())};
}

StridedView Transpose::view(Operands in) {
  return {permute(in[0].shape, in[1]), permute(row_major_strides(in[0].shape), in[1])};
}

Types Slice::infer(Operands in) {
  TensorType type = in[0];
  expect_integers(in[1], type.rank(), "beginnings");
  expect_integers(in[2], type.rank(), "sizes");
  for (int axis = 0; axis < type.rank(); ++axis) {
    type.shape[axis] = slice_run(in, axis).count;
  }
  return {type};
}

StridedView Slice::view(Operands in) {
  StridedView view = StridedView::whole(in[0].shape);
  for (int axis = 0; axis < in[0].rank(); ++axis) {
    narrow(view, axis, slice_run(in, axis));
  }
  return view;
}

Types StridedSlice::infer(Operands in) const {
  expect_integers(in[1], in[3].elements(), "beginnings");
  expect_integers(in[2], in[1].elements(), "ends");
  expect_integers(in[3], in[2].elements(), "strides");
  if (!in[1].is_static()) {
    return {TensorType::of_unknown_rank(in[0].dtype, in[0].rank())};
  }
  return {{in[0].dtype, read_subscript(*this, in, [](int, const Run&) {})}};
}

StridedView StridedSlice::view(Operands in) const {
  StridedView view = StridedView::whole(in[0].shape);
  read_subscript(*this, in, [&](int axis, const Run& run) { narrow(view, axis, run); });
  return view;
}

Types SplitPart::infer(Operands in) const {
  TensorType type = in[0];
  expect_integers(in[1], 1, "axis");
  if (const Tensor* sizes = in.optional(2)) {
    expect_integers(*sizes, parts, "sizes");
  }
  if (!in[1].has_data()) {
    return {TensorType::of_unknown_shape(type.dtype, type.rank())};
  }
  const int axis = normalize_axis(in[1].integer(0), type.rank());
  type.shape[axis] = split_run(*this, in.optional(2), type.shape[axis]).count;
  return {type};
}

StridedView SplitPart::view(Operands in) const {
  StridedView view = StridedView::whole(in[0].shape);
  const int axis = normalize_axis(in[1].integer(0), in[0].rank());
  narrow(view, axis, split_run(*this, in.optional(2), view.shape[axis]));
  return view;
}

Types Crop::infer(Operands in) {
  TensorType type = in[0];
  expect_integers(in[1], std::int64_t{2} * type.rank(), "amounts to crop");
  for (int axis = 0; axis < type.rank(); ++axis) {
    type.shape[axis] = crop_run(in, axis).count;
  }
  return {type};
}

StridedView Crop::view(Operands in) {
  StridedView view = StridedView::whole(in[0].shape);
  for (int axis = 0; axis < in[0].rank(); ++axis) {
    narrow(view, axis, crop_run(in, axis));
  }
  return view;
}

}  // namespace litho::ir
