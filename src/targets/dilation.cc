#include "targets/dilation.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "tflite/named_options.h"

namespace litho::targets {
namespace {

using Link = std::optional<OperatorFacts>;

/// The operator next to `op` along its first operand or result, if nothing else sees the tensor between them.
Link neighbour(const OperatorFacts& op, bool forwards) {
  const std::vector<int>& tensors = forwards ? op.info().outputs : op.info().inputs;
  if (tensors.empty() || tensors[0] < 0) {
    return std::nullopt;
  }
  const TensorUses& uses = op.model().uses[op.subgraph()][tensors[0]];
  if (uses.producer < 0 || uses.readers != 1 || uses.is_graph_output) {
    return std::nullopt;
  }
  return OperatorFacts(op.model(), op.subgraph(), forwards ? uses.last_reader : uses.producer);
}

bool only_moves_ones(const OperatorFacts& op) {
  const std::string& name = op.info().name;
  const auto without_ones = std::views::filter([](std::int64_t size) { return size != 1; });
  return (name == "RESHAPE" || name == "SQUEEZE" || name == "EXPAND_DIMS") && op.input(0) != nullptr &&
         op.output(0) != nullptr &&
         std::ranges::equal(op.input(0)->shape | without_ones, op.output(0)->shape | without_ones);
}

Link past_reshape(const OperatorFacts& op, bool forwards) {
  const Link next = neighbour(op, forwards);
  return next && only_moves_ones(*next) ? neighbour(*next, forwards) : next;
}

bool is_named(const Link& op, std::string_view name) { return op && !op->info().is_custom && op->info().name == name; }

bool is_enclosed_convolution(const Link& op) {
  if (!op || (!is_named(op, "CONV_2D") && !is_named(op, "DEPTHWISE_CONV_2D"))) {
    return false;
  }
  const OperatorOptions plain = {{"fused_activation_function", "NONE"}, {"stride_h", 1}, {"stride_w", 1}};
  return std::ranges::includes(tflite::named_options(op->info(), op->details().options), plain) &&
         is_named(past_reshape(*op, false), "SPACE_TO_BATCH_ND") &&
         is_named(past_reshape(*op, true), "BATCH_TO_SPACE_ND");
}

}  // namespace

bool dilates(const OperatorFacts& op) {
  const bool is_first = is_named(op, "SPACE_TO_BATCH_ND");
  return (is_first || is_named(op, "BATCH_TO_SPACE_ND")) && is_enclosed_convolution(past_reshape(op, is_first));
}

}  // namespace litho::targets
