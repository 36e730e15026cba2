#include "runtime/backend_target.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "backends/reference/backend.h"
#include "codegen/support.h"
#include "import/missing.h"
#include "import/table.h"
#include "runtime/typical_uses.h"
#include "targets/totals.h"
#include "targets/wording.h"
#include "tflite/option_tables.h"
#include "tflite/single_operator.h"

namespace litho {
namespace {

constexpr const char* kInvalid = "invalid";
constexpr const char* kKernel = "kernel";

Finding to_finding(const plan::RefusedNode& refused, const OperatorInfo& op, const plan::Backend& backend) {
  Finding finding = {Verdict::No, "operator", refused.reason, tflite::describe_kind(op)};
  const std::string prefix = fmt::format("{}: ", backend.name());
  if (refused.is_secondary) {
    finding = {Verdict::Unknown, kInvalid, "it does not suit what the file says of an earlier, refused operator"};
    finding.found = refused.reason;
  } else if (refused.reason.starts_with(prefix)) {
    finding.rule = kKernel;
    finding.reason = refused.reason.substr(prefix.size());
    if (&backend != codegen::target().get()) {
      finding.hint =
          fmt::format("with the backends {}{},reference this operator falls back to {}", backend.name(),
                      backend.has_own_memory() ? ",cpu" : "", backend.has_own_memory() ? "the CPU" : "reference");
    }
  } else if (const importer::Explanation missing = importer::explain_missing(op); refused.reason == missing.text()) {
    finding.reason = missing.reason;
    finding.hint = missing.hint;
  }
  return finding;
}

Finding invalid_model(const SubgraphInfo& entry_point, const Error& error) {
  Finding finding = {Verdict::No, kInvalid, "it is not valid at the shapes that it states", error.what()};
  const auto has_open_size = [&](int tensor) {
    return std::ranges::count(entry_point.tensors[tensor].shape_signature, kUnknown) != 0;
  };
  if (std::ranges::any_of(entry_point.inputs, has_open_size)) {
    finding.verdict = Verdict::Unknown;
    finding.hint = "it may run once its inputs are resized";
  }
  return finding;
}

void add_finding(Support& support, Finding finding) {
  const auto is_same = [&](const Finding& other) { return other.reason == finding.reason; };
  if (std::ranges::none_of(support.findings, is_same)) {
    support.findings.push_back(std::move(finding));
    support.verdict = targets::worst_of(support.findings);
  }
}

/// The input of a query that could be an axis or a bound, and came without its values.
std::optional<std::size_t> find_blank_parameter(const Operator& op) {
  const auto found = std::ranges::find_if(op.inputs, [](const std::optional<TensorInfo>& input) {
    return input && input->is_constant && input->data.empty() && std::ranges::count(input->shape, 0) == 0 &&
           input->quantization.scales.empty() && (input->dtype == DType::Int32 || input->dtype == DType::Int64);
  });
  return found != op.inputs.end() ? std::optional<std::size_t>(found - op.inputs.begin()) : std::nullopt;
}

/// The answer for the first use that is valid and that the importer takes, if there is one.
std::optional<Support> try_uses(const SharedBackend& backend, const importer::Row& row, DType dtype) {
  for (const Operator& use : typical_uses(row.name, row.is_custom, dtype)) {
    Support support = check_operator(backend, use);
    if (std::ranges::all_of(support.findings, [](const Finding& finding) { return finding.rule == kKernel; })) {
      return support;
    }
  }
  return std::nullopt;
}

SupportRow table_row(const SharedBackend& backend, const importer::Row& row) {
  SupportRow result = {.operators = {std::string(row.name)}};
  std::map<std::string, std::vector<std::string>> refused_types;
  for (const DType dtype : kTypicalTypes) {
    if (const std::optional<Support> support = try_uses(backend, row, dtype)) {
      (support->findings.empty() ? result.types : refused_types[support->findings[0].reason])
          .emplace_back(dtype_name(dtype));
    }
  }
  for (const auto& [reason, types] : refused_types) {
    result.restrictions.push_back(fmt::format("not {}: {}", targets::word_list(types, "or"), reason));
  }
  if (result.types.empty() && !refused_types.empty()) {
    result.verdict = Verdict::No;
  } else if (result.types.empty()) {
    // The reference backend has a kernel for whatever can be imported.
    result.verdict = backend.get() == &reference::backend() ? Verdict::Yes : Verdict::Unknown;
    result.notes.emplace_back("it has no typical use to try: check a model, or ask about one operator");
  }
  return result;
}

}  // namespace

Report check_model(const SharedBackend& backend, const tflite::Model& file, Surveys& surveys) {
  std::set<int> entry_points = {0};
  for (const Signature& signature : file.signatures) {
    entry_points.insert(signature.subgraph);
  }
  Report report;
  std::set<int> met = entry_points;
  std::map<std::pair<int, int>, Support> answers;
  for (const int subgraph : entry_points) {
    if (backend == codegen::target()) {
      std::ranges::copy(codegen::find_port_refusals(file.subgraphs[subgraph], {}), std::back_inserter(report.findings));
    }
    try {
      const std::shared_ptr<const Survey> survey = surveys.of(file, subgraph, backend);
      met.insert(survey->subgraphs.begin(), survey->subgraphs.end());
      const plan::Assessment& assessment = survey->by_backend.find(backend->name())->second;
      for (const plan::RefusedNode& refused : assessment.refused) {
        const auto [within, index] = refused.origin;
        add_finding(answers[{within, index}], to_finding(refused, file.subgraphs[within].operators[index], *backend));
      }
      for (const auto [within, index] : assessment.islands) {
        add_finding(
            answers[{within, index}],
            {Verdict::No, "island", "it is among a few operators that cost more to copy to the device than to compute",
             tflite::describe_kind(file.subgraphs[within].operators[index]), "",
             fmt::format("with the backends {},cpu,reference it stays on the CPU", backend->name())});
      }
    } catch (const Error& error) {
      report.findings.push_back(invalid_model(file.subgraphs[subgraph], error));
      for (int index = 0; index < std::ssize(file.subgraphs[subgraph].operators); ++index) {
        add_finding(answers[{subgraph, index}],
                    {Verdict::Unknown, kInvalid, "the backend was not asked, as the model is not valid"});
      }
    }
  }
  for (const int subgraph : met) {
    for (int index = 0; index < std::ssize(file.subgraphs[subgraph].operators); ++index) {
      const auto answer = answers.find({subgraph, index});
      report.operators.push_back({answer != answers.end() ? std::move(answer->second) : Support(), subgraph, index});
    }
  }
  return report;
}

Support check_operator(const SharedBackend& backend, const Operator& op) {
  const tflite::Model model = tflite::single_operator_model(op);
  Support support;
  if (std::ranges::any_of(tflite::option_specs(op.name, op.is_custom), &tflite::OptionSpec::holds_subgraphs)) {
    add_finding(support, {Verdict::Unknown, "subgraphs", "it depends on the subgraphs that the operator runs", op.name,
                          "", "check a whole model"});
    return support;
  }
  Surveys surveys;
  Report report = check_model(backend, model, surveys);
  support.findings = std::move(report.findings.empty() ? report.operators[0].findings : report.findings);
  if (const std::optional<std::size_t> blank = find_blank_parameter(op)) {
    support.notes.push_back(fmt::format("input {} has no data, and was taken to be zeros", *blank));
    for (Finding& finding : support.findings) {
      if (finding.rule == kInvalid || finding.rule == kKernel) {
        finding.verdict = Verdict::Unknown;
        finding.hint = fmt::format("give the data of input {}", *blank);
      }
    }
  }
  support.verdict = targets::worst_of(support.findings);
  return support;
}

std::vector<SupportRow> support_table(const SharedBackend& backend) {
  std::vector<SupportRow> table;
  for (const importer::Row& row : importer::operator_table()) {
    table.push_back(table_row(backend, row));
  }
  return table;
}

std::vector<std::string> general_restrictions(const SharedBackend& backend) {
  std::vector<std::string> lines = {
      "each row is for a typical use of its operator, in the usual types; other shapes, options and types may differ"};
  if (const std::string reason = backend->probe().unavailable; !reason.empty()) {
    lines.push_back("it is not available on this machine: " + reason);
  }
  return lines;
}

}  // namespace litho
