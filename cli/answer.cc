#include "answer.h"

#include <algorithm>
#include <tuple>

#include "terminal.h"

namespace litho::cli {
namespace {

bool are_alike(const Finding& a, const Finding& b) {
  return a.verdict == b.verdict && a.rule == b.rule && a.reason == b.reason && a.hint == b.hint;
}

}  // namespace

std::string Obstacle::extent() const {
  return is_model_wide() ? "the model" : count_of(operators, "operator", "operators");
}

std::size_t Answer::supported_operators() const {
  return std::ranges::count(report.operators, Verdict::Yes, &Report::Entry::verdict);
}

std::vector<Obstacle> Answer::obstacles() const {
  std::vector<Obstacle> groups;
  const auto add = [&](const Report::Entry* entry, const Finding& finding) {
    const auto like = std::ranges::find_if(groups, [&](const Obstacle& group) {
      return are_alike(group.finding(), finding) && group.is_model_wide() == (entry == nullptr);
    });
    const bool is_new = like == groups.end();
    Obstacle& group = is_new ? groups.emplace_back() : *like;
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
