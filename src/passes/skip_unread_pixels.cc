#include <unordered_map>

#include "passes/match.h"
#include "passes/passes.h"
#include "passes/views.h"
#include "passes/windows.h"

namespace litho::passes {
namespace {

/// Bounds how far a stride moves up the graph.
constexpr int kMaxLayers = 10;

/// The strides of a convolution or pool that reads one pixel for each that it writes, and no padding.
std::optional<PerAxis> pointwise_strides(const Editor& editor, const Node& node) {
  if (!node.op.is<ir::Conv, ir::Pool>() || !editor.is_plain(node)) {
    return std::nullopt;
  }
  const auto* pool = node.op.as<ir::Pool>();
  const ir::Window window = explicit_window(editor, node);
  if (element_count(pool != nullptr ? pool->taps : editor[node.inputs[1]].shape.slice(1, window.rank() + 1)) != 1) {
    return std::nullopt;
  }
  PerAxis strides;
  for (int axis = 0; axis < window.rank(); ++axis) {
    if (window.axes[axis].pad_before != 0 || window.axes[axis].pad_after != 0) {
      return std::nullopt;
    }
    strides.push_back(std::min(window.axes[axis].stride, editor[node.inputs[0]].shape[axis + 1]));
  }
  return strides;
}

/// Rebuilds what makes an image, to make only the pixels at multiples of some strides.
class Subsampler {
 public:
  Subsampler(Editor& editor, const PerAxis& strides) : editor_(editor), strides_(strides) {}

  /// Whether the strides can move up from a node into a convolution.
  bool saves_work(const Node* node, int depth = 0) const {
    if (node == nullptr || depth == kMaxLayers || editor_.result(*node).rank() != strides_.rank() + 2) {
      return false;
    }
    if (node->op.is<ir::Conv>()) {
      return true;
    }
    const ir::Value& result = editor_.result(*node);
    const auto fits = [&](ValueId id) {
      return editor_[id].shape == result.shape || is_per_channel(editor_[id], result);
    };
    const auto leads_on = [&](ValueId id) {
      return editor_[id].shape == result.shape && saves_work(owned(id), depth + 1);
    };
    return is_elementwise(*node) && std::ranges::all_of(node->inputs, fits) &&
           std::ranges::any_of(node->inputs, leads_on);
  }

  /// Of a node that `saves_work`.
  ValueId rebuild(const Node& node, int depth = 0) {
    ir::Op op = node.op;
    std::vector<ValueId> inputs = node.inputs;
    if (auto* conv = op.as<ir::Conv>()) {
      if (pointwise_strides(editor_, node) == PerAxis::filled(strides_.rank(), 1) &&
          saves_work(owned(inputs[0]), depth + 1)) {
        inputs[0] = subsampled(inputs[0], depth + 1);
      } else {
        conv->window = explicit_window(editor_, node);
        for (int axis = 0; axis < strides_.rank(); ++axis) {
          conv->window.axes[axis].stride *= strides_[axis];
        }
      }
    } else {
      for (ValueId& id : inputs) {
        id = editor_[id].shape == editor_.result(node).shape ? subsampled(id, depth + 1) : id;
      }
    }
    return editor_.rebuild(node, std::move(op), std::move(inputs));
  }

 private:
  const Node* owned(ValueId id) const { return editor_.is_read_once(id) ? editor_.producer(id) : nullptr; }

  ValueId subsampled(ValueId id, int depth) {
    if (saves_work(owned(id), depth)) {
      return rebuild(*owned(id), depth);
    }
    StridedView walk = StridedView::whole(editor_[id].shape);
    for (int axis = 0; axis < strides_.rank(); ++axis) {
      walk.shape[axis + 1] = ceil_div(walk.shape[axis + 1], strides_[axis]);
      walk.strides[axis + 1] *= strides_[axis];
    }
    return add_view(editor_, id, walk, walk.shape);
  }

  Editor& editor_;
  PerAxis strides_;
};

/// The readers of an image that skip the same pixels as its first such reader.
struct Demand {
  PerAxis strides;
  int readers = 0;
  ValueId subsampled = ValueId::None;
};

}  // namespace

void skip_unread_pixels(Editor& editor) {
  if (!editor.has_met<ir::Conv>()) {
    return;
  }
  std::unordered_map<ValueId, Demand> demands;
  editor.for_each_node([&](const Node& node) {
    if (const std::optional<PerAxis> strides = pointwise_strides(editor, node);
        strides && element_count(*strides) > 1) {
      Demand& demand = demands.try_emplace(node.inputs[0], Demand{*strides}).first->second;
      demand.readers += demand.strides == *strides ? 1 : 0;
    }
  });
  std::erase_if(demands, [&](const auto& entry) { return entry.second.readers != editor.readers(entry.first); });

  editor.rewrite([&](const Node& node) {
    const auto found = demands.find(node.inputs[0]);
    if (found == demands.end()) {
      return ValueId::None;
    }
    Demand& demand = found->second;
    if (demand.subsampled == ValueId::None) {
      Subsampler subsampler(editor, demand.strides);
      const Node* source = editor.producer(node.inputs[0]);
      if (!subsampler.saves_work(source)) {
        return ValueId::None;
      }
      demand.subsampled = subsampler.rebuild(*source);
    }
    ir::Op op = node.op;
    auto* pool = op.as<ir::Pool>();
    ir::Window& window = pool != nullptr ? pool->window : op.as<ir::Conv>()->window;
    std::ranges::fill(window.axes, ir::Window::Axis{});
    std::vector<ValueId> inputs = node.inputs;
    inputs[0] = demand.subsampled;
    return editor.rebuild(node, std::move(op), std::move(inputs));
  });
}

}  // namespace litho::passes
