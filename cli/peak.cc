#include "peak.h"

#include <algorithm>
#include <thread>

#include "litho/builder.h"

namespace litho::cli {
namespace {

constexpr std::int64_t kRowsPerThread = 240;
constexpr std::int64_t kDepth = 512;
constexpr std::int64_t kColumns = 128;
constexpr double kSeconds = 0.02;

Model make_product(DType dtype, std::int64_t rows) {
  const Quantization scale = dtype == DType::Float32 ? Quantization{} : Quantization{{1.0F / 64}, {0}};
  const std::vector<std::byte> zeros(kColumns * kDepth * dtype_size(dtype));
  GraphBuilder graph;
  const int input = graph.add_tensor({.dtype = dtype, .shape = {1, 1, rows, kDepth}, .quantization = scale});
  const int weights =
      graph.add_tensor({.dtype = dtype, .shape = {kColumns, 1, 1, kDepth}, .quantization = scale, .data = zeros});
  return graph.build({graph.add("CONV_2D", {input, weights, GraphBuilder::kOmitted}, {}, {.quantization = scale})});
}

double best_rate(DType dtype, int threads) {
  const int working =
      std::min(threads > 0 ? threads : INT32_MAX, std::max(static_cast<int>(std::thread::hardware_concurrency()), 1));
  Session session(make_product(dtype, kRowsPerThread * working), {.backends = {"cpu"}, .threads = working});
  // An input that was never written is one page of zeros, which would flatter the cache.
  std::ranges::fill(session.input(0).bytes, std::byte{0});
  double best = 0;
  for (double spent = 0; spent < kSeconds;) {
    const KernelProfile kernel = session.profile().at(0);
    best = std::max(best, static_cast<double>(kernel.macs) / kernel.seconds / 1e9);
    spent += kernel.seconds;
  }
  return best;
}

}  // namespace

Peak measure_peak(int threads) { return {best_rate(DType::Float32, threads), best_rate(DType::Int8, threads)}; }

}  // namespace litho::cli
