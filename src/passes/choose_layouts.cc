/// A model from a channels-first framework has a transpose on each side of each convolution. Between two of them lies
/// a region of nodes that would work in any order of axes. This pass floods each region from a transpose, and gives
/// it that transpose's order if fewer elements are then moved. It only brackets the region's nodes with transposes:
/// `compose_views` cancels those that meet.
///
/// A **layout** is the walk that reads a tensor, in its own order, out of the transposed copy that is to replace it.

#include <unordered_map>
#include <unordered_set>

#include "passes/match.h"
#include "passes/passes.h"
#include "passes/views.h"

namespace litho::passes {
namespace {

Shape with_rank(Shape shape, int rank) {
  while (shape.rank() < rank) {
    shape.insert(0, 1);
  }
  return shape;
}

StridedView transposition(const Shape& shape, const PerAxis& order) {
  return permuted(StridedView::whole(shape), order);
}

StridedView layout_of(const Shape& shape, const PerAxis& order) {
  return simplified(inverse(transposition(shape, order), element_count(shape)).value());
}

/// A node that would work in any order of axes, bar the numbers in its attributes.
class Blind {
 public:
  Blind(const Editor& editor, const Node& node) : editor_(editor), node_(node) {}

  bool is_valid() const {
    if (!editor_.is_plain(node_)) {
      return false;
    }
    // Other reductions depend on the order of their terms by more than a float's rounding.
    const auto* reduce = node_.op.as<ir::Reduce>();
    const bool sums =
        reduce != nullptr && (reduce->function == ir::Reduce::Sum || reduce->function == ir::Reduce::Mean);
    return is_elementwise(node_) || node_.op.is<ir::Concat>() ||
           ((sums || node_.op.is<ir::Pad>()) && editor_[node_.inputs[1]].has_data());
  }

  /// The operands that are laid out, as opposed to amounts and axes.
  std::span<const ValueId> data() const {
    return std::span(node_.inputs).first(node_.op.is<ir::Pad, ir::Reduce>() ? 1 : node_.inputs.size());
  }

  /// Of an operand or the result, with all the node's axes.
  Shape shape(ValueId id) const {
    if (!node_.op.is<ir::Reduce>()) {
      return with_rank(editor_[id].shape, editor_.result(node_).rank());
    }
    Shape kept = editor_[node_.inputs[0]].shape;
    const ir::Reduce::Axes reduced = id == node_.outputs[0] ? reduced_axes() : ir::Reduce::Axes();
    for (int axis = 0; axis < kept.rank(); ++axis) {
      kept[axis] = reduced[axis] ? 1 : kept[axis];
    }
    return kept;
  }

  /// The order that gives one of its tensors a layout. Nothing if that tensor lacks some axes, and cannot tell.
  std::optional<PerAxis> order_for(ValueId id, const StridedView& layout) const {
    const bool is_partial = is_elementwise(node_) ? editor_[id].elements() != editor_.result(node_).elements()
                                                  : node_.op.is<ir::Reduce>() && id == node_.outputs[0];
    const std::optional<StridedView> view = is_partial ? std::nullopt : with_shape(layout, shape(id));
    if (!view) {
      return std::nullopt;
    }
    const PerAxis order = storage_order(*view);
    return !node_.op.is<ir::Reduce>() || reduces_neighbours(order) ? std::optional(order) : std::nullopt;
  }

