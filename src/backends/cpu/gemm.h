/// What convolutions and matrix products are made of: rows times packed weights.
#pragma once

#include <optional>
#include <string>

#include "backends/cpu/output_stage.h"
#include "backends/cpu/row_format.h"

namespace litho::cpu {

/// `GemmArgs::run_offsets` for rows that are one run each.
inline constexpr Size kOneRun = 0;

/// Why the microkernels cannot take a product's types, if they cannot.
std::optional<plan::Refusal> refuse_product(const plan::Site& site);

/// A matrix of weights as it is stored. One of its strides is 1.
struct Matrix {
  const std::byte* data;
  DType dtype;
  Size depth_stride;
  Size column_stride;
};

/// Packs one panel, of floats or of int16 less the zero point.
void pack_panel(const Matrix& weights, Size depth, Size columns, const ir::IntegerProduct* integer, std::byte* panel);

/// About how long the microkernels take for a multiply-accumulate.
inline double cycles_per_mac(const RowFormat& format) {
  const double cost = format.is_float() ? 1 : format.is_bytes() ? 0.25 : microkernels().pair_cost;
  return cost / static_cast<double>(microkernels().panel_columns);
}

/// How many rows of a product to multiply at once, if each has `row_elements` of its own.
Size block_rows(const RowFormat& format, Size row_elements, Size depth, Size columns);

/// The product of rows with a matrix of weights, and its output stage.
class Gemm {
 public:
  struct Sizes {
    Size rows;  ///< In all that are multiplied by the same weights in a run.
    Size runs;  ///< The pieces that each row is made of.
    Size run_depth;
    OutputStage::Channels channels;
  };

  Gemm(const plan::Site& site, const Sizes& sizes, FloatRange range, plan::Resources& resources);

  /// Bytes, wherever the processor has a dot product for them.
  static RowFormat format_for(const plan::Site& site);
  const RowFormat& format() const { return format_; }
  /// Whether rows of the input can be multiplied where they lie.
  bool reads_stored_rows() const { return format_.is_as_stored() && padded_run_depth() == sizes_.run_depth; }
  OutputStage& output_stage() { return output_stage_; }
  Size depth() const { return sizes_.runs * sizes_.run_depth; }
  Size columns() const { return sizes_.channels.columns(); }
  double cycles_per_row() const;

  std::size_t packed_bytes() const;
  /// Lays out weights as `multiply` reads them.
  void pack(const Matrix& weights, std::byte* panels) const;
  /// Names all that packing depends on, bar the data, for `plan::WeightCache`.
  std::string layout(const Matrix& weights) const;

  /// Rows in `format()`. Each run can be read to a multiple of four bytes.
  struct Rows {
    const std::byte* data;
    Size count;
    Size stride;
    const Size* offsets = nullptr;      ///< In place of a stride.
    const Size* run_offsets = nullptr;  ///< Null if a row is one run.
  };
  struct Results {
    std::byte* data;  ///< Of the first row and `first_column`.
    Size stride;
    Size first_column;  ///< The first of a panel.
    Size columns;
  };
  void multiply(const Rows& rows, const std::byte* panels, const Results& results) const;

 private:
  Size padded_run_depth() const { return (sizes_.run_depth + step_ - 1) & -step_; }
  /// With, for bytes, the room of the term that each column begins with.
  Size panel_depth() const { return sizes_.runs * padded_run_depth() + (format_.is_bytes() ? step_ : 0); }
  Size panels_bytes() const { return panel_depth() * round_up(columns(), micro_.panel_columns) * weight_size(); }
  bool has_row_terms() const { return format_.is_bytes() && byte_weights_->zero_point != 0 && depth() > 0; }
  Size weight_size() const { return byte_weights_ ? 1 : format_.element_size(); }
  void pack_as_bytes(Matrix weights, Size columns, std::byte* panel) const;
  void pack_for_byte_rows(const Matrix& weights, Size columns, std::byte* panel) const;
  void pack_zero_points(std::byte* panel) const;
  GemmArgs part_of(const GemmArgs& whole, Size row, Size rows, Size column, Size columns) const;
  void sum(const GemmArgs& args, const std::int32_t* row_terms = nullptr) const;
  void multiply_integers(const GemmArgs& whole, const std::byte* panels, Size first_column) const;
  void multiply_in_64_bits(const GemmArgs& whole, Size first_column) const;

  const Microkernels& micro_;
  const ir::IntegerProduct* integer_;
  RowFormat format_;
  Size step_;  ///< The elements in four bytes.
  Sizes sizes_;
  /// If the weights stay bytes, how they are read: as signed, for rows of bytes.
  std::optional<ByteInput> byte_weights_;
  OutputStage output_stage_;
};

}  // namespace litho::cpu
