#include <numeric>

#include "passes/match.h"
#include "passes/passes.h"

namespace litho::passes {
namespace {

constexpr int kEntries = 256;
/// Bounds the work for one table.
constexpr int kMaxNodes = 32;

/// The nodes between one 8-bit tensor, the source, and a result.
class Formula {
 public:
  Formula(const Editor& editor, const Node& root) : editor_(editor), is_complete_(gather(root)) {}

  /// A lone node stays as it is, since its own kernel is as fast.
  bool is_worth_a_table() const { return is_complete_ && source_ != ValueId::None && nodes_.size() > 1; }
  ValueId source() const { return source_; }

  /// Runs the nodes on every byte. Throws `Error` if they fail on one.
  ir::Lookup tabulate() const {
    ir::Builder builder(editor_.evaluator());
    std::array<std::uint8_t, kEntries> bytes = {};
    std::iota(bytes.begin(), bytes.end(), 0);
    const SharedBytes samples = SharedBytes::adopt(Buffer::copy_of(std::as_bytes(std::span(bytes))));
    std::vector<std::pair<ValueId, ValueId>> sampled = {
        {source_, builder.constant({editor_[source_].dtype, {kEntries}}, samples)}};
    for (const Node* node : nodes_) {
      std::vector<ValueId> inputs;
      for (const ValueId id : node->inputs) {
        const auto found = std::ranges::find(sampled, unreshaped(editor_, id), &std::pair<ValueId, ValueId>::first);
        inputs.push_back(found != sampled.end() ? found->second : builder.constant(editor_[id]));
      }
      sampled.emplace_back(node->outputs[0], builder.add(node->op, std::move(inputs)));
    }
    const ir::Value& results = builder[sampled.back().second];
    std::copy_n(results.read<std::uint8_t>(), kEntries, bytes.begin());
    return {results.dtype, bytes};
  }

 private:
  bool is_scalar(ValueId id) const { return editor_[id].has_data() && editor_[id].elements() == 1; }

  /// Whether an 8-bit value is just a step on the way: it is read once, and made from one other 8-bit value.
  bool is_step(ValueId id) const {
    const Node* node = sole_producer(editor_, id);
    const auto is_bytes = [&](ValueId input) { return is_8_bit(editor_[input].dtype); };
    return node != nullptr && is_elementwise(*node) && std::ranges::all_of(node->inputs, is_bytes) &&
           std::ranges::count_if(node->inputs, [&](ValueId input) { return !is_scalar(input); }) == 1;
  }

  bool gather(const Node& node) {
    if (std::ranges::count(nodes_, &node) != 0) {
      return true;
    }
    if (!is_elementwise(node) || ++visited_ > kMaxNodes) {
      return false;
    }
    const std::int64_t elements = editor_.result(node).elements();
    const auto gather_input = [&](ValueId id) {
      return is_scalar(id) || (editor_[id].elements() == elements && gather(id));
    };
    if (!std::ranges::all_of(node.inputs, gather_input)) {
      return false;
    }
    nodes_.push_back(&node);
    return true;
  }

  /// Other readers of a wider value do not matter, so keeping a float tensor cannot change an 8-bit result.
  bool gather(ValueId id) {
    const ValueId made = unreshaped(editor_, id);
    if (is_8_bit(editor_[id].dtype) && !is_step(id)) {
      source_ = source_ == ValueId::None ? made : source_;
      return source_ == made;
    }
    return editor_.producer(made) != nullptr && gather(*editor_.producer(made));
  }

  const Editor& editor_;
  std::vector<const Node*> nodes_;  ///< Each after those that it reads.
  ValueId source_ = ValueId::None;
  int visited_ = 0;
  bool is_complete_;
};

}  // namespace

void make_tables(Editor& editor) {
  if (!editor.has_met_bytes()) {
    return;
  }
  editor.rewrite([&](const Node& node) {
    const ir::Value& result = editor.result(node);
    if (!is_8_bit(result.dtype)) {
      return ValueId::None;
    }
    const Formula formula(editor, node);
    if (!formula.is_worth_a_table()) {
      return ValueId::None;
    }
    try {
      return reshaped(editor, editor.add(formula.tabulate(), {formula.source()}), result.shape);
    } catch (const Error&) {
      return ValueId::None;  // Such as a division by zero, which must fail only the runs that meet it.
    }
  });
}

}  // namespace litho::passes
