#include "backends/cpu/dynamic_weights.h"

#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "backends/cpu/gemm.h"
#include "backends/cpu/split_multiplier.h"

namespace litho::cpu {
namespace {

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

class SizedWeights : public DynamicWeights {
 public:
  explicit SizedWeights(const plan::Site& site)
      : micro_(microkernels()),
        panel_(micro_.panel_columns),
        columns_(site.in()[1].shape[0]),
        depth_(site.in()[1].shape[1]),
        blocks_(site.in()[3].shape[1]) {}

 protected:
  Size padded_columns() const { return round_up(columns_, kChannelBlock); }

  Needs usual_needs(const char* name, bool as_bytes, Size row_bytes) const {
    constexpr Size kBlockBytes = Size{256} * 1024;
    return {name, as_bytes, row_bytes, micro_.tile_rows, std::clamp<Size>(kBlockBytes / row_bytes, 48, 192)};
  }

  /// Calls `body(column, columns)` for at most `step` columns at a time, strip by strip.
  template <typename Body>
  static void for_each_piece(const Job& job, Size step, const Body& body) {
    for (Size strip = job.first_column, end = strip + job.columns; strip < end; strip += kStrip) {
      const Size strip_end = std::min(strip + kStrip, end);
      for (Size column = strip; column < strip_end; column += step) {
        body(column, std::min(step, strip_end - column));
      }
      job.strip_is_done(strip, strip_end - strip);
    }
  }

  const Microkernels& micro_;
  Size panel_;
  Size columns_;
  Size depth_;
  Size blocks_;
};

/// Weights of four bits, as `multiply_nibbles` reads them.
class NibbleWeights final : public SizedWeights {
 public:
  using SizedWeights::SizedWeights;

  Needs needs() const override { return usual_needs("nibbles", true, padded_depth()); }
  Size packed_bytes() const override { return column_bytes() * padded_columns(); }
  Size scratch_bytes(Size /*rows*/) const override { return 0; }

  void pack(const std::byte* stored, const float* scales, std::byte* packed) const override {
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

  void multiply(const Job& job) const override {
    for_each_piece(job, panel_, [&](Size column, Size columns) {
      micro_.multiply_nibbles({reinterpret_cast<const std::uint8_t*>(job.rows), job.row_scales, job.row_count,
                               padded_depth(), job.packed + column * column_bytes(), panel_ * column_bytes(), columns,
                               job.bias + column, job.results + column, columns_, job.range});
    });
  }

 private:
  Size padded_depth() const { return round_up(depth_, kNibbleRun); }
  Size column_bytes() const { return padded_depth() + 4 * (padded_depth() / kNibbleRun + 1); }
};

/// Weights as `gemm_i16_by_bytes` reads them, and after them their scales, [block][column].
class PairWeights final : public SizedWeights {
 public:
  explicit PairWeights(const plan::Site& site) : SizedWeights(site), padded_depth_(round_up(depth_, 2)) {}

  Needs needs() const override { return usual_needs("pairs", false, 2 * padded_depth_); }
  Size packed_bytes() const override { return (padded_depth_ + 4 * blocks_) * padded_columns(); }
  Size scratch_bytes(Size rows) const override { return wide_bytes() + std::max(kFewRows * kStrip, rows * panel_) * 4; }

  void pack(const std::byte* stored, const float* scales, std::byte* packed) const override {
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

  void multiply(const Job& job) const override {
    const Size step = job.row_count > kFewRows ? panel_ : kStrip;
    for_each_piece(job, step, [&](Size column, Size columns) {
      multiply_blocks(
          job, {job.scratch + wide_bytes(), step, job.row_count, column, columns, job.results + column, columns_});
    });
  }

 private:
  Size wide_bytes() const { return round_up((2 * padded_depth_ + 2) * panel_, kAlignment); }

  /// Each block of the depth is a product of its own, which adds to the results so far.
  void multiply_blocks(const Job& job, const Sums& sums) const {
    const auto* panels = reinterpret_cast<const std::uint8_t*>(job.packed) + sums.first_column * padded_depth_;
    const auto* scales = reinterpret_cast<const float*>(job.packed + padded_columns() * padded_depth_);
    auto* wide = reinterpret_cast<std::int16_t*>(job.scratch);
    const Size block_depth = padded_depth_ / blocks_;
    for (Size k = 0; k < padded_depth_;) {
      const Size depth = std::min(kDeepestSum, block_depth - k % block_depth);
      GemmArgs args = {.rows = job.rows,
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
                       .output = job.scratch + wide_bytes(),
                       .output_stride = sums.stride};
      if (sums.rows > kFewRows) {
        micro_.widen(panels + k * panel_, 0, wide, 0, 1, depth * panel_, {0, kWeightFlip});
        args.panels = wide;
        args.panel_stride = 0;
        micro_.gemm_i16(args);
      } else {
        micro_.gemm_i16_by_bytes(args, kWeightFlip);
      }
      micro_.scale_sums(sums, {job.row_scales}, scales + k / block_depth * padded_columns() + sums.first_column,
                        k == 0 ? job.bias + sums.first_column : static_cast<const float*>(sums.output),
                        k == 0 ? 0 : sums.output_stride, k + depth == padded_depth_ ? job.range : FloatRange{});
      k += depth;
    }
  }

  Size padded_depth_;
};

/// Weights with one scale for each column, which multiply the bytes of a row, four at a step. The scales come first,
/// then each column's sum, and then the panels.
class QuadWeights : public SizedWeights {
 public:
  using SizedWeights::SizedWeights;

 protected:
  Size table_bytes() const { return 8 * padded_columns(); }

