#include "commands/inspect.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <utility>

#include "array.h"
#include "compiled.h"
#include "fail.h"
#include "files/file.h"
#include "json.h"
#include "memory_picture.h"
#include "progress.h"
#include "terminal.h"
#include "text.h"

namespace litho::cli {
namespace {

/// A damaged file can claim any amount of work.
std::int64_t saturating_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<std::int64_t>::max() : sum;
}

void count_operators(const Model& model, InspectReport& report) {
  std::map<std::pair<std::string_view, bool>, OperatorCount> counts;
  for (const SubgraphInfo& subgraph : model.subgraphs()) {
    for (const OperatorInfo& op : subgraph.operators) {
      OperatorCount& kind = counts[{op.name, op.is_custom}];
      kind = {op.name, op.is_custom, kind.count + 1, saturating_sum(kind.macs, op.macs)};
      report.macs = saturating_sum(report.macs, op.macs);
    }
  }
  for (const auto& [name, kind] : counts) {
    report.operators.push_back(kind);
  }
  const auto work = [](const OperatorCount& kind) { return std::pair(kind.macs, kind.count); };
  std::ranges::stable_sort(report.operators, std::greater(), work);
}

/// A buffer that several tensors share counts once.
std::size_t weight_bytes(const Model& model) {
  std::map<const std::byte*, std::size_t> buffers;
  for (const SubgraphInfo& subgraph : model.subgraphs()) {
    for (const TensorInfo& tensor : subgraph.tensors) {
      buffers[tensor.data.data()] = std::max(buffers[tensor.data.data()], tensor.data.size());
    }
  }
  std::size_t total = 0;
  for (const auto& [start, size] : buffers) {
    total += size;
  }
  return total;
}

void try_to_build(const EntryPoint& entry, InspectReport& report) {
  const Progress progress("preparing the model");
  Session session = entry.make_session();
  try {
    resize_inputs(session, entry.inputs());
    report.memory = session.memory_use();
  } catch (const Error& error) {
    report.problem = error.what();
  }
}

std::string format_quantization(const TensorInfo& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (quantization.scales.size() > 1) {
    return fmt::format("{} scales on axis {}", quantization.scales.size(), quantization.axis);
  }
  if (!is_quantized(tensor.dtype, quantization)) {
    return "";
  }
  const auto [least, greatest] = real_range(tensor.dtype, quantization);
  return fmt::format("scale {:.6g}, zero point {} ({:.4g} to {:.4g})", quantization.scales[0],
                     quantization.zero_points[0], least, greatest);
}

std::string format_indices(const std::vector<int>& indices) {
  std::vector<std::string> parts;
  for (const int index : indices) {
    parts.push_back(index < 0 ? "-" : std::to_string(index));
  }
  return join(parts, " ");
}

std::string format_macs(std::int64_t macs) { return macs > 0 ? format_count(macs) : ""; }

void print_section(std::string_view title, const Table& table) {
  fmt::print("\n");
  print_heading(title);
  table.print();
}

void add_if_given(Table& table, std::string_view name, std::string_view text) {
  if (!text.empty()) {
    table.add({name, escape(text)});
  }
}

void print_summary(const InspectReport& report) {
  const Model& model = report.entry->model();
  print_heading(escape(report.path));
  Table table("<<");
  add_if_given(table, "description", model.description());
  table.add({"file", format_bytes(model.bytes().size())});
  table.add({"subgraphs", std::to_string(model.subgraphs().size())});
  table.add({"MACs", format_count(report.macs)});
  table.add({"weights", format_bytes(report.weight_bytes)});
  if (report.memory) {
    table.add({"packed weights", format_bytes(report.memory->packed_weight_bytes)});
    table.add({"activations", format_bytes(report.memory->activation_bytes)});
  }
  table.print();
}

void print_signatures(std::span<const Signature> signatures) {
  const auto names = [](const std::vector<Signature::Port>& ports) {
    std::vector<std::string> parts;
    for (const Signature::Port& port : ports) {
      parts.push_back(escape(port.name));
    }
    return join(parts);
  };
  Table table("<<<");
  for (const Signature& signature : signatures) {
    table.add({escape(signature.key), fmt::format("subgraph {}", signature.subgraph),
               fmt::format("({}) -> ({})", names(signature.inputs), names(signature.outputs))});
  }
  if (!signatures.empty()) {
    print_section("Signatures", table);
  }
}

void print_ports(std::string_view title, const std::vector<Port>& ports) {
  Table table("><<<<");
  for (const Port& port : ports) {
    table.add({std::to_string(port.position), escape(port.name), format_type(port.tensor.dtype, port.open_shape),
               format_quantization(port.tensor),
               port.name != port.tensor.name ? "tensor " + quote(port.tensor.name) : ""});
  }
  print_section(title, table);
}

void print_operator_counts(const std::vector<OperatorCount>& operators) {
  Table table("<>>");
  table.add({"", "count", "MACs"});
  for (const OperatorCount& kind : operators) {
    table.add({format_operator(kind.name, kind.is_custom), std::to_string(kind.count), format_macs(kind.macs)});
  }
  print_section("Operators", table);
}

void add_port_metadata(Table& table, std::string_view role, const std::vector<Port>& ports) {
  for (const Port& port : ports) {
    const TensorMetadata& metadata = port.metadata;
    std::string title = fmt::format("{} {}", role, port.position);
    const auto add = [&](bool is_given, const std::string& text) {
      if (is_given) {
        table.add({std::exchange(title, ""), text});
      }
    };
    add(!metadata.description.empty(), escape(metadata.description));
    add(!metadata.mean.empty(),
        fmt::format("mean {}, std {}", format_numbers(metadata.mean), format_numbers(metadata.deviation)));
    add(metadata.sample_rate > 0, fmt::format("sound at {} Hz", metadata.sample_rate));
    add(metadata.sound_channels > 0, count_of(metadata.sound_channels, "channel", "channels"));
    add(!metadata.labels.empty(), "labels in " + quote(metadata.labels));
  }
}

void print_metadata(const EntryPoint& entry) {
  const Metadata& metadata = entry.metadata();
  if (entry.model().metadata().empty() && metadata.files.empty()) {
    return;
  }
  Table table("<<");
  add_if_given(table, "name", metadata.name);
  add_if_given(table, "description", metadata.description);
  add_if_given(table, "version", metadata.version);
  add_if_given(table, "author", metadata.author);
  add_if_given(table, "licence", metadata.license);
  add_port_metadata(table, "input", entry.inputs());
  add_port_metadata(table, "output", entry.outputs());
  for (const ZipEntry& file : metadata.files) {
    table.add({"packed file", fmt::format("{} ({})", escape(file.name), format_bytes(file.size))});
  }
  for (const MetadataEntry& item : entry.model().metadata()) {
    table.add({"entry", fmt::format("{} ({})", escape(item.name), format_bytes(item.data.size()))});
  }
  print_section("Metadata", table);
}

void print_subgraph(std::size_t index, const SubgraphInfo& subgraph) {
  const std::string title = fmt::format("subgraph {} {}", index, quote(subgraph.name));
  Table operators("><>><<");
  operators.add({"", "", "version", "MACs", "inputs", "outputs"});
  for (std::size_t i = 0; i < subgraph.operators.size(); ++i) {
    const OperatorInfo& op = subgraph.operators[i];
    operators.add({std::to_string(i), format_operator(op.name, op.is_custom), std::to_string(op.version),
                   format_macs(op.macs), format_indices(op.inputs), format_indices(op.outputs)});
  }
  print_section("Operators of " + title, operators);

  Table tensors("><<<<");
  for (std::size_t i = 0; i < subgraph.tensors.size(); ++i) {
    const TensorInfo& tensor = subgraph.tensors[i];
    const std::string_view if_not_constant = tensor.is_variable ? "variable" : "";
    tensors.add({std::to_string(i), format_type(tensor.dtype, tensor.shape),
                 tensor.data.empty() ? if_not_constant : "constant", format_quantization(tensor), escape(tensor.name)});
  }
  print_section("Tensors of " + title, tensors);
}

void print_text(const InspectReport& report) {
  const EntryPoint& entry = *report.entry;
  print_summary(report);
  print_signatures(entry.model().signatures());
  print_ports("Inputs", entry.inputs());
  print_ports("Outputs", entry.outputs());
  print_operator_counts(report.operators);
  print_metadata(entry);
  for (std::size_t i = 0; report.full && i < entry.model().subgraphs().size(); ++i) {
    print_subgraph(i, entry.model().subgraphs()[i]);
  }
  if (!report.memory) {
    fmt::print("\n");
    print_heading("Cannot run");
    fmt::print("  {}\n", report.problem);
  }
}

void write_memory_picture(const EntryPoint& entry, const InspectOptions& options) {
  const std::string& path = *options.memory;
  if (path.empty() && (options.model.json || options.full)) {
    fail("with --json or --full, --memory needs a file to draw in, such as memory.svg");
  }
  if (!path.empty() && (extension_of(path) != ".svg" || is_same_file(path, options.model.path))) {
    fail("--memory {} is not the name of a picture, such as memory.svg", quote(path));
  }
  const CompiledModel compiled = compile_entry(entry, options.model, {.configuration = options.configuration});
  const std::string picture =
      draw_memory(std::filesystem::path(options.model.path).filename().string(), entry.model(), compiled.memory);
  path.empty() ? fmt::print("{}", picture) : write_file(path, picture);
}

}  // namespace

ExitStatus execute(const InspectOptions& options) {
  const EntryPoint entry(Model::load(options.model.path), options.model);
  if (options.memory) {
    write_memory_picture(entry, options);
    if (options.memory->empty()) {
      return ExitStatus::Done;
    }
  }
  InspectReport report{.entry = &entry, .path = options.model.path, .full = options.full};
  count_operators(entry.model(), report);
  report.weight_bytes = weight_bytes(entry.model());
  try_to_build(entry, report);
  options.model.json ? print_json(report) : print_text(report);
  return ExitStatus::Done;
}

}  // namespace litho::cli
