#include "backends/cpu/split_product.h"

#include <array>

#include "backends/cpu/quantized.h"

namespace litho::cpu {
namespace {

/// The sums that wait for their output stage in the first-level cache.
constexpr Size kSplitSums = 2048;
/// A marked quad leaves at most this many outliers.
constexpr Size kPieces = 2;
/// No sum of a row, times a zero point, overflows.
constexpr Size kMostDepth = Size{1} << 15;

}  // namespace

bool SplitProduct::suits(const plan::Site& site, Size depth, Size columns) {
  const ir::IntegerProduct* integer = integer_recipe(site);
  const ir::Tensor* bias = site.in().optional(2);
  return microkernels().split != nullptr && integer != nullptr && !integer->wide_sums && is_8_bit(site.in()[0].dtype) &&
         site.in()[1].has_data() && (bias == nullptr || bias->has_data()) && depth % 4 == 0 && depth <= kMostDepth &&
         columns >= 24 && depth * columns >= 1024;
}

SplitProduct::SplitProduct(const plan::Site& site, Size depth, Size columns, FloatRange range,
                           plan::Resources& resources)
    : micro_(microkernels()),
      depth_(depth),
      columns_(columns),
      input_(byte_input(site.in()[0].dtype, integer_recipe(site)->input_zero_point)),
      weights_(byte_input(site.in()[1].dtype, integer_recipe(site)->weight_zero_point)),
      // After a ReLU most inputs are at the end of the range, and two of those must be safe.
      centre_(std::clamp<std::int16_t>(input_.zero_point, 64, 191)),
      stage_(site, {0, columns}, range, resources),
      initial_sums_(resources.weights.get(site.node, "split sums", [&] { return make_initial_sums(site.in()[1]); })),
      panels_(
          site.in()[1], fmt::format("split {} {}x{}", site.in()[1].dtype, depth, columns), weight_bytes(),
          [this](const std::byte* stored, std::byte* packed) { pack(stored, packed); }, resources) {}

/// The bias, and what the inputs' centre being other than their zero point takes from each sum.
Buffer SplitProduct::make_initial_sums(const ir::Tensor& weights) const {
  Buffer sums(round_up(columns_, kChannelBlock) * sizeof(std::int32_t));
  const std::int32_t shift = centre_ - input_.zero_point;
  for (Size column = 0; column < columns_; ++column) {
    const std::int32_t total =
        shift != 0 ? micro_.sum_8(weights.read<std::uint8_t>() + column * depth_, depth_, weights_) : 0;
    sums.as<std::int32_t>()[column] =
        wrapping_add(*static_cast<const std::int32_t*>(stage_.bias(column)), total * shift);
  }
  return sums;
}

/// A panel is unsigned bytes, [depth / 4][column][4].
void SplitProduct::pack(const std::byte* stored, std::byte* panels) const {
  const Size width = micro_.panel_columns;
  const std::uint64_t flips = 0x0101010101010101U * weights_.flip;
  for (Size column = 0; column < columns_; column += width, panels += depth_ * width) {
    micro_.transpose_32(stored + column * depth_, depth_ / 4, panels, width, std::min(width, columns_ - column),
                        depth_ / 4);
    for (std::uint64_t& word : std::span(reinterpret_cast<std::uint64_t*>(panels), depth_ * width / 8)) {
      word ^= flips;
    }
  }
}

Size SplitProduct::block_rows() const {
  constexpr Size kRowBytes = Size{96} * 1024;
  return std::clamp<Size>(kRowBytes / depth_, 53, 113);
}

double SplitProduct::cycles_per_row() const {
  return static_cast<double>((depth_ + 12) * round_up(columns_, micro_.panel_columns / 2)) / 30;
}

/// With more, widening is faster. Widening the weights, though, needs rows enough to repay it.
Size SplitProduct::most_marks(Size rows) const {
  const Size quads = rows * depth_ / 4;
  return std::min(quads, quads * columns_ / (5 * columns_ + 300) + depth_ / 4 * 2);
}

SplitRows SplitProduct::lay_out(Size rows, std::byte* scratch) const {
  const auto take = [&]<typename T>(T*& part, Size count) {
    part = reinterpret_cast<T*>(std::exchange(scratch, scratch + round_up(count * Size{sizeof(T)}, kAlignment)));
  };
  SplitRows split = {.rows = rows,
                     .depth = depth_,
                     .flip = input_.flip,
                     .centre = centre_,
                     .row_factor = -weights_.zero_point,
                     .most_marks = most_marks(rows)};
  take(split.safe, rows * depth_ + Size{kAlignment});
  take(split.row_terms, round_up(rows, 4));
  take(split.marks, rows * depth_ / 32 + 8);
  take(split.outliers, kPieces * split.most_marks);
  return split;
}

Size SplitProduct::scratch_bytes(Size rows) const {
  rows = std::min(rows, round_up(block_rows() + 2, kTileRows));
  const Size split = rows * depth_ * 33 / 32 + 4 * rows + kPieces * most_marks(rows) * Size{sizeof(Outlier)};
  const Size widened = 2 * (rows + micro_.panel_columns) * depth_;
  return round_up(std::max(split, widened), kAlignment) + 6 * Size{kAlignment};
}

void SplitProduct::multiply(ir::Operands /*in*/, const std::byte* rows, Size count, const Gemm::Results& results,
                            std::byte* scratch) const {
  SplitRows split = lay_out(count, scratch);
  split.input = reinterpret_cast<const std::uint8_t*>(rows);
  const Size outliers = micro_.split->split_rows(split);
  auto* wide_panel = reinterpret_cast<std::int16_t*>(scratch);
  std::int16_t* wide_rows = wide_panel + depth_ * micro_.panel_columns;
  if (outliers < 0) {
    micro_.widen(split.input, 0, wide_rows, 0, 1, count * depth_, input_);
  }

  alignas(kAlignment) std::array<std::int32_t, kSplitSums + 1> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const Size step = micro_.panel_columns * (outliers < 0 ? 1 : kSplitSums / micro_.panel_columns / count);
  GemmArgs args = {.rows = split.safe,
                   .row_stride = depth_,
                   .row_count = count,
                   .run_offsets = &kOneRun,
                   .run_count = 1,
                   .run_depth = depth_,
                   .panel_stride = depth_ * micro_.panel_columns,
                   .output = sums.data(),
                   .output_stride = std::min(step, round_up(results.columns, micro_.panel_columns))};
  for (Size done = 0; done < results.columns; done += step) {
    const Size column = results.first_column + done;
    const auto* panels = reinterpret_cast<const std::uint8_t*>(panels_.constant()) + column * depth_;
    args.column_count = std::min(step, results.columns - done);
    if (outliers >= 0) {
      args.panels = panels;
      args.bias = initial_sums_->as<std::int32_t>() + column;
      micro_.split->multiply(args, split, outliers);
    } else {
      micro_.split->widen_panel(panels, depth_, weights_.zero_point, wide_panel);
      args.rows = wide_rows;
      args.panels = wide_panel;
      args.bias = stage_.bias(column);
      micro_.gemm_i16(args);
    }
    stage_.finish({sums.data(), args.output_stride, count, column, args.column_count,
                   results.data + done * stage_.result_size(), results.stride});
  }
}

}  // namespace litho::cpu