  void pack_tables(const std::byte* stored, const float* scales, std::byte* packed) const {
    std::copy_n(scales, columns_, reinterpret_cast<float*>(packed));
    auto* sums = reinterpret_cast<std::int32_t*>(packed) + padded_columns();
    for (Size column = 0; column < columns_; ++column) {
      sums[column] = micro_.sum_8(reinterpret_cast<const std::uint8_t*>(stored) + column * depth_, depth_,
                                  {kWeightFlip, kWeightFlip});
    }
  }

  /// The sums are of each byte less `centre`.
  void finish(const Job& job, Sums sums, std::int32_t centre) const {
    const auto* scales = reinterpret_cast<const float*>(job.packed) + sums.first_column;
    const auto* column_sums = reinterpret_cast<const std::int32_t*>(scales + padded_columns());
    sums.output = job.results + sums.first_column;
    sums.output_stride = columns_;
    micro_.scale_sums(sums, {job.row_scales, column_sums, centre}, scales, job.bias + sums.first_column, 0, job.range);
  }
};

/// For a processor with a dot product of bytes.
class DotWeights final : public QuadWeights {
 public:
  using QuadWeights::QuadWeights;

  Needs needs() const override { return usual_needs("dots", true, depth_); }
  Size packed_bytes() const override { return table_bytes() + column_bytes() * padded_columns(); }
  Size scratch_bytes(Size rows) const override { return sum_bytes(rows) + rows * depth_ + Size{kAlignment}; }

  void pack(const std::byte* stored, const float* scales, std::byte* packed) const override {
    pack_tables(stored, scales, packed);
    for (Size column = 0; column < columns_; column += panel_) {
      std::byte* panel = std::fill_n(packed + table_bytes() + column * column_bytes(), 4 * panel_, std::byte{0});
      std::array<std::int32_t, kChannelBlock> unused = {};
      micro_.bytes.pack({stored + column * depth_, 1, depth_, depth_, std::min(panel_, columns_ - column)}, 0,
                        reinterpret_cast<std::int8_t*>(panel), unused.data());
    }
  }

  void multiply(const Job& job) const override {
    const auto* rows = reinterpret_cast<const std::uint8_t*>(job.rows);
    const std::uint8_t centre = micro_.bytes.has_signed_rows ? 0x80 : 0;
    if (centre != 0) {
      auto* flipped = reinterpret_cast<std::uint8_t*>(job.scratch + sum_bytes(job.row_count));
      micro_.bytes.gather(rows, 0, flipped, 0, 1, job.row_count * depth_, centre);
      rows = flipped;
    }
    const Size step = job.row_count > kFewRows ? panel_ : kStrip;
    for_each_piece(job, step, [&](Size column, Size columns) {
      micro_.bytes.gemm({.rows = rows,
                         .row_stride = depth_,
                         .row_count = job.row_count,
                         .run_offsets = &kOneRun,
                         .run_count = 1,
                         .run_depth = depth_,
                         .panels = job.packed + table_bytes() + column * column_bytes(),
                         .panel_stride = column_bytes() * panel_,
                         .column_count = columns,
                         .output = job.scratch,
                         .output_stride = step},
                        nullptr);
      finish(job, {job.scratch, step, job.row_count, column, columns}, centre);
    });
  }

 private:
  Size column_bytes() const { return depth_ + 4; }
  Size sum_bytes(Size rows) const { return std::max(kFewRows * kStrip, rows * panel_) * 4; }
};

class SplitWeights final : public QuadWeights {
 public:
  SplitWeights(const plan::Site& site, Size rows)
      : QuadWeights(site), multiplier_(rows, depth_, columns_, {kWeightFlip, kWeightFlip}), zeros_(padded_columns()) {}

  Needs needs() const override { return {"split", true, depth_, SplitMultiplier::kTileRows, multiplier_.block_rows()}; }
  Size packed_bytes() const override { return table_bytes() + multiplier_.weight_bytes(); }
  Size scratch_bytes(Size rows) const override { return multiplier_.scratch_bytes(rows); }

  void pack(const std::byte* stored, const float* scales, std::byte* packed) const override {
    pack_tables(stored, scales, packed);
    multiplier_.pack(stored, packed + table_bytes());
  }

  void multiply(const Job& job) const override {
    float zero_points = 0;
    for (const RowScale& scale : std::span(job.row_scales, job.row_count)) {
      zero_points -= scale.first;
    }
    const std::int16_t centre =
        multiplier_.centre_for(static_cast<std::int16_t>(zero_points / static_cast<float>(job.row_count)));
    const SplitMultiplier::Rows rows = multiplier_.prepare(job.rows, job.row_count, {0, centre}, job.scratch);
    for_each_piece(job, kStrip, [&](Size column, Size columns) {
      multiplier_.multiply(rows, job.packed + table_bytes(), zeros_.data(), column, columns,
                           [&](Sums& sums) { finish(job, sums, centre); });
    });
  }

 private:
  SplitMultiplier multiplier_;
  std::vector<std::int32_t> zeros_;
};

}  // namespace

std::unique_ptr<DynamicWeights> DynamicWeights::choose(const plan::Site& site) {
  const ir::Tensor& weights = site.in()[1];
  const Size depth = weights.shape[1];
  const Size rows = site.in()[0].elements() / depth;
  const bool takes_quads = site.in()[3].shape[1] == 1 && depth % 4 == 0 && depth <= kDeepestSum;
  if (takes_nibbles(weights)) {
    return std::make_unique<NibbleWeights>(site);
  }
  if (takes_quads && microkernels().bytes.gemm != nullptr) {
    return std::make_unique<DotWeights>(site);
  }
  if (takes_quads && SplitMultiplier::suits(rows, depth, weights.shape[0])) {
    return std::make_unique<SplitWeights>(site, rows);
  }
  return std::make_unique<PairWeights>(site);
}

}  // namespace litho::cpu
