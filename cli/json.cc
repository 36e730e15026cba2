#include "json.h"

#include <fmt/core.h>

#include "commands/bench.h"
#include "commands/check.h"
#include "commands/compile.h"
#include "commands/diff.h"
#include "commands/inspect.h"
#include "commands/run.h"
#include "json_values.h"

namespace litho::cli {
namespace {

constexpr double kMillisecondsPerSecond = 1e3;

void print(const Json& json) { fmt::print("{}\n", to_text(json)); }

Json quantization_json(const Quantization& quantization) {
  if (quantization.scales.empty()) {
    return nullptr;
  }
  return {{"scales", quantization.scales}, {"zero_points", quantization.zero_points}, {"axis", quantization.axis}};
}

Json port_json(const Port& port) {
  const TensorMetadata& metadata = port.metadata;
  return {{"name", port.name},
          {"tensor", port.tensor_index},
          {"tensor_name", port.tensor.name},
          {"dtype", dtype_name(port.tensor.dtype)},
          {"shape", port.shape},
          {"shape_signature", port.tensor.shape_signature},
          {"quantization", quantization_json(port.tensor.quantization)},
          {"metadata",
           {{"description", or_null(metadata.description)},
            {"mean", metadata.mean.empty() ? Json() : Json(metadata.mean)},
            {"std", metadata.deviation.empty() ? Json() : Json(metadata.deviation)},
            {"sample_rate", metadata.sample_rate == 0 ? Json() : Json(metadata.sample_rate)},
            {"channels", metadata.sound_channels == 0 ? Json() : Json(metadata.sound_channels)},
            {"labels", or_null(metadata.labels)}}}};
}

Json signature_json(const Signature& signature) {
  const auto port = [](const Signature::Port& item) { return Json{{"name", item.name}, {"tensor", item.tensor}}; };
  return {{"key", signature.key},
          {"subgraph", signature.subgraph},
          {"inputs", list_of(signature.inputs, port)},
          {"outputs", list_of(signature.outputs, port)}};
}

Json operator_count_json(const OperatorCount& kind) {
  return {{"name", kind.name}, {"custom", kind.is_custom}, {"count", kind.count}, {"macs", kind.macs}};
}

Json operator_json(const OperatorInfo& op) {
  return {{"name", op.name},     {"custom", op.is_custom}, {"version", op.version},
          {"inputs", op.inputs}, {"outputs", op.outputs},  {"macs", op.macs}};
}

Json tensor_json(const TensorInfo& tensor) {
  return {{"name", tensor.name},
          {"dtype", dtype_name(tensor.dtype)},
          {"shape", tensor.shape},
          {"shape_signature", tensor.shape_signature},
          {"quantization", quantization_json(tensor.quantization)},
          {"constant_bytes", tensor.data.size()},
          {"variable", tensor.is_variable}};
}

Json subgraph_json(const SubgraphInfo& subgraph, bool full) {
  Json json = {{"name", subgraph.name}, {"inputs", subgraph.inputs}, {"outputs", subgraph.outputs}};
  if (full) {
    json["operators"] = list_of(subgraph.operators, operator_json);
    json["tensors"] = list_of(subgraph.tensors, tensor_json);
  }
  return json;
}

Json metadata_json(const EntryPoint& entry) {
  const Metadata& metadata = entry.metadata();
  const auto file = [](const ZipEntry& item) { return Json{{"name", item.name}, {"bytes", item.size}}; };
  const auto stored = [](const MetadataEntry& item) { return Json{{"name", item.name}, {"bytes", item.data.size()}}; };
  return {{"name", or_null(metadata.name)},
          {"description", or_null(metadata.description)},
          {"version", or_null(metadata.version)},
          {"author", or_null(metadata.author)},
          {"license", or_null(metadata.license)},
          {"files", list_of(metadata.files, file)},
          {"entries", list_of(entry.model().metadata(), stored)}};
}

Json values_json(const Array& array) {
  switch (kind_of(array.dtype)) {
    case Kind::Float:
    case Kind::Complex: return to_reals(array);
    case Kind::Integer:
      return array.dtype == DType::UInt64 ? Json(to_integers<std::uint64_t>(array))
                                          : Json(to_integers<std::int64_t>(array));
    case Kind::Bool: return list_of(to_reals(array), [](double value) { return value != 0; });
    case Kind::String: return array.strings;
    case Kind::Opaque: break;
  }
  return nullptr;
}

Json scored_class_json(const ScoredClass& scored) {
  return {{"class", scored.index}, {"label", or_null(scored.label)}, {"score", scored.score}};
}

Json output_json(const OutputReport& output) {
  const Quantization& quantization = output.port->tensor.quantization;
  const auto item = [](const std::vector<ScoredClass>& best) { return list_of(best, scored_class_json); };
  return {{"name", output.port->name},
          {"dtype", dtype_name(output.array.dtype)},
          {"shape", output.array.shape},
          {"quantization", is_quantized(output.array.dtype, quantization) ? quantization_json(quantization) : Json()},
          {"top", output.ranking.empty() ? Json() : list_of(output.ranking, item)},
          {"values", values_json(output.array)}};
}

Json profile_row_json(const ProfileRow& row) {
  const KernelProfile& kernel = row.kernel;
  return {{"subgraph", kernel.subgraph},
          {"operators", kernel.operators},
          {"operator_names", row.names},
          {"backend", kernel.backend},
          {"kernel", kernel.kernel},
          {"macs", kernel.macs},
          {"ms", kernel.seconds * kMillisecondsPerSecond},
          {"gmacs_per_second", row.gmacs_per_second()},
          {"share_of_peak", or_null(row.share_of_peak)}};
}

Json support_row_json(const SupportRow& row) {
  return {{"name", or_null(row.name)}, {"operators", row.operators}, {"verdict", verdict_name(row.verdict)},
          {"becomes", row.becomes},    {"types", row.types},         {"restrictions", row.restrictions},
          {"notes", row.notes}};
}

Json backend_json(const BackendInfo& backend) {
  const Capabilities& can = backend.capabilities;
  return {{"name", backend.name},
          {"description", or_null(backend.description)},
          {"unavailable", or_null(backend.unavailable)},
          {"devices", backend.devices},
          {"capabilities",
           {{"runtime_weights", can.runtime_weights},
            {"fp16", can.fp16},
            {"dynamic_shapes", can.dynamic_shapes},
            {"imported_memory", can.imported_memory}}}};
}

Json finding_json(const Finding& finding) {
  return {{"verdict", verdict_name(finding.verdict)},
          {"rule", finding.rule},
          {"reason", finding.reason},
          {"found", or_null(finding.found)},
          {"limit", or_null(finding.limit)},
          {"hint", or_null(finding.hint)}};
}

Json answer_json(const CheckReport& check, const Answer& answer) {
  const Model& model = check.model;
  const auto entry_json = [&](const Report::Entry& entry) {
    const std::string* output = output_name(model, entry);
    return Json{{"subgraph", entry.subgraph},
                {"index", entry.index},
                {"name", operator_of(model, entry).name},
                {"output", output != nullptr ? Json(*output) : Json()},
                {"verdict", verdict_name(entry.verdict)},
                {"findings", list_of(entry.findings, finding_json)},
                {"becomes", entry.becomes},
                {"notes", entry.notes}};
  };
  const Report& report = answer.report;
  Json json = target_json(answer.target);
  json.update({{"verdict", verdict_name(report.verdict)},
               {"operator_count", report.operators.size()},
               {"supported_operator_count", answer.supported_operators()},
               {"macs", report.macs},
               {"supported_macs", report.supported_macs},
               {"partitions", report.partitions},
               {"crossing_bytes", report.crossing_bytes},
               {"obstacles", list_of(answer.obstacles(), obstacle_json)},
               {"findings", list_of(report.findings, finding_json)}});
  json["operators"] = check.is_overview ? Json() : list_of(report.operators, entry_json);
  return json;
}

Json difference_json(const TensorDifference& found, const SubgraphInfo& subgraph) {
  const auto& [tensor, op, difference] = found;
  const Quantization& quantization = subgraph.tensors[tensor].quantization;
  return {{"operator", or_null(op)},
          {"operator_name", op ? Json(subgraph.operators[*op].name) : Json()},
          {"tensor", tensor},
          {"name", subgraph.tensors[tensor].name},
          {"dtype", dtype_name(difference.dtype)},
          {"shape", difference.shape},
          {"against_shape", difference.against_shape},
          {"quantization", is_quantized(difference.dtype, quantization) ? quantization_json(quantization) : Json()},
          {"differs", difference.differs()},
          {"unequal", difference.unequal},
          {"differing", difference.differing},
          {"largest_difference", or_null(difference.largest)},
          {"relative_difference", or_null(difference.relative)}};
}

Json verification_json(const Verification& verification, const SubgraphInfo& subgraph) {
  Json first;
  if (const auto& mismatch = verification.first_difference) {
    first = difference_json(mismatch->found, subgraph);
    first["run"] = mismatch->run;
  }
  return {{"platform", verification.platform},
          {"compiler", verification.compiler},
          {"runs", kVerifiedRuns},
          {"tensor_count", verification.tensor_count},
          {"layer_by_layer", verification.is_steered},
          {"differs", !first.is_null()},
          {"first_difference", first}};
}

}  // namespace

void print_json(const BenchReport& report) {
  const auto ms = [](double seconds) { return seconds * kMillisecondsPerSecond; };
  const Latency& latency = report.latency;
  print({{"path", report.path},
         {"backends", report.options.backends},
         {"threads", report.options.threads},
         {"load_ms", ms(report.load_seconds)},
         {"prepare_ms", ms(report.prepare_seconds)},
         {"first_run_ms", ms(report.first_run_seconds)},
         {"runs", report.runs},
         {"latency_ms",
          {{"min", ms(latency.min)},
           {"p50", ms(latency.p50)},
           {"p90", ms(latency.p90)},
           {"p99", ms(latency.p99)},
           {"max", ms(latency.max)},
           {"mean", ms(latency.mean)}}},
         {"memory",
          {{"activation_bytes", report.memory.activation_bytes},
           {"packed_weight_bytes", report.memory.packed_weight_bytes},
           {"peak_resident_bytes", report.peak_resident_bytes}}},
         {"peak_gmacs_per_second",
          report.peak ? Json{{"float32", report.peak->floats}, {"int8", report.peak->integers}} : Json()},
         {"profile", report.profile ? list_of(*report.profile, profile_row_json) : Json()}});
}

void print_json(const DiffReport& report) {
  const auto difference = [&](const TensorDifference& found) { return difference_json(found, *report.subgraph); };
  const TensorDifference* first = report.first_difference();
  print({{"path", report.path},
         {"backends", report.options.backends},
         {"rounding", rounding_name(report.options.rounding)},
         {"against_backends", report.against.backends},
         {"against_rounding", rounding_name(report.against.rounding)},
         {"tolerance", report.tolerance},
         {"differs", report.differs()},
         {"first_difference", first != nullptr ? difference(*first) : Json()},
         {"layers", list_of(report.layers, difference)},
         {"outputs", list_of(report.outputs, difference)}});
}

void print_json(const CompileReport& report) {
  const MemoryMap& memory = report.compiled.memory;
  const std::optional<Costs> costs = report.costs();
  print({{"path", report.options->model.path},
         {"output", report.options->directory},
         {"prefix", report.options->library.prefix},
         {"files", report.written},
         {"removed", report.removed},
         {"scratch_bytes", memory.scratch_bytes},
         {"state_bytes", memory.state_bytes},
         {"constant_bytes", memory.constant_bytes},
         {"ram_bytes", costs ? costs->ram_bytes : memory.ram_bytes},
         {"stack_bytes", costs ? Json(costs->stack_bytes) : Json()},
         {"flash_bytes", costs ? Json(costs->flash_bytes) : Json()},
         {"instructions", costs ? Json(costs->instructions) : Json()},
         {"verification", report.verification ? verification_json(*report.verification, report.subgraph()) : Json()}});
}

void print_json(const CheckReport& report) {
  const auto answer = [&](const Answer& item) { return answer_json(report, item); };
  print({{"path", report.path}, {"targets", list_of(report.answers, answer)}});
}

void print_json(const Target& target) {
  Json json = target_json(target);
  json["restrictions"] = target.restrictions();
  json["table"] = list_of(target.table(), support_row_json);
  print(json);
}

void print_json(const std::vector<Target>& targets) { print({{"targets", list_of(targets, target_json)}}); }

void print_json(const std::vector<BackendInfo>& backends) { print({{"backends", list_of(backends, backend_json)}}); }

void print_json(const InspectReport& report) {
  const EntryPoint& entry = *report.entry;
  const Model& model = entry.model();
  const auto subgraph = [&](const SubgraphInfo& item) { return subgraph_json(item, report.full); };
  print({{"path", report.path},
         {"description", model.description()},
         {"file_bytes", model.bytes().size()},
         {"signatures", list_of(model.signatures(), signature_json)},
         {"inputs", list_of(entry.inputs(), port_json)},
         {"outputs", list_of(entry.outputs(), port_json)},
         {"operator_kinds", list_of(report.operators, operator_count_json)},
         {"macs", report.macs},
         {"memory",
          {{"weight_bytes", report.weight_bytes},
           {"packed_weight_bytes", report.memory ? Json(report.memory->packed_weight_bytes) : Json()},
           {"activation_bytes", report.memory ? Json(report.memory->activation_bytes) : Json()}}},
         {"cannot_run", or_null(report.problem)},
         {"metadata", metadata_json(entry)},
         {"subgraphs", list_of(model.subgraphs(), subgraph)}});
}

void print_json(const RunReport& report) {
  print({{"path", report.path}, {"outputs", list_of(report.outputs, output_json)}});
}

}  // namespace litho::cli
