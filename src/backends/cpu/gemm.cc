#include "backends/cpu/gemm.h"

#include <array>

#include "backends/cpu/quantized.h"

namespace litho::cpu {
namespace {

/// With no more rows than this, reading the weights takes longer than widening them as they are used.
constexpr Size kFewRows = 12;
constexpr Size kManyWeights = Size{64} * 1024;

/// The sums that wait for their output stage, in the first-level cache.
constexpr Size kWaitingRows = 108;
constexpr Size kWaitingSums = std::max<Size>(2048, kWaitingRows* kChannelBlock);

constexpr Size kOneRun = 0;
/// Stands for the rows and the weights of a product without depth.
alignas(kAlignment) constexpr std::array<float, kChannelBlock> kZeros = {};

Matrix from(Matrix weights, Size k, Size column) {
  weights.data += (k * weights.depth_stride + column * weights.column_stride) * dtype_size(weights.dtype);
  return weights;
}

}  // namespace

std::optional<plan::Refusal> refuse_product(const plan::Site& site) {
  const ir::IntegerProduct* integer = integer_recipe(site);
  if (integer != nullptr && !is_8_bit(site.in()[1].dtype)) {
    return plan::Refusal{fmt::format("it does not take {} weights", site.in()[1].dtype)};
  }
  if (integer != nullptr && !is_8_bit(site.in()[0].dtype) && integer->input_zero_point != 0) {
    return plan::Refusal{"it does not take 16-bit inputs with a zero point"};
  }
  return std::nullopt;
}

void pack_panel(const Matrix& weights, Size depth, Size columns, const ir::IntegerProduct* integer, std::byte* panel) {
  const PanelSource source = {weights.data, weights.depth_stride, weights.column_stride, depth, columns};
  if (integer == nullptr) {
    microkernels().pack_f32(source, reinterpret_cast<float*>(panel));
  } else {
    microkernels().pack_i16(source, byte_input(weights.dtype, integer->weight_zero_point),
                            reinterpret_cast<std::int16_t*>(panel));
  }
}

Size block_rows(const RowFormat& format, Size row_elements, Size depth, Size columns) {
  // A block's rows are read once for each panel, and each panel once for each block. Small weights leave room in the
  // first-level cache for a block with its results. Larger ones need more rows to be worth fetching.
  constexpr Size kNearBytes = Size{16} * 1024;
  constexpr Size kFarBytes = Size{192} * 1024;
  const Size row_bytes = std::max<Size>(row_elements * format.element_size(), 1);
  if (depth * columns * format.element_size() <= kNearBytes) {
    const Size rows = kNearBytes / (row_bytes + columns * format.input_size());
    return std::clamp<Size>(rows / 12 * 12, 24, 384);
  }
  return std::clamp<Size>(kFarBytes / row_bytes, 48, 96);
}

Gemm::Gemm(const plan::Site& site, const Sizes& sizes, FloatRange range, plan::Resources& resources)
    : micro_(microkernels()),
      integer_(integer_recipe(site)),
      format_(integer_, site.in()[0].dtype),
      sizes_(sizes),
      output_stage_(site, sizes.channels, range, resources) {
  if (integer_ != nullptr && site.in()[1].has_data() && sizes.rows <= kFewRows && depth() * columns() >= kManyWeights) {
    byte_weights_ = byte_input(site.in()[1].dtype, integer_->weight_zero_point);
  }
}

double Gemm::cycles_per_row() const {
  constexpr Size kStageAsDepth = 8;
  return static_cast<double>(depth() + kStageAsDepth) *
         static_cast<double>(round_up(columns(), micro_.panel_columns / 2)) * cycles_per_mac(format_);
}

std::size_t Gemm::packed_bytes() const {
  return sizes_.runs * padded_run_depth() * round_up(columns(), micro_.panel_columns) * weight_size();
}

void Gemm::pack(const Matrix& weights, std::byte* panels) const {
  for (Size column = 0; column < columns(); column += micro_.panel_columns) {
    const Size width = std::min(micro_.panel_columns, columns() - column);
    for (Size run = 0; run < sizes_.runs; ++run, panels += padded_run_depth() * micro_.panel_columns * weight_size()) {
      const Matrix source = from(weights, run * sizes_.run_depth, column);
      if (byte_weights_) {
        pack_as_bytes(source, width, panels);
      } else {
        pack_panel(source, sizes_.run_depth, width, integer_, panels);
      }
    }
  }
}

void Gemm::pack_as_bytes(Matrix weights, Size columns, std::byte* panel) const {
  constexpr Size kChunk = 256;
  const std::int16_t zero_point = byte_weights_.value().zero_point;
  std::array<std::int16_t, kChunk * kChannelBlock> wide = {};
  std::array<std::byte, kChunk * kChannelBlock> narrow = {};
  for (Size k = 0; k < sizes_.run_depth; k += kChunk) {
    const Size depth = std::min(kChunk, sizes_.run_depth - k);
    pack_panel(from(weights, k, 0), depth, columns, integer_, reinterpret_cast<std::byte*>(wide.data()));
    std::ranges::transform(wide, narrow.begin(),
                           [&](int weight) { return static_cast<std::byte>(weight + zero_point); });
    panel = std::copy_n(narrow.data(), round_up(depth, 2) * micro_.panel_columns, panel);
  }
}

std::string Gemm::layout(const Matrix& weights) const {
  return fmt::format("panels {} {}x{}x{} by {},{} less {} in {}", weights.dtype, sizes_.runs, sizes_.run_depth,
                     columns(), weights.depth_stride, weights.column_stride,
                     integer_ != nullptr ? integer_->weight_zero_point : 0, weight_size());
}

void Gemm::multiply(const Rows& rows, const std::byte* panels, const Results& results) const {
  const Size padded_depth = sizes_.runs * padded_run_depth();
  GemmArgs args = {.rows = rows.data,
                   .row_offsets = rows.offsets,
                   .row_stride = rows.stride,
                   .row_count = rows.count,
                   .run_offsets = rows.run_offsets != nullptr ? rows.run_offsets : &kOneRun,
                   .run_count = sizes_.runs,
                   .run_depth = padded_run_depth(),
                   .panels = panels + results.first_column * padded_depth * weight_size(),
                   .panel_stride = padded_depth * micro_.panel_columns,
                   .column_count = results.columns,
                   .bias = output_stage_.bias(results.first_column),
                   .output = results.data,
                   .output_stride = results.stride};
  if (padded_depth == 0) {
    args = {kZeros.data(),
            nullptr,
            0,
            rows.count,
            &kOneRun,
            1,
            4 / format_.element_size(),
            kZeros.data(),
            0,
            results.columns,
            args.bias,
            args.output,
            args.output_stride};
  }
  if (format_.is_float()) {
    micro_.gemm_f32(args, output_stage_.range());
  } else if (integer_->wide_sums) {
    multiply_in_64_bits(args, results.first_column);
  } else {
    multiply_integers(args, results.first_column);
  }
}

GemmArgs Gemm::part_of(const GemmArgs& whole, Size row, Size rows, Size column, Size columns) const {
  GemmArgs part = whole;
  if (whole.row_offsets != nullptr) {
    part.row_offsets += row;
  } else {
    part.rows = static_cast<const std::int16_t*>(whole.rows) + row * whole.row_stride;
  }
  part.row_count = std::min(rows, whole.row_count - row);
  const Size panel_depth = whole.panel_stride == 0 ? 0 : whole.run_count * whole.run_depth;
  part.panels = static_cast<const std::byte*>(whole.panels) + column * panel_depth * weight_size();
  part.column_count = std::min(columns, whole.column_count - column);
  part.bias = static_cast<const std::int32_t*>(whole.bias) + column;
  part.output =
      static_cast<std::byte*>(whole.output) + (row * whole.output_stride + column) * output_stage_.result_size();
  return part;
}

void Gemm::sum(const GemmArgs& args) const {
  if (byte_weights_) {
    micro_.gemm_i16_by_bytes(args, byte_weights_->zero_point);
  } else {
    micro_.gemm_i16(args);
  }
}

void Gemm::multiply_integers(const GemmArgs& whole, Size first_column) const {
  alignas(kAlignment) std::array<std::int32_t, kWaitingSums + 1>
      sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const Size rows = whole.row_count <= kWaitingRows ? whole.row_count : kWaitingRows - 12;
  const Size columns =
      std::min(kWaitingSums / rows / kChannelBlock * kChannelBlock, round_up(whole.column_count, kChannelBlock));
  for (Size row = 0; row < whole.row_count; row += rows) {
    for (Size column = 0; column < whole.column_count; column += columns) {
      GemmArgs part = part_of(whole, row, rows, column, columns);
      void* output = std::exchange(part.output, sums.data());
      part.output_stride = columns;
      sum(part);
      output_stage_.finish({sums.data(), columns, part.row_count, first_column + column, part.column_count, output,
                            whole.output_stride});
    }
  }
}

void Gemm::multiply_in_64_bits(const GemmArgs& whole, Size first_column) const {
  // So many products of a 16-bit input and a 9-bit weight cannot overflow 32 bits.
  constexpr Size kSafeDepth = 256;
  constexpr Size kRows = 6;
  constexpr Size kColumns = 4 * kChannelBlock;
  const Size runs_at_once = std::max<Size>(kSafeDepth / whole.run_depth, 1);
  for (Size column = 0; column < whole.column_count; column += kColumns) {
    for (Size row = 0; row < whole.row_count; row += kRows) {
      std::array<std::int32_t, kRows * kColumns> partial = {};
      std::array<std::int64_t, kRows * kColumns> sums = {};
      const GemmArgs tile = part_of(whole, row, kRows, column, kColumns);
      for (Size run = 0; run < whole.run_count; run += runs_at_once) {
        for (Size k = 0; k < whole.run_depth; k += kSafeDepth) {
          GemmArgs part = tile;
          part.rows = static_cast<const std::int16_t*>(tile.rows) + k;
          part.run_offsets += run;
          part.run_count = std::min(runs_at_once, whole.run_count - run);
          part.run_depth = std::min(kSafeDepth, whole.run_depth - k);
          part.panels = static_cast<const std::byte*>(tile.panels) +
                        (run * whole.run_depth + k) * micro_.panel_columns * weight_size();
          part.output = partial.data();
          part.output_stride = kColumns;
          sum(part);
          std::ranges::transform(sums, partial, sums.begin(), std::plus<>());
        }
      }
      for (Size r = 0; r < tile.row_count; ++r) {
        output_stage_.finish(
            std::span(sums).subspan(r * kColumns, tile.column_count), first_column + column,
            static_cast<std::byte*>(tile.output) + r * whole.output_stride * output_stage_.result_size());
      }
    }
  }
}

}  // namespace litho::cpu
