#include "answer.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "text.h"

namespace litho::cli {
namespace {

constexpr std::size_t kMostKindsNamed = 3;

/// What the findings of one obstacle share: whether they are about the model, and their verdict, rule, reason and hint.
using ObstacleKey = std::tuple<bool, Verdict, std::string_view, std::string_view, std::string_view>;

}  // namespace

std::string Obstacle::extent(const Model& model) const {
  if (is_model_wide()) {
    return "the model";
  }
  std::map<std::string_view, std::size_t> counts;
  const Report::Entry* last = nullptr;
  for (const Case& item : cases) {
    counts[operator_of(model, *item.entry).name] += std::exchange(last, item.entry) != item.entry ? 1 : 0;
  }
  std::vector<std::string> kinds;
  for (const auto& [name, count] : counts) {
    kinds.push_back(fmt::format("{} {}", count, escape(name)));
  }
  return kinds.size() <= kMostKindsNamed ? join(kinds) : fmt::format("{} operators", operators);
}

std::size_t Answer::supported_operators() const {
  return std::ranges::count(report.operators, Verdict::Yes, &Report::Entry::verdict);
}

std::vector<Obstacle> Answer::obstacles() const {
  std::vector<Obstacle> groups;
  std::map<ObstacleKey, std::size_t> positions;
  const auto add = [&](const Report::Entry* entry, const Finding& finding) {
    const ObstacleKey key(entry == nullptr, finding.verdict, finding.rule, finding.reason, finding.hint);
    const auto [position, is_new] = positions.try_emplace(key, groups.size());
    Obstacle& group = is_new ? groups.emplace_back() : groups[position->second];
    if (entry != nullptr && (is_new || group.cases.back().entry != entry)) {
      ++group.operators;
    }
    group.cases.push_back({entry, &finding});
  };
  for (const Finding& finding : report.findings) {
    add(nullptr, finding);
  }
  for (const Report::Entry& entry : report.operators) {
    for (const Finding& finding : entry.findings) {
      add(&entry, finding);
    }
  }
  const auto weight = [](const Obstacle& group) {
    return std::tuple(group.finding().verdict == Verdict::No, group.is_model_wide(), group.operators);
  };
  std::ranges::stable_sort(groups, std::greater(), weight);
  return groups;
}

std::string_view verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::Yes: return "yes";
    case Verdict::No: return "no";
    case Verdict::Unknown: break;
  }
  return "unknown";
}

const OperatorInfo& operator_of(const Model& model, const Report::Entry& entry) {
  return model.subgraphs()[entry.subgraph].operators[entry.index];
}

const std::string* output_name(const Model& model, const Report::Entry& entry) {
  const std::vector<int>& outputs = operator_of(model, entry).outputs;
  if (outputs.empty() || outputs.front() < 0) {
    return nullptr;
  }
  return &model.subgraphs()[entry.subgraph].tensors[outputs.front()].name;
}

}  // namespace litho::cli