  /// Adds the node in another order, between transposes.
  ValueId rebuild(Editor& editor, const PerAxis& order) const {
    ir::Op op = node_.op;
    std::vector<ValueId> inputs = node_.inputs;
    for (std::size_t position = 0; position < data().size(); ++position) {
      const StridedView walk = transposition(shape(inputs[position]), order);
      inputs[position] = add_view(editor, inputs[position], walk, walk.shape);
    }
    if (auto* concat = op.as<ir::Concat>()) {
      concat->axis = std::ranges::find(order, normalize_axis(concat->axis, order.rank())) - order.begin();
    } else if (op.is<ir::Pad>()) {
      PerAxis amounts;
      for (const std::int64_t axis : order) {
        amounts.push_back(editor[inputs[1]].integer(2 * axis));
        amounts.push_back(editor[inputs[1]].integer(2 * axis + 1));
      }
      inputs[1] = editor.integers(amounts);
    } else if (op.is<ir::Reduce>()) {
      inputs[1] = editor.integers(reduced_positions(order));
    }
    const ValueId result = node_.outputs[0];
    return add_view(editor, editor.rebuild(node_, std::move(op), std::move(inputs)), layout_of(shape(result), order),
                    editor[result].shape);
  }

 private:
  ir::Reduce::Axes reduced_axes() const { return ir::Reduce::axes(ir::Operands(editor_.operands(node_))); }

  /// Where the reduced axes, bar those of size 1, stand in `order`.
  PerAxis reduced_positions(const PerAxis& order) const {
    const ir::Reduce::Axes reduced = reduced_axes();
    PerAxis positions;
    for (int position = 0; position < order.rank(); ++position) {
      if (const auto axis = static_cast<int>(order[position]);
          reduced[axis] && editor_[node_.inputs[0]].shape[axis] > 1) {
        positions.push_back(position);
      }
    }
    return positions;
  }

  /// Fast kernels reduce only axes that are neighbours.
  bool reduces_neighbours(const PerAxis& order) const {
    const PerAxis positions = reduced_positions(order);
    return positions.rank() > 0 && positions.back() - positions[0] + 1 == positions.rank();
  }

  const Editor& editor_;
  const Node& node_;
};

class Planner {
 public:
  explicit Planner(const Editor& editor) : editor_(editor) {
    editor.for_each_node([&](const Node& node) {
      for (const ValueId id : node.inputs) {
        if (id != ValueId::None && !editor[id].has_data() && !(is_alias(&node) && editor.is_plain(node))) {
          tensors_[unreshaped(editor, id)].readers.push_back({&node, id});
        }
      }
    });
    for (const ValueId id : editor.outputs()) {
      tensors_[unreshaped(editor, id)].readers.push_back({nullptr, id});
    }
  }

  /// Tries the region around a tensor in a layout, unless it has been tried.
  void flood(ValueId seed, const StridedView& layout) {
    gains_.push_back(0);
    reached_.clear();
    reach(seed, simplified(layout));
    for (std::size_t next = 0; next < reached_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
      const ValueId id = reached_[next];
      const Tensor& tensor = tensors_[id];
      claim(editor_.producer(id), id, *tensor.layout);
      for (const auto& [reader, operand] : tensor.readers) {
        claim(reader, operand, *tensor.layout);
      }
    }
    std::vector<const Node*> cancels;
    for (const ValueId id : reached_) {
      gains_.back() += copies_saved(id, cancels) * editor_[id].elements();
    }
    if (gains_.back() > 0) {
      cancelled_.insert(cancels.begin(), cancels.end());
    }
  }

  /// Null if the node is to stay as it is.
  const PerAxis* order_of(const Node& node) const {
    const auto found = claims_.find(&node);
    return found != claims_.end() && gains_[found->second.region] > 0 ? &found->second.order : nullptr;
  }

 private:
  struct Reader {
    const Node* node;  ///< Null for an output of the graph.
    ValueId operand;
  };
  /// A value with all its reshapes.
  struct Tensor {
    std::vector<Reader> readers;
    std::optional<StridedView> layout;
  };
  struct Claim {
    std::size_t region;
    PerAxis order;
  };

  void reach(ValueId id, const StridedView& layout) {
    id = unreshaped(editor_, id);
    if (editor_[id].has_data() || is_in_order(layout)) {
      return;
    }
    Tensor& tensor = tensors_[id];
    if (!tensor.layout) {
      tensor.layout = layout;
      reached_.push_back(id);
    } else if (tensor.layout != layout) {
      gains_.back() -= editor_[id].elements();
    }
  }

