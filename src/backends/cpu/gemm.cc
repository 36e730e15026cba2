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
constexpr Size kWaitingSums = 2048;

/// Stands for the rows and the weights of a product without depth.
alignas(kAlignment) constexpr std::array<float, 2 * kChannelBlock> kZeros = {};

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
      format_(format_for(site)),
      step_(4 / format_.element_size()),
      sizes_(sizes),
      output_stage_(site, sizes.channels, range, resources) {
  if (format_.is_bytes()) {
    byte_weights_ = as_signed(byte_input(site.in()[1].dtype, integer_->weight_zero_point));
  } else if (integer_ != nullptr && site.in()[1].has_data() && sizes.rows <= kFewRows &&
             depth() * columns() >= kManyWeights) {
    byte_weights_ = byte_input(site.in()[1].dtype, integer_->weight_zero_point);
  }
}

RowFormat Gemm::format_for(const plan::Site& site) {
  const ir::IntegerProduct* integer = integer_recipe(site);
  const DType input = site.in()[0].dtype;
  const bool stays_bytes =
      integer != nullptr && !integer->wide_sums && is_8_bit(input) && microkernels().bytes.gemm != nullptr;
  return stays_bytes ? RowFormat::of_bytes(*integer, input) : RowFormat(integer, input);
}

double Gemm::cycles_per_row() const {
  const Size stage_as_depth = format_.is_bytes() ? 24 : 8;
  return static_cast<double>(depth() + stage_as_depth) *
         static_cast<double>(round_up(columns(), micro_.panel_columns / 2)) * cycles_per_mac(format_);
}

std::size_t Gemm::packed_bytes() const {
  return panels_bytes() + (has_row_terms() ? panel_depth() * micro_.panel_columns : 0);
}

void Gemm::pack(const Matrix& weights, std::byte* panels) const {
  if (has_row_terms()) {
    pack_zero_points(panels + panels_bytes());
  }
  for (Size column = 0; column < columns(); column += micro_.panel_columns) {
    const Size width = std::min(micro_.panel_columns, columns() - column);
    if (format_.is_bytes()) {
      pack_for_byte_rows(from(weights, 0, column), width, panels + column * panel_depth());
      continue;
    }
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
    const Size count = round_up(depth, 2) * micro_.panel_columns;
    pack_panel(from(weights, k, 0), depth, columns, integer_, reinterpret_cast<std::byte*>(wide.data()));
    std::ranges::transform(std::span(wide).first(count), narrow.begin(),
                           [&](int weight) { return static_cast<std::byte>(weight + zero_point); });
    panel = std::copy_n(narrow.data(), count, panel);
  }
}

// Rows x and weights w of bytes keep their zero points, a and b. The sum of (x - a)(w - b) is that of xw, less a term
// for the column, the sum of a(w - b), and less one for the row, the sum of xb.

void Gemm::pack_for_byte_rows(const Matrix& weights, Size columns, std::byte* panel) const {
  const ByteInput how = byte_weights_.value();
  std::array<std::int32_t, kChannelBlock> sums = {};
  for (Size run = 0; run < sizes_.runs; ++run) {
    const Matrix source = from(weights, run * sizes_.run_depth, 0);
    std::byte* packed = panel + (step_ + run * padded_run_depth()) * micro_.panel_columns;
    micro_.bytes.pack({source.data, source.depth_stride, source.column_stride, sizes_.run_depth, columns}, how.flip,
                      reinterpret_cast<std::int8_t*>(packed), sums.data());
  }
  for (Size column = 0; column < micro_.panel_columns; ++column) {
    reinterpret_cast<std::int32_t*>(panel)[column] =
        static_cast<std::int32_t>(format_.zero_point() * (depth() * how.zero_point - sums[column]));
  }
}

/// The product with this panel gives each row's term.
void Gemm::pack_zero_points(std::byte* panel) const {
  panel = std::fill_n(panel, step_ * micro_.panel_columns, std::byte{0});
  const auto zero_point = static_cast<std::byte>(byte_weights_.value().zero_point);
  for (Size run = 0; run < sizes_.runs; ++run) {
    for (Size k = 0; k < sizes_.run_depth; k += step_) {
      std::array<std::byte, 4> weights = {};
      std::fill_n(weights.begin(), std::min(step_, sizes_.run_depth - k), zero_point);
      for (Size column = 0; column < micro_.panel_columns; ++column) {
        panel = std::ranges::copy(weights, panel).out;
      }
    }
  }
}

