#include "targets/totals.h"

#include <algorithm>
#include <limits>

#include "base/dtype.h"

namespace litho::targets {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

Verdict worse(Verdict a, Verdict b) { return a == Verdict::No || b == Verdict::Yes ? a : b; }

// The shapes in a file can be anything, so sums and products stop at the largest number.

void add(std::int64_t& total, std::int64_t amount) { total += std::min(amount, kLargest - total); }

std::int64_t saturated_bytes(const TensorInfo& tensor) {
  std::int64_t bits = stored_bits(tensor.dtype);
  for (const std::int64_t size : tensor.shape) {
    bits = size != 0 && bits > kLargest / size ? kLargest : bits * size;
  }
  return bits / 8 + (bits % 8 != 0 ? 1 : 0);
}

/// Of a tensor that an operator has written.
struct Written {
  bool is_supported = false;
  /// The most runs of supported operators on any path that ends in it.
  int runs = 0;
  bool has_crossed = false;
};

/// A path with n runs of supported operators needs n partitions. That many are enough, too: the nth takes the
/// supported operators whose longest path has n runs, and depends only on what has fewer.
void add_partitions(Report& report, const SubgraphInfo& subgraph, std::span<const Report::Entry> entries) {
  std::vector<std::optional<Written>> written(subgraph.tensors.size());
  int partitions = 0;
  for (const Report::Entry& entry : entries) {
    const OperatorInfo& op = subgraph.operators[entry.index];
    const bool is_supported = entry.verdict == Verdict::Yes;
    int runs = is_supported ? 1 : 0;
    for (const int tensor : op.inputs) {
      if (tensor < 0 || !written[tensor]) {
        continue;
      }
      Written& source = *written[tensor];
      runs = std::max(runs, source.runs + (is_supported && !source.is_supported ? 1 : 0));
      if (source.is_supported != is_supported && !source.has_crossed) {
        source.has_crossed = true;
        add(report.crossing_bytes, saturated_bytes(subgraph.tensors[tensor]));
      }
    }
    for (const int tensor : op.outputs) {
      if (tensor >= 0) {
        written[tensor] = {is_supported, runs};
      }
    }
    partitions = std::max(partitions, runs);
  }
  report.partitions += partitions;
}

}  // namespace

Verdict worst_of(std::span<const Finding> findings) {
  Verdict verdict = Verdict::Yes;
  for (const Finding& finding : findings) {
    verdict = worse(verdict, finding.verdict);
  }
  return verdict;
}

void add_totals(Report& report, const tflite::Model& model) {
  report.verdict = worst_of(report.findings);
  for (const Report::Entry& entry : report.operators) {
    const std::int64_t macs = model.subgraphs[entry.subgraph].operators[entry.index].macs;
    report.verdict = worse(report.verdict, entry.verdict);
    add(report.macs, macs);
    add(report.supported_macs, entry.verdict == Verdict::Yes ? macs : 0);
  }
  for (int subgraph = 0; subgraph < std::ssize(model.subgraphs); ++subgraph) {
    const auto entries = std::ranges::equal_range(report.operators, subgraph, {}, &Report::Entry::subgraph);
    add_partitions(report, model.subgraphs[subgraph], {entries.begin(), entries.end()});
  }
}

}  // namespace litho::targets
