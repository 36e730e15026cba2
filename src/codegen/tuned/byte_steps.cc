#include "codegen/tuned/byte_steps.h"

#include <algorithm>
#include <cmath>

#include "codegen/tuned/quick_multiplier.h"

namespace litho::codegen::tuned {
namespace {

ByteStep clamp_step(IntegerRange range) {
  const std::vector limits = {static_cast<std::int8_t>(range.min), static_cast<std::int8_t>(range.max)};
  return {"tuned_clamp", [=](Step& step) { return ByteStep::Call{"tuned_clamp", step.constant("limits", limits)}; }};
}

/// (lhs * a + rhs * b + offset) >> bits.
struct WeightedSum {
  std::int64_t lhs = 0;
  std::int64_t rhs = 0;
  std::int64_t offset = 0;
  int bits = 0;
};

/// The offset with which a sum gives the addition's result for every pair of bytes, if there is one.
std::optional<std::int64_t> exact_offset(const WeightedSum& sum, const ir::QuantizedBinary& add) {
  // These keep the sum within 32 bits.
  const std::int64_t room = std::numeric_limits<std::int32_t>::max() - 128 * (std::abs(sum.lhs) + std::abs(sum.rhs));
  std::int64_t least = -room;
  std::int64_t most = room;
  for (std::int32_t a = -128; a <= 127 && least <= most; ++a) {
    for (std::int32_t b = -128; b <= 127; ++b) {
      const std::int64_t result = add(a, b);
      const std::int64_t to_result = (result << sum.bits) - sum.lhs * a - sum.rhs * b;
      least = result > add.range.min ? std::max(least, to_result) : least;
      most = result < add.range.max ? std::min(most, to_result + (std::int64_t{1} << sum.bits) - 1) : most;
    }
  }
  return least <= most ? std::optional(least) : std::nullopt;
}

/// The standard rounds five times, but so finely that factors near the real ones usually give the same bytes.
std::optional<WeightedSum> find_weighted_sum(const ir::QuantizedBinary& add) {
  const auto real = [](Multiplier by) { return std::ldexp(by.mantissa, by.shift - 31); };
  const auto factor = [&](const ir::Alignment& operand) {
    return std::ldexp(real(operand.multiplier) * real(add.multiplier), operand.left_shift);
  };
  const auto reach = [&](const ir::Alignment& operand) {
    return factor(operand) * (128 + std::abs(operand.zero_point));
  };
  const int bits = 30 - std::ilogb(reach(add.lhs) + reach(add.rhs) + std::abs(add.zero_point) + 2);
  if (bits < 1) {
    return std::nullopt;
  }
  for (const int lhs_nudge : {0, 1, -1, 2, -2}) {
    for (const int rhs_nudge : {0, 1, -1, 2, -2}) {
      WeightedSum sum = {.lhs = std::llround(std::ldexp(factor(add.lhs), bits)) + lhs_nudge,
                         .rhs = std::llround(std::ldexp(factor(add.rhs), bits)) + rhs_nudge,
                         .bits = bits};
      if (const std::optional<std::int64_t> offset = exact_offset(sum, add)) {
        sum.offset = *offset;
        return sum;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> add_term(std::int32_t zero_point, Multiplier multiplier) {
  const std::optional<Multiplier> quick = quick_form(multiplier);
  return quick && zero_point == saturate<std::int8_t>(zero_point)
             ? std::optional(braced({zero_point, quick->mantissa, quick->shift}))
             : std::nullopt;
}

std::optional<std::string> addend(const ir::Alignment& operand) {
  // The larger operand is halved. It is even and below 2^30, so the multiplier just under a half gives the same.
  constexpr Multiplier kUnderHalf = {std::numeric_limits<std::int32_t>::max(), -1};
  if (operand.left_shift != 20) {
    return std::nullopt;
  }
  return add_term(operand.zero_point,
                  operand.multiplier == Multiplier{kHalfMantissa, 0} ? kUnderHalf : operand.multiplier);
}

std::vector<ByteStep> add_steps(ir::QuantizedBinary add, bool operand_is_first) {
  if (operand_is_first) {
    std::swap(add.lhs, add.rhs);
  }
  const auto x = addend(add.lhs);
  const auto other = addend(add.rhs);
  const auto output = add_term(add.zero_point, add.multiplier);
  if (add.function != ir::Binary::Add || add.output != DType::Int8 || !x || !other || !output) {
    return {};
  }
  const auto write = [=](Step& step) -> ByteStep::Call {
    if (const std::optional<WeightedSum> sum = find_weighted_sum(add)) {
      const std::vector<Field> fields = {
          {"x_factor", sum->lhs}, {"other_factor", sum->rhs}, {"offset", sum->offset}, {"bits", sum->bits}};
      return {"tuned_weighted_sum", step.parameters("tuned_weighted_sum_params", fields)};
    }
    return {"tuned_add", step.parameters("tuned_add_params", {{"x", *x}, {"other", *other}, {"output", *output}})};
  };
  std::vector<ByteStep> steps = narrowing_steps(add.range);
  steps.insert(steps.begin(), {"tuned_add", write});
  return steps;
}

/// Of an op whose first operand is int8. `operand` is a position among the site's inputs.
std::vector<ByteStep> steps_of(const plan::Site& site, const ir::Op& op, int operand, bool operand_is_first) {
  if (const auto* clamp = op.as<ir::Clamp>()) {
    return {clamp_step({(*clamp)(std::int8_t{-128}), (*clamp)(std::int8_t{127})})};
  }
  if (const auto* lookup = op.as<ir::Lookup>(); lookup != nullptr && lookup->output == DType::Int8) {
    const Array table(DType::Int8, std::as_bytes(std::span(lookup->table)));
    return {
        {"tuned_lookup", [=](Step& step) { return ByteStep::Call{"tuned_lookup", step.constant("table", table)}; }}};
  }
  if (const auto* binary = op.as<ir::QuantizedBinary>()) {
    const ir::Tensor& other = site.in()[operand];
    if (other.dtype == DType::Int8 && other.elements() == site.out()[0].elements()) {
      return add_steps(*binary, operand_is_first);
    }
  }
  return {};
}

}  // namespace

std::vector<ByteStep> narrowing_steps(IntegerRange range) {
  return range == range_of(DType::Int8) ? std::vector<ByteStep>() : std::vector{clamp_step(range)};
}

std::vector<ByteStep> byte_steps(const plan::Site& site, const ir::TailStep& step) {
  return steps_of(site, step.op, step.operand, step.operand_is_first);
}

void write_byte_steps(Step& step, const std::vector<ByteStep>& steps, std::string input, const std::string& other) {
  for (const ByteStep& each : steps) {
    step.use("tuned/elementwise.c");
    const ByteStep::Call call = each.write(step);
    step.call(call.function, {call.params, input, other, step.output(), step.site().out()[0].elements()});
    input = step.output();
  }
}

std::optional<Plan> lower_elementwise(const plan::Site& site) {
  const ir::Op& op = site.node->op;
  if (!op.is<ir::Clamp, ir::Lookup, ir::QuantizedBinary>() || site.in()[0].dtype != DType::Int8 ||
      site.in()[0].elements() != site.out()[0].elements()) {
    return std::nullopt;
  }
  const std::vector<ByteStep> steps = steps_of(site, op, 1, false);
  if (steps.empty()) {
    return std::nullopt;
  }
  return Plan{std::string(steps[0].name), [steps, is_binary = op.is<ir::QuantizedBinary>()](Step& step) {
                write_byte_steps(step, steps, step.input(0), is_binary ? step.input(1) : "NULL");
                step.allow_overwriting(0, 0);
                if (is_binary) {
                  step.allow_overwriting(1, 0);
                }
              }};
}

}  // namespace litho::codegen::tuned
