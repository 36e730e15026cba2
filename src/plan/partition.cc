#include "plan/partition.h"

#include <utility>

#include "ir/readers.h"

#include "plan/bound_op.h"

namespace litho::plan {
namespace {

struct Choice {
  const Backend* backend = nullptr;
  Lowering lowering;
};

Choice choose(const Site& site, const Backends& backends, const Failures& failures) {
  const ir::Op& op = site.node->op;
  if (const auto* stand_in = op.as<ir::StandIn>()) {
    return {nullptr, Refusal{stand_in->reason}};
  }
  if (op.role() == ir::Role::Alias || op.role() == ir::Role::Control) {
    return {nullptr, Plan{}};
  }
  if (const BoundOp* bound = BoundOp::of(*site.node)) {
    return {&bound->backend(), bound->backend().lower(site)};
  }
  std::string reasons;
  for (const auto& backend : backends) {
    const std::optional<Refusal> failure = find_failure(failures, *backend, site.node->origins[0]);
    Lowering lowering = failure ? *failure : backend->lower(site);
    if (const auto* refusal = std::get_if<Refusal>(&lowering)) {
      reasons += fmt::format("{}{}: {}", reasons.empty() ? "" : "; ", backend->name(), refusal->reason);
    } else {
      return {backend.get(), std::move(lowering)};
    }
  }
  return {nullptr, Refusal{reasons}};
}

void collect_refused(const ir::Graph& graph, const Backends& backends, const Failures& failures,
                     std::vector<RefusedNode>& refused) {
  for (const ir::Node& node : graph.nodes) {
    Choice choice = choose(Site(graph, node), backends, failures);
    if (auto* refusal = std::get_if<Refusal>(&choice.lowering)) {
      const auto* stand_in = node.op.as<ir::StandIn>();
      refused.push_back({node.origins[0], std::move(refusal->reason), stand_in != nullptr && stand_in->is_secondary});
    }
    for (const auto& subgraph : node.op.subgraphs()) {
      collect_refused(*subgraph, backends, failures, refused);
    }
  }
}

}  // namespace

std::optional<Refusal> find_failure(const Failures& failures, const Backend& backend, ir::Origin origin) {
  for (const Failure& failure : failures) {
    if (failure.backend == &backend && failure.origin == origin) {
      return Refusal{"it failed to build: " + failure.reason};
    }
  }
  return std::nullopt;
}

std::vector<Partition> partition(const ir::Graph& graph, const Backends& backends, const Failures& failures) {
  const std::vector<int> readers = ir::count_readers(graph);
  std::vector<Partition> partitions;
  for (const ir::Node& node : graph.nodes) {
    Site site(graph, node);
    Choice choice = choose(site, backends, failures);
    if (partitions.empty() || partitions.back().backend != choice.backend) {
      partitions.push_back({choice.backend});
    }
    const bool is_read_once = node.outputs.size() == 1 && readers[index_of(node.outputs[0])] == 1;
    partitions.back().nodes.push_back({std::move(site), std::get<Plan>(std::move(choice.lowering)), is_read_once});
  }
  return partitions;
}

std::vector<RefusedNode> find_refused(const ir::Graph& graph, const Backends& backends, const Failures& failures) {
  std::vector<RefusedNode> refused;
  collect_refused(graph, backends, failures, refused);
  return refused;
}

}  // namespace litho::plan