  void claim(const Node* node, ValueId id, const StridedView& layout) {
    if (node == nullptr || claims_.contains(node)) {
      return;
    }
    const Blind blind(editor_, *node);
    const bool takes_part = blind.is_valid() && (id == node->outputs[0] || std::ranges::count(blind.data(), id) != 0);
    if (const std::optional<PerAxis> order = takes_part ? blind.order_for(id, layout) : std::nullopt) {
      claims_.emplace(node, Claim{gains_.size() - 1, *order});
      for (const ValueId operand : blind.data()) {
        reach(operand, layout_of(blind.shape(operand), *order));
      }
      reach(node->outputs[0], layout_of(blind.shape(node->outputs[0]), *order));
    }
  }

  bool is_inside(const Node* node) const {
    const auto found = claims_.find(node);
    return found != claims_.end() && found->second.region == gains_.size() - 1;
  }

  /// What a node copies, unless an earlier region has cancelled that copy.
  std::optional<StridedView> live_view(const Node* node) const {
    return cancelled_.contains(node) ? std::nullopt : view_of(editor_, node);
  }

  /// How many fewer times a tensor is copied if the region takes it in its layout. A view can read either form.
  /// Adds the transposes that would then cancel to `cancels`.
  int copies_saved(ValueId id, std::vector<const Node*>& cancels) const {
    const Tensor& tensor = tensors_.at(id);
    const Node* producer = editor_.producer(id);
    int is_still_needed = 0;  // In its own order.
    int is_transposed = 0;    // Into its layout, by a reader.
    bool is_read_inside = false;
    for (const Reader& reader : tensor.readers) {
      if (const std::optional<StridedView> view = live_view(reader.node)) {
        const std::optional<StridedView> undone = inverse(*view, editor_[id].elements());
        if (undone && simplified(*undone) == tensor.layout) {
          is_transposed = 1;
          if (is_inside(producer)) {
            cancels.push_back(reader.node);
          }
        }
      } else if (is_inside(reader.node)) {
        is_read_inside = true;
      } else {
        is_still_needed = 1;
      }
    }
    if (is_inside(producer)) {
      return is_transposed - is_still_needed;
    }
    if (!is_read_inside) {
      return 0;
    }
    const std::optional<StridedView> view = live_view(producer);
    if (!view) {
      return is_transposed - 1;
    }
    if (simplified(*view) != tensor.layout || editor_[producer->inputs[0]].elements() != editor_[id].elements()) {
      return -is_still_needed;
    }
    cancels.push_back(producer);
    return 1 - is_still_needed;
  }

  const Editor& editor_;
  std::unordered_map<ValueId, Tensor> tensors_;
  std::unordered_map<const Node*, Claim> claims_;
  std::unordered_set<const Node*> cancelled_;
  std::vector<std::int64_t> gains_;  ///< For each region, the elements that are no longer moved. The last is current.
  std::vector<ValueId> reached_;     ///< The tensors of the current region.
};

}  // namespace

void choose_layouts(Editor& editor) {
  std::optional<Planner> planner;
  editor.for_each_node([&](const Node& node) {
    const std::optional<StridedView> view = view_of(editor, &node);
    if (const auto undone = view ? inverse(*view, editor[node.inputs[0]].elements()) : std::nullopt) {
      if (!planner) {
        planner.emplace(editor);
      }
      planner->flood(node.inputs[0], *undone);
      planner->flood(node.outputs[0], *view);
    }
  });
  if (planner) {
    editor.rewrite([&](const Node& node) {
      const PerAxis* order = planner->order_of(node);
      return order != nullptr ? Blind(editor, node).rebuild(editor, *order) : ValueId::None;
    });
  }
}

}  // namespace litho::passes
