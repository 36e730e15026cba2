#include "passes/editor.h"

#include <utility>

namespace litho::passes {
namespace {

/// Appends the shorter list to the longer, so that a long chain is absorbed in linear time.
void absorb(std::vector<ir::Origin>& origins, std::vector<ir::Origin> more) {
  const std::size_t main = more.size() > origins.size() ? more.size() : 0;
  if (main != 0) {
    std::swap(origins, more);
  }
  origins.insert(origins.end(), more.begin(), more.end());
  std::swap(origins[0], origins[main]);
}

std::pair<int, int> place_of(ir::Origin origin) { return {origin.subgraph, origin.index}; }

/// Lists each node's other operators once, in the file's order, and without those that have a node of their own.
void tidy_origins(std::vector<Node>& nodes) {
  std::vector<std::pair<int, int>> mains;
  for (const Node& node : nodes) {
    if (node.op.role() != ir::Role::Alias) {
      mains.push_back(place_of(node.origins[0]));
    }
  }
  std::ranges::sort(mains);
  for (Node& node : nodes) {
    std::vector<ir::Origin>& origins = node.origins;
    const auto is_main = [&](ir::Origin origin) { return std::ranges::binary_search(mains, place_of(origin)); };
    origins.erase(std::remove_if(origins.begin() + 1, origins.end(), is_main), origins.end());
    std::ranges::sort(origins.begin() + 1, origins.end(), {}, place_of);
    origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
  }
}

}  // namespace

Editor::Editor(ir::Graph graph, ir::Evaluator evaluate)
    : evaluate_(evaluate),
      first_nodes_(std::move(graph.nodes)),
      inputs_(std::move(graph.inputs)),
      outputs_(std::move(graph.outputs)) {
  for (ir::Value& value : graph.values) {
    push(std::move(value));
  }
  for (Node& node : first_nodes_) {
    enter(node);
  }
  for (const ValueId id : outputs_) {
    ++slot(id).readers;
  }
  drop_unread(0);
}

ir::Graph Editor::finish() && {
  ir::Graph graph = {.inputs = std::move(inputs_), .outputs = std::move(outputs_)};
  graph.values.reserve(values_.size());
  for (Slot& value : values_) {
    if (value.readers == 0) {
      value.data = nullptr;
      value.owner.reset();
    }
    graph.values.push_back(std::move(static_cast<ir::Value&>(value)));
  }
  graph.nodes.reserve(order_.size());
  for (const Entry* entry : order_) {
    std::vector<ir::Origin>& origins = entry->node->origins;
    // A node that a pass added is better known by what it absorbed than by the operator that it was added for.
    if (entry->borrows_main_origin && origins.size() > 1 && std::ranges::count(origins, origins[0]) == 1) {
      origins.erase(origins.begin());
    }
    graph.nodes.push_back(std::move(*entry->node));
  }
  tidy_origins(graph.nodes);
  return graph;
}

std::vector<const ir::Tensor*> Editor::operands(const Node& node) const {
  std::vector<const ir::Tensor*> tensors(node.inputs.size());
  std::ranges::transform(node.inputs, tensors.begin(),
                         [&](ValueId id) { return id == ValueId::None ? nullptr : &(*this)[id]; });
  return tensors;
}

const Node* Editor::producer(ValueId id) const {
  const Entry* entry = values_[index_of(id)].producer;
  return entry != nullptr && entry->is_plain ? entry->node : nullptr;
}

const Node* Editor::any_producer(ValueId id) const {
  const Entry* entry = values_[index_of(id)].producer;
  return entry != nullptr ? entry->node : nullptr;
}

void Editor::for_each_node(FunctionRef<void(const Node&)> visit) const {
  for (const Entry* entry : order_) {
    visit(*entry->node);
  }
}

void Editor::sweep(Rule rule, bool plain_only) {
  const std::size_t first_added = entries_.size();
  for (Entry* entry : std::exchange(order_, {})) {
    current_ = entry;
    Node& node = *entry->node;
    resolve(node.inputs);
    const ValueId replacement = entry->is_plain || !plain_only ? rule(node) : ValueId::None;
    schedule(*entry);
    if (replacement != ValueId::None && replacement != node.outputs[0]) {
      replace(node.outputs[0], replacement);
    }
    spare_nodes_.insert(spare_nodes_.end(), dropped_nodes_.begin(), dropped_nodes_.end());
    dropped_nodes_.clear();
  }
  resolve(outputs_);
  drop_unread(first_added);
}

ValueId Editor::add(ir::Op op, std::vector<ValueId> inputs) {
  Node node = {std::move(op), std::move(inputs), {}, {}, {current_->node->origins[0]}};
  if (const ValueId folded = fold(node); folded != ValueId::None) {
    return folded;
  }
  node.outputs = {push({{infer(node)}})};
  Entry& entry = enter(store(std::move(node)));
  entry.borrows_main_origin = true;
  return entry.node->outputs[0];
}

ValueId Editor::rebuild(const Node& old, ir::Op op, std::vector<ValueId> inputs) {
  Node node = {std::move(op), std::move(inputs)};
  const ir::TensorType type = infer(node);
  return rebuild(old, std::move(node), type);
}

ValueId Editor::rebuild(const Node& old, Node node, const ir::TensorType& type) {
  Entry& former = entry_of(old);
  node.outputs = {push({{type}})};
  node.origins = std::exchange(former.node->origins, {old.origins[0]});
  Entry& entry = enter(store(std::move(node)));
  entry.borrows_main_origin = std::exchange(former.borrows_main_origin, true);
  return entry.node->outputs[0];
}

void Editor::set_input(int position, ValueId id) {
  ++slot(id).readers;
  Slot& former = slot(std::exchange(current_->node->inputs[position], id));
  if (--former.readers == 0 && former.producer != nullptr) {
    drop(*former.producer, current_);
  }
}

ValueId Editor::constant(const ir::TensorType& type, Buffer elements) {
  const SharedBytes shared = SharedBytes::adopt(std::move(elements));
  return push({{type, const_cast<std::byte*>(shared.bytes.data())}, shared.owner});
}

ValueId Editor::integers(const PerAxis& values) {
  return constant({DType::Int64, {values.rank()}}, Buffer::copy_of(std::as_bytes(std::span(values))));
}

ValueId Editor::push(ir::Value value) {
  values_.push_back({std::move(value)});
  return static_cast<ValueId>(values_.size() - 1);
}

Node& Editor::store(Node node) {
  if (spare_nodes_.empty()) {
    return added_nodes_.emplace_back(std::move(node));
  }
  Node& spare = *spare_nodes_.back();
  spare_nodes_.pop_back();
  return spare = std::move(node);
}

Editor::Entry& Editor::enter(Node& node) {
  const auto is_plain_tensor = [&](ValueId id) {
    const ir::Value& value = (*this)[id];
    const bool is_list_of_no_sizes = value.has_data() && id != node.inputs[0] && node.op.role() == ir::Role::Alias;
    return value.is_static() && value.rank() <= kMaxPlainRank && (value.elements() > 0 || is_list_of_no_sizes);
  };
  Entry& entry = entries_.emplace_back(Entry{&node});
  entry.is_plain = node.outputs.size() == 1 && !node.inputs.empty() && node.inputs[0] != ValueId::None &&
                   is_plain_tensor(node.outputs[0]);
  for (const ValueId id : node.inputs) {
    if (id != ValueId::None) {
      ++slot(id).readers;
      entry.is_plain = entry.is_plain && is_plain_tensor(id);
    }
  }
  for (const ValueId id : node.outputs) {
    slot(id).producer = &entry;
    has_met_bytes_ |= is_8_bit(slot(id).dtype);
  }
  primitives_met_.insert(node.op.name());
  schedule(entry);
  return entry;
}

void Editor::schedule(Entry& entry) {
  entry.position = order_.size();
  order_.push_back(&entry);
}

ir::TensorType Editor::infer(const Node& node) const { return node.op.infer(ir::Operands(operands(node)))[0]; }

ValueId Editor::fold(const Node& node) {
  if (!std::ranges::all_of(node.inputs, [&](ValueId id) { return id != ValueId::None && (*this)[id].has_data(); })) {
    return ValueId::None;
  }
  ir::Builder builder(evaluate_);
  std::vector<ValueId> inputs(node.inputs.size());
  std::ranges::transform(node.inputs, inputs.begin(), [&](ValueId id) { return builder.constant((*this)[id]); });
  const ir::Value& folded = builder[builder.add(node.op, std::move(inputs))];
  return folded.has_data() ? push(folded) : ValueId::None;
}

bool Editor::is_unread(const Node& node) const {
  return std::ranges::all_of(node.outputs, [&](ValueId id) { return readers(id) == 0; }) &&
         (node.op.role() == ir::Role::Pure || node.op.role() == ir::Role::Alias);
}

/// Drops a node if it is pure and unread, and then all that only it read. Their file operators go to `heir`, if any.
void Editor::drop(Entry& first, Entry* heir) {
  for (std::vector<Entry*> pending = {&first}; !pending.empty();) {
    Entry& entry = *pending.back();
    pending.pop_back();
    if (entry.node == nullptr || !is_unread(*entry.node)) {
      continue;
    }
    Node& node = *dropped_nodes_.emplace_back(std::exchange(entry.node, nullptr));
    for (const ValueId id : node.inputs) {
      if (id != ValueId::None && --slot(id).readers == 0 && slot(id).producer != nullptr) {
        pending.push_back(slot(id).producer);
      }
    }
    if (entry.borrows_main_origin) {
      node.origins[0] = node.origins.back();
      node.origins.pop_back();
    }
    if (heir != nullptr) {
      absorb(heir->node->origins, std::move(node.origins));
    }
  }
}

void Editor::replace(ValueId id, ValueId replacement) {
  Slot& from = slot(id);
  Slot& to = slot(replacement);
  LITHO_ASSERT(static_cast<const ir::TensorType&>(from) == to &&
               (to.producer == nullptr || to.producer->node != nullptr));
  from.replacement = replacement;
  to.readers += std::exchange(from.readers, 0);
  to.origin = to.origin == ir::Origin{} ? from.origin : to.origin;
  Entry* heir = to.producer;
  if (heir != nullptr && heir->node->op.role() == ir::Role::Alias && slot(heir->node->inputs[0]).producer != nullptr) {
    heir = slot(heir->node->inputs[0]).producer;
  }
  drop(*from.producer, heir);
}

void Editor::resolve(std::vector<ValueId>& ids) const {
  for (ValueId& id : ids) {
    if (id != ValueId::None && values_[index_of(id)].replacement != ValueId::None) {
      id = values_[index_of(id)].replacement;
    }
  }
}

void Editor::drop_unread(std::size_t first_entry) {
  for (std::size_t index = first_entry; index < entries_.size(); ++index) {
    if (Entry& entry = entries_[index]; entry.node != nullptr && is_unread(*entry.node)) {
      drop(entry, nullptr);
    }
  }
  std::erase_if(order_, [](const Entry* entry) { return entry->node == nullptr; });
}

}  // namespace litho::passes
