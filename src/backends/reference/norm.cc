#include "backends/reference/norm.h"

#include <cmath>
#include <numeric>

#include "backends/reference/walk.h"

namespace litho::reference {

using ir::Operands;

void evaluate(const ir::Norm& norm, Operands in, Operands out) {
  const auto element = [&](int operand, std::size_t i, double absent) {
    return in.optional(operand) != nullptr ? in[operand].read<float>()[i] : absent;
  };
  for_each_row<float, float>(in[0], out[0], [&](std::span<const float> row, float* result) {
    const auto count = static_cast<double>(row.size());
    const double mean = norm.subtracts_mean ? std::accumulate(row.begin(), row.end(), 0.0) / count : 0;
    const auto add_square = [&](double sum, float x) { return sum + (x - mean) * (x - mean); };
    const double deviation = std::sqrt(std::accumulate(row.begin(), row.end(), 0.0, add_square) / count + norm.epsilon);
    for (std::size_t i = 0; i < row.size(); ++i) {
      result[i] = static_cast<float>((row[i] - mean) / deviation * element(1, i, 1) + element(2, i, 0));
    }
  });
}

void evaluate(const ir::ByteL2Norm& norm, Operands in, Operands out) {
  constexpr int kBits = ir::ByteL2Norm::kFractionBits;
  ByteTypes::visit(in[0].dtype, [&]<typename T>() {
    for_each_row<T, T>(in[0], out[0], [&](std::span<const T> row, T* result) {
      std::int64_t sum = 0;
      for (const T x : row) {
        const std::int64_t centred = x - norm.input_zero_point;
        sum += centred * centred;
      }
      const Multiplier inverse = ir::ByteL2Norm::inverse_length(sum);
      std::ranges::transform(row, result, [&](T x) {
        // The standard's two types round at different bits.
        const std::int32_t centred = x - norm.input_zero_point;
        return saturate<T>(std::is_signed_v<T> ? scale_twice(centred, {inverse.mantissa, inverse.shift + kBits})
                                               : scale_twice(centred << kBits, inverse) + 128);
      });
    });
  });
}

void evaluate(const ir::LocalResponseNorm& norm, Operands in, Operands out) {
  for_each_row<float, float>(in[0], out[0], [&](std::span<const float> row, float* result) {
    const std::int64_t depth = std::ssize(row);
    for (std::int64_t i = 0; i < depth; ++i) {
      double sum = 0;
      for (auto j = std::max<std::int64_t>(i - norm.radius, 0); j < std::min(i + norm.radius + 1, depth); ++j) {
        sum += double{row[j]} * row[j];
      }
      result[i] = static_cast<float>(row[i] * std::pow(norm.bias + norm.alpha * sum, -norm.beta));
    }
  });
}

}  // namespace litho::reference
