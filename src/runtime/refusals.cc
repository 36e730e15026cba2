#include "runtime/refusals.h"

#include <map>
#include <set>
#include <utility>

namespace litho {

void require_none_refused(const tflite::Model& file, const std::vector<plan::RefusedNode>& refused) {
  struct Group {
    std::string kind;
    std::string reason;
    std::string places;
    int count = 0;
  };
  std::vector<Group> groups;
  std::map<std::string, std::size_t> positions;  // Of each group, by its kind and reason.
  std::set<std::pair<int, int>> seen;
  const bool all_secondary = std::ranges::all_of(refused, &plan::RefusedNode::is_secondary);
  for (const auto& [origin, reason, is_secondary] : refused) {
    if ((is_secondary && !all_secondary) || !seen.emplace(origin.subgraph, origin.index).second) {
      continue;
    }
    const Group wanted = {tflite::describe_kind(file.subgraphs[origin.subgraph].operators[origin.index]), reason};
    const auto [position, is_new] = positions.try_emplace(wanted.kind + '\n' + reason, groups.size());
    Group& group = is_new ? groups.emplace_back(wanted) : groups[position->second];
    group.places += fmt::format("{}{}", group.count++ == 0 ? "" : ", ", origin.index);
    group.places += origin.subgraph == 0 ? "" : fmt::format(" of subgraph {}", origin.subgraph);
  }
  if (groups.empty()) {
    return;
  }
  std::string lines;
  for (const Group& group : groups) {
    lines +=
        fmt::format("\n  {} (operator{} {}): {}", group.kind, group.count == 1 ? "" : "s", group.places, group.reason);
  }
  refuse("{} {} not supported:{}", seen.size(), seen.size() == 1 ? "operator is" : "operators are", lines);
}

}  // namespace litho
