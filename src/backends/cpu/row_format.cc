#include "backends/cpu/row_format.h"

#include <cstring>

#include "backends/cpu/quantized.h"

namespace litho::cpu {

RowFormat::RowFormat(const ir::IntegerProduct* integer, DType input)
    : input_(input),
      input_size_(static_cast<Size>(dtype_size(input))),
      element_size_(is_float() ? 4 : 2),
      how_(byte_input(input, integer != nullptr ? integer->input_zero_point : 0)) {}

RowFormat RowFormat::of_bytes(const ir::IntegerProduct& integer, DType input) {
  RowFormat format(&integer, input);
  format.element_size_ = 1;
  if (microkernels().bytes.has_signed_rows) {
    format.how_ = as_signed(format.how_);
  }
  return format;
}

void RowFormat::copy(const std::byte* input, Size input_stride, std::byte* output, Size output_stride, Size rows,
                     Size count) const {
  if (count == 0) {
    return;
  }
  if (is_float()) {
    microkernels().gather_f32(reinterpret_cast<const float*>(input), input_stride, reinterpret_cast<float*>(output),
                              output_stride, rows, count);
  } else if (is_bytes()) {
    microkernels().bytes.gather(reinterpret_cast<const std::uint8_t*>(input), input_stride,
                                reinterpret_cast<std::uint8_t*>(output), output_stride, rows, count, how_.flip);
  } else if (is_8_bit(input_)) {
    microkernels().widen(reinterpret_cast<const std::uint8_t*>(input), input_stride,
                         reinterpret_cast<std::int16_t*>(output), output_stride, rows, count, how_);
  } else {
    for (Size row = 0; row < rows; ++row) {
      std::memcpy(output + row * output_stride * input_size_, input + row * input_stride * input_size_,
                  count * input_size_);
    }
  }
}

void RowFormat::fill_zeros(std::byte* output, Size count) const {
  if (count > 0) {
    std::memset(output, zero_point(), count * element_size());
  }
}

}  // namespace litho::cpu
