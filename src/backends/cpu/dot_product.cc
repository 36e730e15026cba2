#include "backends/cpu/dot_product.h"

#include <array>

#include "backends/cpu/quantized.h"

namespace litho::cpu {
namespace {

constexpr Size kMostColumns = 4;
constexpr Size kBlockRows = 126;

}  // namespace

bool DotProduct::suits(const plan::Site& site, Size depth, Size columns) {
  const ir::IntegerProduct* integer = integer_recipe(site);
  const ir::Tensor* bias = site.in().optional(2);
  return (integer == nullptr || (is_8_bit(site.in()[0].dtype) && !integer->wide_sums)) &&
         (bias == nullptr || bias->has_data()) && columns <= kMostColumns && depth >= 16 * columns;
}

DotProduct::DotProduct(const plan::Site& site, Size depth, Size columns, FloatRange range, plan::Resources& resources)
    : integer_(integer_recipe(site)),
      input_(site.in()[0].dtype),
      depth_(depth),
      columns_(columns),
      column_bytes_(depth * static_cast<Size>(dtype_size(site.in()[1].dtype))),
      stage_(site, {0, columns}, range, resources) {}

Size DotProduct::block_rows() { return kBlockRows; }

void DotProduct::multiply(ir::Operands in, const std::byte* rows, Size count, const Gemm::Results& results,
                          std::byte* /*scratch*/) const {
  // The output stage reads whole vectors, which here run on into the rows below.
  alignas(kAlignment) std::array<std::byte, 4 * ((kBlockRows + 2) * kMostColumns + kChannelBlock + 1)>
      sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (Size column = 0; column < columns_; ++column) {
    const DotArgs args = {rows, count, depth_, in[1].data + column * column_bytes_, sums.data() + 4 * column, columns_};
    if (integer_ == nullptr) {
      microkernels().dots_f32(args, *static_cast<const float*>(stage_.bias(column)));
    } else {
      microkernels().dots_8(args, *static_cast<const std::int32_t*>(stage_.bias(column)),
                            byte_input(input_, integer_->input_zero_point),
                            byte_input(in[1].dtype, integer_->weight_zero_point));
    }
  }
  stage_.finish({sums.data(), columns_, count, 0, columns_, results.data, results.stride});
}

}  // namespace litho::cpu
