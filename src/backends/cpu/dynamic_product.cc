#include "backends/cpu/dynamic_product.h"

#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "backends/cpu/blocking.h"
#include "backends/cpu/packed_weights.h"
#include "backends/cpu/tail.h"

namespace litho::cpu {
namespace {

/// With more rows than this, a panel is widened once for all of them.
constexpr Size kFewRoundedRows = 12;
constexpr Size kMostRoundedRows = 192;
constexpr Size kRoundedBytes = Size{256} * 1024;
/// The columns that go through the tail together.
constexpr Size kTailColumns = 128;
/// So many products cannot overflow 32 bits.
constexpr Size kDeepestSum = 32768;
/// What makes a weight unsigned, as the pairs are stored.
constexpr std::uint8_t kWeightFlip = 0x80;

bool takes_nibbles(const ir::Tensor& weights) {
  if (microkernels().multiply_nibbles == nullptr) {
    return false;
  }
  // A piece at a time: the inner loop is vectorised, and 8-bit weights fail in the first.
  constexpr Size kPiece = 1024;
  const std::span all(weights.read<std::uint8_t>(), weights.elements());
  std::uint8_t bits = 0;
  for (Size first = 0; first < std::ssize(all) && bits < 16; first += kPiece) {
    for (const std::uint8_t weight : all.subspan(first, std::min(kPiece, std::ssize(all) - first))) {
      bits |= static_cast<std::uint8_t>(weight + 8);
    }
  }
  return bits < 16;
}

/// Weights stay bytes. Those of four bits lie as `multiply_nibbles` reads them. The others lie as
/// `gemm_i16_by_bytes` does, and after them their scales, [block][column].
class DynamicProductKernel final : public plan::Kernel {
 public:
  DynamicProductKernel(const plan::Site& site, plan::Resources& resources)
      : micro_(microkernels()),
        panel_(micro_.panel_columns),
        columns_(site.in()[1].shape[0]),
        depth_(site.in()[1].shape[1]),
        blocks_(site.in()[3].shape[1]),
        nibbles_(takes_nibbles(site.in()[1])),
        padded_depth_(round_up(depth_, nibbles_ ? kNibbleRun : 2)),
        row_bytes_(padded_depth_ * (nibbles_ ? 1 : 2)),
        tail_(site),
        range_(tail_.leading_range()),
        bias_(padded_columns()) {
    const Size rows = site.in()[0].elements() / depth_;
    const double cycles_per_row = static_cast<double>(row_bytes_ * columns_) / static_cast<double>(3 * panel_);
    blocking_ = Blocking({rows, micro_.tile_rows, std::clamp<Size>(kRoundedBytes / row_bytes_, 48, kMostRoundedRows),
                          columns_, cycles_per_row, rows < columns_ && rows <= 4 * kFewRoundedRows},
                         resources.threads);
    const Size most_rows = blocking_.largest_rows();
    scales_at_ = round_up(most_rows * row_bytes_ + 2 * panel_, kAlignment);
    sums_at_ = scales_at_ + round_up(most_rows * Size{sizeof(RowScale)}, kAlignment);
    wide_at_ = sums_at_ + std::max(kFewRoundedRows * kTailColumns, most_rows * panel_) * Size{sizeof(std::int32_t)};
    resources.scratch.reserve_per_thread(wide_at_ + (row_bytes_ + 2) * panel_);

    const auto* scales = site.in()[3].read<float>();
    const std::string_view scale_bytes(reinterpret_cast<const char*>(scales), site.in()[3].bytes());
    weights_ = PackedWeights(
        site.in()[1],
        fmt::format("dynamic {}x{} by {:x}", columns_, depth_, std::hash<std::string_view>()(scale_bytes)),
        column_bytes() * padded_columns(),
        [this, scales](const std::byte* stored, std::byte* packed) {
          nibbles_ ? pack_nibbles(stored, scales, packed) : pack_pairs(stored, scales, packed);
        },
        resources);
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    if (const ir::Tensor* bias = in.optional(2)) {
      std::copy_n(bias->read<float>(), columns_, bias_.begin());
    }
    blocking_.run(resources.threads, blocking_.count(), [&](Size index, int thread) {
      compute(blocking_[index], in, out[0], resources.scratch.of_thread(thread));
    });
  }

 private:
  Size padded_columns() const { return round_up(columns_, panel_); }
  Size column_bytes() const { return padded_depth_ + 4 * (nibbles_ ? padded_depth_ / kNibbleRun + 1 : blocks_); }

  void pack_pairs(const std::byte* stored, const float* scales, std::byte* packed) const {
    auto* packed_scales = reinterpret_cast<float*>(packed + padded_columns() * padded_depth_);
    for (Size column = 0; column < columns_; ++column) {
      const std::byte* from = stored + column * depth_;
      std::byte* to = packed + column / panel_ * panel_ * padded_depth_ + column % panel_ * 2;
      for (Size k = 0, depth = depth_, panel = panel_; k < depth; k += 2) {
        to[k * panel] = from[k] ^ std::byte{kWeightFlip};
        to[k * panel + 1] = (k + 1 < depth ? from[k + 1] : std::byte{0}) ^ std::byte{kWeightFlip};
      }
      for (Size block = 0; block < blocks_; ++block) {
        packed_scales[block * padded_columns() + column] = scales[column * blocks_ + block];
      }
    }
  }