std::string Gemm::layout(const Matrix& weights) const {
  return fmt::format("panels {} {}x{}x{} by {},{} less {} in {}, for {} at {}", weights.dtype, sizes_.runs,
                     sizes_.run_depth, columns(), weights.depth_stride, weights.column_stride,
                     integer_ != nullptr ? integer_->weight_zero_point : 0, weight_size(), format_.element_size(),
                     format_.zero_point());
}

void Gemm::multiply(const Rows& rows, const std::byte* panels, const Results& results) const {
  GemmArgs args = {.rows = rows.data,
                   .row_offsets = rows.offsets,
                   .row_stride = rows.stride,
                   .row_count = rows.count,
                   .run_offsets = rows.run_offsets != nullptr ? rows.run_offsets : &kOneRun,
                   .run_count = sizes_.runs,
                   .run_depth = padded_run_depth(),
                   .panels = panels + results.first_column * panel_depth() * weight_size(),
                   .panel_stride = panel_depth() * micro_.panel_columns,
                   .column_count = results.columns,
                   .bias = output_stage_.bias(results.first_column),
                   .output = results.data,
                   .output_stride = results.stride};
  if (depth() == 0) {
    args = {kZeros.data(),   nullptr,   0,           rows.count,        &kOneRun, 1, step_, kZeros.data(), 0,
            results.columns, args.bias, args.output, args.output_stride};
  }
  if (format_.is_float()) {
    micro_.gemm_f32(args, output_stage_.range());
  } else if (integer_->wide_sums) {
    multiply_in_64_bits(args, results.first_column);
  } else {
    multiply_integers(args, panels, results.first_column);
  }
}

GemmArgs Gemm::part_of(const GemmArgs& whole, Size row, Size rows, Size column, Size columns) const {
  GemmArgs part = whole;
  if (whole.row_offsets != nullptr) {
    part.row_offsets += row;
  } else {
    part.rows = static_cast<const std::byte*>(whole.rows) + row * whole.row_stride * format_.element_size();
  }
  part.row_count = std::min(rows, whole.row_count - row);
  part.panels =
      static_cast<const std::byte*>(whole.panels) + (depth() == 0 ? 0 : column * panel_depth() * weight_size());
  part.column_count = std::min(columns, whole.column_count - column);
  part.bias = static_cast<const std::int32_t*>(whole.bias) + column;
  part.output =
      static_cast<std::byte*>(whole.output) + (row * whole.output_stride + column) * output_stage_.result_size();
  return part;
}

void Gemm::sum(const GemmArgs& args, const std::int32_t* row_terms) const {
  if (format_.is_bytes()) {
    micro_.bytes.gemm(args, row_terms);
  } else if (byte_weights_) {
    micro_.gemm_i16_by_bytes(args, byte_weights_->zero_point);
  } else {
    micro_.gemm_i16(args);
  }
}

void Gemm::multiply_integers(const GemmArgs& whole, const std::byte* panels, Size first_column) const {
  alignas(kAlignment) std::array<std::int32_t, std::max(kWaitingSums, kWaitingRows * kChannelBlock) + 1> sums;
  alignas(kAlignment) std::array<std::int32_t, kWaitingRows * kChannelBlock / 2> row_terms;
  const Size panel = micro_.panel_columns;
  const Size rows = whole.row_count <= kWaitingRows ? whole.row_count : kWaitingRows - 12;
  const Size columns = std::max(std::min(kWaitingSums / rows, whole.column_count + panel - 1) & -panel, panel);
  for (Size row = 0; row < whole.row_count; row += rows) {
    if (has_row_terms()) {
      GemmArgs terms = part_of(whole, row, rows, 0, 1);
      terms.panels = panels + panels_bytes();
      terms.bias = nullptr;
      terms.output = row_terms.data();
      terms.output_stride = panel / 2;
      sum(terms);
    }
    for (Size column = 0; column < whole.column_count; column += columns) {
      GemmArgs part = part_of(whole, row, rows, column, columns);
      void* output = std::exchange(part.output, sums.data());
      part.output_stride = columns;
      sum(part, has_row_terms() ? row_terms.data() : nullptr);
      output_stage_.finish({sums.data(), columns, part.row_count, first_column + column, part.column_count, output,
                            whole.output_stride});
    }
  }
}

void Gemm::multiply_in_64_bits(const GemmArgs& whole, Size first_column) const {
  // So many products of a 16-bit input and a 9-bit weight cannot overflow 32 bits.
  constexpr Size kSafeDepth = 256;
  constexpr Size kRows = 6;
  constexpr Size kColumns = 2 * kChannelBlock;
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
