#pragma once

#include <deque>
#include <set>
#include <vector>

#include "base/function_ref.h"
#include "ir/builder.h"

namespace litho::passes {

using ir::Node;
using ir::ValueId;

/// A graph while passes change it. It knows who makes each value and how often it is read, and drops a pure node as
/// soon as nothing reads it. References to values last as long as the editor, and one to a dropped node until the rule
/// returns.
///
/// Most rules see only **plain** nodes: those with one result, whose tensors all have known shapes, some elements
/// and at most `kMaxPlainRank` axes.
class Editor {
 public:
  static constexpr int kMaxPlainRank = kMaxRank / 2;

  /// Gives a value of the same type to take the place of the node's result, or `ValueId::None` to leave it.
  using Rule = FunctionRef<ValueId(Node&)>;

  Editor(ir::Graph graph, ir::Evaluator evaluate);
  ir::Graph finish() &&;

  const ir::Value& operator[](ValueId id) const { return values_[index_of(id)]; }
  const ir::Value& result(const Node& node) const { return (*this)[node.outputs[0]]; }
  std::vector<const ir::Tensor*> operands(const Node& node) const;
  const std::vector<ValueId>& outputs() const { return outputs_; }
  /// Between rewrites.
  std::size_t node_count() const { return order_.size(); }
  ir::Evaluator evaluator() const { return evaluate_; }

  /// Null unless a plain node makes the value.
  const Node* producer(ValueId id) const;
  const Node* any_producer(ValueId id) const;
  /// Being an output of the graph counts as being read.
  int readers(ValueId id) const { return values_[index_of(id)].readers; }
  bool is_read_once(ValueId id) const { return readers(id) == 1; }
  bool is_plain(const Node& node) const { return !node.outputs.empty() && producer(node.outputs[0]) != nullptr; }
  /// Of plain nodes that the current `rewrite` has passed or added.
  bool runs_later(const Node& a, const Node& b) const { return entry_of(a).position > entry_of(b).position; }

  /// Whether the graph has, or has had, one of these primitives. A pass that needs one can spare itself a sweep.
  template <typename... Primitives>
  bool has_met() const {
    return (primitives_met_.contains(Primitives::kName) || ...);
  }
  bool has_met_bytes() const { return has_met_bytes_; }

  void for_each_node(FunctionRef<void(const Node&)> visit) const;
  /// Offers a rule each plain node in turn, but none that it adds.
  void rewrite(Rule rule) { sweep(rule, /*plain_only=*/true); }
  /// The same for every node.
  void rewrite_any(Rule rule) { sweep(rule, /*plain_only=*/false); }

  // What follows is for rules. Nodes are added just before the one that the rule was offered.

  /// Folds a node whose operands are constants.
  ValueId add(ir::Op op, std::vector<ValueId> inputs);
  /// Adds a node that takes over the file operators of `old`, which is about to lose its readers.
  ValueId rebuild(const Node& old, ir::Op op, std::vector<ValueId> inputs);
  /// The same for a node that has a tail, and so a type that `infer` does not give.
  ValueId rebuild(const Node& old, Node node, const ir::TensorType& type);
  /// Changes an operand of the node that the rule was offered.
  void set_input(int position, ValueId id);

  ValueId constant(const ir::TensorType& type, Buffer elements);
  ValueId integers(const PerAxis& values);

 private:
  /// A node is large, so it stays where it is, and this stands for it.
  struct Entry {
    Node* node = nullptr;  ///< Null once it is dropped.
    bool is_plain = false;
    bool borrows_main_origin = false;  ///< Another node answers for that operator, so it is not handed on.
    std::size_t position = 0;
  };
  struct Slot : ir::Value {
    Entry* producer = nullptr;
    int readers = 0;
    ValueId replacement = ValueId::None;
  };

  Slot& slot(ValueId id) { return values_[index_of(id)]; }
  Entry& entry_of(const Node& node) const { return *values_[index_of(node.outputs[0])].producer; }
  ValueId push(ir::Value value);
  Node& store(Node node);
  Entry& enter(Node& node);
  void schedule(Entry& entry);
  ir::TensorType infer(const Node& node) const;
  ValueId fold(const Node& node);
  bool is_unread(const Node& node) const;
  void drop(Entry& first, Entry* heir);
  void replace(ValueId id, ValueId replacement);
  void resolve(std::vector<ValueId>& ids) const;
  void sweep(Rule rule, bool plain_only);
  void drop_unread(std::size_t first_entry);

  ir::Evaluator evaluate_;
  std::deque<Slot> values_;
  std::vector<Node> first_nodes_;
  std::deque<Node> added_nodes_;
  std::vector<Node*> dropped_nodes_;  ///< By the current rule, which may still look at them.
  std::vector<Node*> spare_nodes_;    ///< Their memory is used again.
  std::deque<Entry> entries_;
  std::vector<Entry*> order_;  ///< In a `rewrite`, only those before the current one.
  std::set<std::string_view> primitives_met_;
  bool has_met_bytes_ = false;
  Entry* current_ = nullptr;
  std::vector<ValueId> inputs_;
  std::vector<ValueId> outputs_;
};

}  // namespace litho::passes
