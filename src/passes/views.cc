#include "passes/views.h"

#include <numeric>

#include "passes/match.h"

namespace litho::passes {
namespace {

void add_innermost(StridedView& view, std::int64_t size, std::int64_t stride) {
  view.shape.push_back(size);
  view.strides.push_back(stride);
}

void add_outermost(StridedView& view, std::int64_t size, std::int64_t stride) {
  view.shape.insert(0, size);
  view.strides.insert(0, stride);
}

}  // namespace

StridedView simplified(const StridedView& view) {
  StridedView result = {.offset = view.offset};
  for (int axis = 0; axis < view.shape.rank(); ++axis) {
    const std::int64_t size = view.shape[axis];
    if (size == 1) {
      continue;
    }
    if (result.shape.rank() > 0 && result.strides.back() == size * view.strides[axis]) {
      result.shape.back() *= size;
      result.strides.back() = view.strides[axis];
    } else {
      add_innermost(result, size, view.strides[axis]);
    }
  }
  return result;
}

std::optional<StridedView> with_shape(const StridedView& view, const Shape& shape) {
  if (element_count(shape) != element_count(view.shape)) {
    return std::nullopt;
  }
  StridedView left = simplified(view);
  StridedView result = {shape, Strides::filled(shape.rank(), 0), view.offset};
  for (int axis = shape.rank() - 1, source = left.shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) {
      continue;
    }
    if (left.shape[source] % shape[axis] != 0) {
      return std::nullopt;
    }
    result.strides[axis] = left.strides[source];
    left.strides[source] *= shape[axis];
    left.shape[source] /= shape[axis];
    source -= left.shape[source] == 1 ? 1 : 0;
  }
  return result;
}

// A position in the copy is a number whose digits are indices along the axes of `inner`. Each axis of `outer` is cut
// into pieces that step one digit alone. If no digit ever carries into the next, each piece has one stride.
std::optional<StridedView> compose(const StridedView& inner, const StridedView& outer) {
  const StridedView digits = simplified(inner);
  const StridedView steps = simplified(outer);
  const Strides units = row_major_strides(digits.shape);
  Index lowest = digits.shape;
  for (int digit = 0; digit < units.rank(); ++digit) {
    lowest[digit] = outer.offset / units[digit] % digits.shape[digit];
  }
  Index highest = lowest;
  StridedView result = {.offset = digits.offset + offset_of(lowest, digits.strides)};
  for (int axis = steps.shape.rank() - 1; axis >= 0; --axis) {
    for (std::int64_t left = steps.shape[axis], stride = steps.strides[axis]; left > 1;) {
      if (result.shape.rank() == Editor::kMaxPlainRank) {
        return std::nullopt;
      }
      if (stride == 0) {
        add_outermost(result, left, 0);
        break;
      }
      const auto* unit = std::ranges::find_if(units, [&](std::int64_t size) { return size <= std::abs(stride); });
      const auto digit = static_cast<int>(unit - units.begin());
      const std::int64_t step = stride / *unit;
      const std::int64_t size = std::min(left, ceil_div(digits.shape[digit], std::abs(step)));
      (step < 0 ? lowest : highest)[digit] += (size - 1) * step;
      if (stride % *unit != 0 || size < 2 || left % size != 0 || lowest[digit] < 0 ||
          highest[digit] >= digits.shape[digit]) {
        return std::nullopt;
      }
      add_outermost(result, size, step * digits.strides[digit]);
      left /= size;
      stride *= size;
    }
  }
  return result;
}

StridedView permuted(const StridedView& view, const PerAxis& order) {
  StridedView result = {.offset = view.offset};
  for (const std::int64_t axis : order) {
    add_innermost(result, view.shape[static_cast<int>(axis)], view.strides[static_cast<int>(axis)]);
  }
  return result;
}

PerAxis storage_order(const StridedView& view) {
  PerAxis order = view.shape;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t axis) {
    const auto index = static_cast<int>(axis);
    return std::pair(view.shape[index] == 1 ? std::numeric_limits<std::int64_t>::min() : -view.strides[index], axis);
  });
  return order;
}

StridedView broadcast_view(const Shape& operand, const Shape& shape) {
  return {shape, broadcast_strides(operand, shape.rank())};
}

bool is_in_order(const StridedView& view) {
  const StridedView simple = simplified(view);
  return simple.offset == 0 && (simple.shape.rank() == 0 || simple.strides == Strides{1});
}

std::optional<StridedView> inverse(const StridedView& view, std::int64_t elements) {
  const PerAxis order = storage_order(view);
  if (element_count(view.shape) != elements || !is_in_order(permuted(view, order))) {
    return std::nullopt;
  }
  return permuted(StridedView::whole(view.shape), order);
}

std::optional<StridedView> view_of(const Editor& editor, const Node* node) {
  if (node == nullptr || !editor.is_plain(*node)) {
    return std::nullopt;
  }
  return node->op.visit([&]<typename Primitive>(const Primitive& view) -> std::optional<StridedView> {
    if constexpr (ir::View<Primitive>) {
      const auto is_known = [&](ValueId id) { return id == ValueId::None || editor[id].has_data(); };
      if (std::all_of(node->inputs.begin() + 1, node->inputs.end(), is_known)) {
        return view.view(ir::Operands(editor.operands(*node)));
      }
    }
    return std::nullopt;
  });
}

ValueId add_view(Editor& editor, ValueId id, StridedView walk, const Shape& shape) {
  const auto takes_all = [&] { return is_in_order(walk) && element_count(shape) == editor[id].elements(); };
  const Node* source = editor.producer(unreshaped(editor, id));
  if (const auto inner = takes_all() ? std::nullopt : view_of(editor, source)) {
    if (const auto both = compose(*inner, walk)) {
      id = source->inputs[0];
      walk = *both;
    }
  }
  return takes_all() ? reshaped(editor, id, shape)
                     : editor.add(ir::ComposedView{simplified(walk), shape}, {unreshaped(editor, id)});
}

}  // namespace litho::passes
