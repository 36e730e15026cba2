#include "inputs/seeded.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string_view>

#include "array.h"
#include "inputs/feed.h"

namespace litho::cli {
namespace {

/// From 0 up to 1. The standard's distributions differ from one library to the next.
double uniform(std::mt19937& engine) { return std::ldexp(static_cast<double>(engine()), -32); }

/// Whether a negative number could make it fail, give NaN, divide by a sum near 0, or loop for ever.
bool may_mind_signs(const OperatorInfo& op) {
  // clang-format off
  constexpr auto kNames = std::to_array<std::string_view>({
      "CAST", "DIV", "IF", "LOG", "NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5", "POW", "RANGE", "RSQRT", "SQRT",
      "WHILE"});
  // clang-format on
  return op.is_custom || op.name.starts_with("STABLEHLO_") || std::ranges::count(kNames, op.name) > 0;
}

std::vector<double> draw(const TensorInfo& tensor, std::size_t count, double least_float, std::mt19937& engine) {
  const Kind kind = kind_of(tensor.dtype);
  // Plain wide integers are indices, sizes, counts or divisors, and 1 is the likeliest to be valid as any of them.
  std::vector<double> values(kind == Kind::Complex ? 2 * count : count, 1);
  if (kind == Kind::Float || kind == Kind::Complex) {
    for (double& value : values) {
      value = least_float + uniform(engine) * (1 - least_float);
    }
  } else if (dtype_size(tensor.dtype) <= 2 || is_quantized(tensor.dtype, tensor.quantization)) {
    const auto [least, greatest] = integer_range(tensor.dtype);
    for (double& value : values) {
      value = least + std::floor(uniform(engine) * (greatest - least + 1));
    }
  }
  return values;
}

}  // namespace

void feed_seeded(const std::vector<const Port*>& inputs, int seed, Session& session) {
  std::mt19937 engine(seed);
  const double least_float = std::ranges::any_of(session.subgraph().operators, may_mind_signs) ? 0 : -1;
  for (const Port* input : inputs) {
    const TensorInfo& tensor = input->tensor;
    if (const Kind kind = kind_of(tensor.dtype); kind != Kind::String && kind != Kind::Opaque) {
      const std::size_t count = session.input(input->position).bytes.size() / dtype_size(tensor.dtype);
      const std::vector<double> values = draw(tensor, count, least_float, engine);
      set_input(session, input->position, from_reals(values, tensor.dtype, input->shape).array);
    }
  }
}

}  // namespace litho::cli
