#pragma once

#include "passes/editor.h"

namespace litho::passes {

/// The window of a plain convolution or pool, with all its padding stated. It has none that no tap reaches.
inline ir::Window explicit_window(const Editor& editor, const Node& node) {
  const auto* pool = node.op.as<ir::Pool>();
  const ir::Window& window = pool != nullptr ? pool->window : node.op.as<ir::Conv>()->window;
  ir::Window result;
  for (int axis = 0; axis < window.rank(); ++axis) {
    const std::int64_t taps = pool != nullptr ? pool->taps[axis] : editor[node.inputs[1]].shape[axis + 1];
    const ir::Sweep sweep = window.sweep(axis, editor[node.inputs[0]].shape[axis + 1], taps);
    const std::int64_t overhang = sweep.source(sweep.output - 1, taps - 1) + 1 - sweep.input;
    result.axes.push_back({sweep.stride, sweep.dilation, sweep.padding, std::max<std::int64_t>(overhang, 0)});
  }
  return result;
}

/// A convolution, and the clamp that may follow it as its fused activation, with no other reader of either.
class ActivatedConv {
 public:
  ActivatedConv(const Editor& editor, ValueId id) : conv_(editor.is_read_once(id) ? editor.producer(id) : nullptr) {
    if (conv_ != nullptr && conv_->op.is<ir::Clamp>()) {
      clamp_ = conv_;
      conv_ = editor.is_read_once(clamp_->inputs[0]) ? editor.producer(clamp_->inputs[0]) : nullptr;
    }
  }

  /// Null if the value is not made so.
  const Node* conv() const { return conv_ != nullptr && conv_->op.is<ir::Conv>() ? conv_ : nullptr; }

  /// The same on another input, with another window.
  ValueId rebuild(Editor& editor, ValueId input, ir::Window window) const {
    std::vector<ValueId> inputs = conv_->inputs;
    inputs[0] = input;
    const ValueId sums = editor.rebuild(*conv_, ir::Conv{std::move(window), conv_->op.as<ir::Conv>()->integer}, inputs);
    return clamp_ != nullptr ? editor.rebuild(*clamp_, clamp_->op, {sums}) : sums;
  }

 private:
  const Node* conv_;
  const Node* clamp_ = nullptr;
};

}  // namespace litho::passes
