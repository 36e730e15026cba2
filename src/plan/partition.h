#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/backend.h"

namespace litho::plan {

/// Consecutive nodes that one backend runs.
struct Partition {
  const Backend* backend = nullptr;  ///< Null for aliases and control flow, which the executor runs itself.
  std::vector<PlannedNode> nodes;
};

struct RefusedNode {
  ir::Origin origin;
  std::string reason;
  bool is_secondary = false;  ///< As in `ir::StandIn`.
};

/// An operator that a backend accepted, and then failed to build. It counts as refused from then on.
struct Failure {
  const Backend* backend = nullptr;
  ir::Origin origin;
  std::string reason;
};

using Failures = std::vector<Failure>;

std::optional<Refusal> find_failure(const Failures& failures, const Backend& backend, ir::Origin origin);

/// Gives each node to the first backend that accepts it. The graph must have no refused node.
std::vector<Partition> partition(const ir::Graph& graph, const Backends& backends, const Failures& failures);

/// The nodes that no backend accepts, those of subgraphs included.
std::vector<RefusedNode> find_refused(const ir::Graph& graph, const Backends& backends, const Failures& failures = {});

}  // namespace litho::plan
