#include "passes/match.h"
#include "passes/passes.h"
#include "passes/windows.h"

namespace litho::passes {
namespace {

/// Two amounts for each axis of an image, or nothing unless they are constants that leave its batch and channels alone.
using Margins = std::optional<std::vector<std::int64_t>>;

Margins spatial(std::vector<std::int64_t> amounts) {
  const bool is_spatial =
      amounts.size() > 4 && amounts[0] == 0 && amounts[1] == 0 && amounts.end()[-2] == 0 && amounts.back() == 0;
  return is_spatial ? Margins(std::move(amounts)) : std::nullopt;
}

/// Of a node that pads or crops an image.
Margins margins_of(const Editor& editor, const Node& node) {
  const ir::Value& amounts = editor[node.inputs[1]];
  if (!amounts.has_data() || editor.result(node).rank_is_guess) {
    return std::nullopt;
  }
  std::vector<std::int64_t> margins(amounts.elements());
  std::ranges::generate(margins, [&, index = 0]() mutable { return amounts.integer(index++); });
  return spatial(std::move(margins));
}

/// Of a pad whose result becomes `image` by gaining or losing axes of size 1, as around a convolution in one dimension.
Margins reshaped_margins_of(const Editor& editor, const Node& pad, const Shape& image) {
  const Shape& padded = editor.result(pad).shape;
  const ir::Value& amounts = editor[pad.inputs[1]];
  std::vector<std::int64_t> margins(std::size_t{2} * image.rank());
  for (int axis = 0, source = 0; axis < image.rank(); ++axis) {
    if (image[axis] == 1) {
      continue;
    }
    while (padded[source] == 1) {
      ++source;
    }
    if (padded[source] != image[axis] || !amounts.has_data()) {
      return std::nullopt;
    }
    for (const std::int64_t side : {0, 1}) {
      margins[std::int64_t{2} * axis + side] = amounts.integer(std::int64_t{2} * source + side);
    }
    ++source;
  }
  return spatial(std::move(margins));
}

/// `sign` is 1 for margins to pad by, and -1 for margins to crop by.
void add_padding(ir::Window& window, const std::vector<std::int64_t>& margins, int sign) {
  for (std::size_t axis = 0; axis < window.axes.size(); ++axis) {
    window.axes[axis].pad_before += sign * margins[2 * axis + 2];
    window.axes[axis].pad_after += sign * margins[2 * axis + 3];
  }
}

/// The stored number that a node, or null, pads with, if that is a float32 or quantised constant.
std::optional<double> filler_of(const Editor& editor, const Node* node) {
  const auto* pad = primitive<ir::Pad>(node);
  if (pad == nullptr || pad->mode != ir::Pad::Constant || !editor[node->inputs[2]].has_data()) {
    return std::nullopt;
  }
  const ir::Value& value = editor[node->inputs[2]];
  return value.dtype == DType::Float32 ? *value.read<float>() : static_cast<double>(value.integer(0));
}

void fold_into_conv(Editor& editor, const Node& node, ir::Conv& conv) {
  const ValueId image = node.inputs[0];
  const bool is_reshaped = unreshaped(editor, image) != image;
  const Node* pad = is_reshaped ? editor.producer(unreshaped(editor, image)) : editor.any_producer(image);
  if (filler_of(editor, pad) != (conv.integer ? conv.integer->input_zero_point : 0)) {
    return;
  }
  Shape shape = editor[image].shape;
  if (const Margins margins = is_reshaped ? reshaped_margins_of(editor, *pad, shape) : margins_of(editor, *pad)) {
    add_padding(conv.window, *margins, 1);
    for (std::size_t index = 0; index < margins->size(); ++index) {
      shape[static_cast<int>(index / 2)] -= (*margins)[index];
    }
    editor.set_input(0, is_reshaped ? reshaped(editor, pad->inputs[0], shape) : pad->inputs[0]);
  }
}

/// A stored number that no element of a value is below.
double lower_bound_of(const Editor& editor, ValueId id) {
  const Node* node = editor.producer(unreshaped(editor, id));
  if (const auto* conv = primitive<ir::Conv>(node); conv != nullptr && conv->integer) {
    return conv->integer->range.min;
  }
  const double lowest = editor[id].dtype == DType::Float32 ? -HUGE_VAL : range_of(editor[id].dtype).min;
  const auto* clamp = primitive<ir::Clamp>(node);
  return clamp != nullptr ? clamp->min : lowest;
}

/// Padding that no element is below changes no maximum, so long as each window has an element.
void fold_into_maximum(Editor& editor, const Node& node, ir::Pool& pool) {
  const Node* pad = editor.producer(node.inputs[0]);
  const std::optional<double> filler = filler_of(editor, pad);
  const Margins margins =
      filler && *filler <= lower_bound_of(editor, pad->inputs[0]) ? margins_of(editor, *pad) : std::nullopt;
  if (!margins) {
    return;
  }
  ir::Window window = explicit_window(editor, node);
  add_padding(window, *margins, 1);
  for (int axis = 0; axis < window.rank(); ++axis) {
    const ir::Window::Axis& along = window.axes[axis];
    if (along.dilation != 1 || std::max(along.pad_before, along.pad_after) >= pool.taps[axis]) {
      return;
    }
  }
  pool.window = std::move(window);
  editor.set_input(0, pad->inputs[0]);
}

ValueId fold_crop(Editor& editor, const Node& crop) {
  const ActivatedConv layer(editor, crop.inputs[0]);
  const Margins margins = layer.conv() != nullptr ? margins_of(editor, crop) : std::nullopt;
  if (!margins) {
    return ValueId::None;
  }
  ir::Window window = explicit_window(editor, *layer.conv());
  add_padding(window, *margins, -1);
  const auto fits = [](const ir::Window::Axis& axis) {
    return axis.stride == 1 && axis.pad_before >= 0 && axis.pad_after >= 0;
  };
  return std::ranges::all_of(window.axes, fits) ? layer.rebuild(editor, layer.conv()->inputs[0], window)
                                                : ValueId::None;
}

}  // namespace

void fold_padding(Editor& editor) {
  if (!editor.has_met<ir::Conv, ir::Pool>()) {
    return;
  }
  editor.rewrite_any([&](Node& node) {
    auto* pool = node.op.as<ir::Pool>();
    if (auto* conv = node.op.as<ir::Conv>()) {
      fold_into_conv(editor, node, *conv);
    } else if (pool != nullptr && pool->function == ir::Pool::Max && editor.is_plain(node)) {
      fold_into_maximum(editor, node, *pool);
    }
    return node.op.is<ir::Crop>() && editor.is_plain(node) ? fold_crop(editor, node) : ValueId::None;
  });
}

}  // namespace litho::passes