  void pack_nibbles(const std::byte* stored, const float* scales, std::byte* packed) const {
    for (Size column = 0; column < columns_; ++column) {
      std::byte* to = packed + column / panel_ * panel_ * column_bytes() + column % panel_ * 4;
      const auto put = [&to, step = 4 * panel_](const void* word) {
        std::memcpy(std::exchange(to, to + step), word, 4);
      };
      double total = 0;
      for (Size k = 0; k < depth_; k += kNibbleRun) {
        std::array<std::int8_t, kNibbleRun> run = {};
        std::memcpy(run.data(), stored + column * depth_ + k, std::min(kNibbleRun, depth_ - k));
        for (Size quad = 0; quad < kNibbleRun; quad += 4) {
          put(&run[quad]);
        }
        const float scale = scales[column * blocks_ + k * blocks_ / depth_];
        put(&scale);
        total += double{scale} * std::accumulate(run.begin(), run.end(), 0);
      }
      const auto column_total = static_cast<float>(total);
      put(&column_total);
    }
  }

  void compute(const Blocking::Block& block, ir::Operands in, const ir::Tensor& output, std::byte* scratch) const {
    auto* row_scales = reinterpret_cast<RowScale*>(scratch + scales_at_);
    for (Size row = 0; row < block.rows; ++row) {
      row_scales[row] = micro_.quantize_row(in[0].read<float>() + (block.first_row + row) * depth_, depth_,
                                            scratch + row * row_bytes_, nibbles_);
    }
    const Size step = nibbles_ || block.rows > kFewRoundedRows ? panel_ : kTailColumns;
    for (Size strip = 0; strip < block.columns; strip += kTailColumns) {
      const Size first = block.first_column + strip;
      const Size width = std::min(kTailColumns, block.columns - strip);
      const Size offset = block.first_row * columns_ + first;
      float* results = output.write<float>() + offset;
      for (Size done = 0; done < width; done += step) {
        const Size column = first + done;
        const Size columns = std::min(step, width - done);
        if (nibbles_) {
          micro_.multiply_nibbles({reinterpret_cast<const std::uint8_t*>(scratch), row_scales, block.rows,
                                   padded_depth_, weights_.constant() + column * column_bytes(),
                                   panel_ * column_bytes(), columns, &bias_[column], results + done, columns_, range_});
        } else {
          multiply_pairs({scratch + sums_at_, step, block.rows, column, columns, results + done, columns_}, scratch);
        }
      }
      tail_.apply(in, {reinterpret_cast<std::byte*>(results), offset, columns_, block.rows, width});
    }
  }

  /// Each block of the depth is a product of its own, which adds to the results so far.
  void multiply_pairs(const Sums& sums, std::byte* scratch) const {
    const auto* panels = reinterpret_cast<const std::uint8_t*>(weights_.constant()) + sums.first_column * padded_depth_;
    const auto* scales = reinterpret_cast<const float*>(weights_.constant() + padded_columns() * padded_depth_);
    auto* wide = reinterpret_cast<std::int16_t*>(scratch + wide_at_);
    const Size block_depth = padded_depth_ / blocks_;
    for (Size k = 0; k < padded_depth_;) {
      const Size depth = std::min(kDeepestSum, block_depth - k % block_depth);
      GemmArgs args = {.rows = scratch,
                       .row_offsets = nullptr,
                       .row_stride = padded_depth_,
                       .row_count = sums.rows,
                       .run_offsets = &k,
                       .run_count = 1,
                       .run_depth = depth,
                       .panels = panels + k * panel_,
                       .panel_stride = padded_depth_ * panel_,
                       .column_count = sums.columns,
                       .bias = nullptr,
                       .output = scratch + sums_at_,
                       .output_stride = sums.stride};
      if (sums.rows > kFewRoundedRows) {
        micro_.widen(panels + k * panel_, 0, wide, 0, 1, depth * panel_, {0, kWeightFlip});
        args.panels = wide;
        args.panel_stride = 0;
        micro_.gemm_i16(args);
      } else {
        micro_.gemm_i16_by_bytes(args, kWeightFlip);
      }
      micro_.scale_sums(sums, reinterpret_cast<const RowScale*>(scratch + scales_at_),
                        scales + k / block_depth * padded_columns() + sums.first_column,
                        k == 0 ? &bias_[sums.first_column] : static_cast<const float*>(sums.output),
                        k == 0 ? 0 : sums.output_stride, k + depth == padded_depth_ ? range_ : FloatRange{});
      k += depth;
    }
  }

  const Microkernels& micro_;
  Size panel_;
  Size columns_;
  Size depth_;
  Size blocks_;
  bool nibbles_;
  Size padded_depth_;
  Size row_bytes_;
  Tail tail_;
  FloatRange range_;
  std::vector<float> bias_;
  Blocking blocking_;
  PackedWeights weights_;
  /// In a thread's scratch, which begins with the quantised rows.
  Size scales_at_ = 0;
  Size sums_at_ = 0;
  Size wide_at_ = 0;
};

}  // namespace

plan::Lowering lower_dynamic_range(const plan::Site& site) {
  const ir::Tensor& weights = site.in()[1];
  if (!weights.has_data() || !site.in()[3].has_data()) {
    return plan::Refusal{"it takes only constant weights in a dynamic-range product"};
  }
  const Size blocks = site.in()[3].shape[1];
  if (blocks > 1 && weights.shape[1] / blocks % kNibbleRun != 0) {
    return plan::Refusal{fmt::format("it takes only blocks of a multiple of {} weights", kNibbleRun)};
  }
  return plan::Plan{"gemm_dynamic_range", plan::construct<DynamicProductKernel>};
}

}  // namespace litho::cpu
