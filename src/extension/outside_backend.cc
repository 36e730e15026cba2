#include "extension/outside_backend.h"

#include <map>
#include <set>
#include <utility>

#include "backends/registry.h"
#include "extension/call.h"
#include "extension/view.h"
#include "import/constants.h"
#include "plan/bound_op.h"

namespace litho {
namespace extension {
namespace {

class ClaimedOp final : public plan::BoundOp {
 public:
  ClaimedOp(Operator op, std::int64_t macs, const plan::Backend& backend)
      : op_(std::move(op)), macs_(macs), backend_(backend) {}

  ir::Types infer(ir::Operands /*in*/) const override {
    ir::Types types(op_.outputs.size());
    std::ranges::transform(op_.outputs, types.begin(), importer::stated_type);
    return types;
  }
  std::int64_t macs() const override { return macs_; }
  const plan::Backend& backend() const override { return backend_; }
  const Operator& op() const { return op_; }

 private:
  Operator op_;
  std::int64_t macs_;
  const plan::Backend& backend_;
};

/// The values that the graph gives, or that a node after `last` reads.
std::set<ir::ValueId> read_after(const plan::Site& last) {
  const ir::Graph& graph = *last.graph;
  std::set<ir::ValueId> values(graph.outputs.begin(), graph.outputs.end());
  for (const ir::Node& node : std::span(graph.nodes).subspan(last.node - graph.nodes.data() + 1)) {
    values.insert(node.inputs.begin(), node.inputs.end());
  }
  return values;
}

/// Describes claimed nodes in the terms of the file, and gives `step` the same borders.
Partition describe(std::span<const plan::PlannedNode> nodes, plan::Step& step) {
  Partition partition;
  std::map<ir::ValueId, int> places;
  const auto place = [&](ir::ValueId id, const TensorInfo& info) {
    partition.tensors.push_back(info);
    return places[id] = static_cast<int>(partition.tensors.size()) - 1;
  };
  const std::set<ir::ValueId> needed = read_after(nodes.back().site);
  for (const plan::PlannedNode& planned : nodes) {
    const ir::Node& node = *planned.site.node;
    const Operator& op = static_cast<const ClaimedOp*>(plan::BoundOp::of(node))->op();
    Partition::Node described = {op, node.origins[0].subgraph, node.origins[0].index};
    for (std::size_t position = 0; position < op.inputs.size(); ++position) {
      const ir::ValueId id = node.inputs[position];
      const std::optional<TensorInfo>& input = op.inputs[position];
      if (input && !places.contains(id)) {
        place(id, *input);
        if (!input->is_constant) {
          partition.inputs.push_back(places[id]);
          step.inputs.push_back(id);
        }
      }
      described.inputs.push_back(input ? places[id] : -1);
    }
    for (std::size_t position = 0; position < op.outputs.size(); ++position) {
      const ir::ValueId id = node.outputs[position];
      described.outputs.push_back(place(id, op.outputs[position]));
      if (needed.contains(id)) {
        partition.outputs.push_back(places[id]);
        step.outputs.push_back(id);
      }
    }
    partition.nodes.push_back(std::move(described));
    step.nodes.push_back(&node);
  }
  return partition;
}

std::vector<DType> dtypes_of(const Partition& partition, const std::vector<int>& places) {
  std::vector<DType> dtypes(places.size());
  std::ranges::transform(places, dtypes.begin(), [&](int place) { return partition.tensors[place].dtype; });
  return dtypes;
}

}  // namespace

OutsideBackend::OutsideBackend(litho::Backend backend)
    : backend_(std::move(backend)), who_(fmt::format("the backend {}", quote(backend_.info.name))) {
  BackendInfo& info = backend_.info;
  info.description = printable(info.description);
  info.unavailable = printable(info.unavailable);
  info.capabilities.dynamic_shapes = false;
}

std::variant<ir::Foreign, plan::Refusal> OutsideBackend::claim(const Offer& offer) const {
  Operator op = offer.op;
  if (const std::string reason = call(who_, backend_.refusal, op); !reason.empty()) {
    return plan::Refusal{printable(reason)};
  }
  if (offer.is_lacking && backend_.shapes) {
    const ir::Types types = call_shapes("the shape function of " + who_, backend_.shapes, op, false);
    for (std::size_t position = 0; position < types.size(); ++position) {
      update(op.outputs[position], {types[position]});
    }
  } else if (offer.is_lacking && offer.is_resized) {
    return plan::Refusal{"it has no shape function, and the operator's inputs have other shapes than in the file"};
  }
  return ir::Foreign{std::make_shared<const ClaimedOp>(std::move(op), offer.macs, *this)};
}

plan::Lowering OutsideBackend::lower(const plan::Site& site) const {
  if (plan::BoundOp::of(*site.node) != nullptr) {
    return plan::Plan{};
  }
  return plan::Refusal{"it is offered no operator with state, strings, block scales or shapes that depend on data"};
}

std::vector<plan::Step> OutsideBackend::build(std::span<const plan::PlannedNode> partition,
                                              plan::Resources& /*resources*/) const {
  std::vector<plan::Step> steps(1);
  const Partition described = describe(partition, steps[0]);
  litho::Kernel kernel = call("its build function", backend_.build, described);
  require(static_cast<bool>(kernel), "its build function gave no kernel");
  steps[0].kernel_name = "partition";
  steps[0].kernel =
      std::make_unique<ForeignKernel>(fmt::format("{}, in the partition that begins here", who_), std::move(kernel),
                                      dtypes_of(described, described.inputs), dtypes_of(described, described.outputs));
  return steps;
}

}  // namespace extension

void register_backend(Backend backend) {
  constexpr std::string_view kAllowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const std::string name = backend.info.name;
  require(!name.empty() && name.find_first_not_of(kAllowed) == std::string::npos,
          "a backend's name is made of ASCII letters, digits, '-' and '_', unlike {}", quote(name));
  require(backend.refusal && backend.build, "the backend {} has no {} function", quote(name),
          backend.refusal ? "build" : "refusal");
  replace_backend(name, std::make_shared<const extension::OutsideBackend>(std::move(backend)));
}

void unregister_backend(std::string_view name) { replace_backend(name, nullptr); }

}  // namespace litho
