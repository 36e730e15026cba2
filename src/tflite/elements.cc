#include "tflite/elements.h"

#include <cstring>
#include <utility>

#include "base/dtype.h"

namespace litho::tflite {
namespace {

/// The file has the number of strings, the offset of each and of their end, and then their characters.
SharedBytes read_strings(const SharedBytes& stored, std::int64_t count) {
  const std::int64_t size = std::ssize(stored.bytes);
  const auto word = [&](std::int64_t index) {
    std::int32_t value = 0;
    require(index < size / 4, "its buffer of {} bytes is too short for {} strings", size, count);
    std::memcpy(&value, &stored.bytes[index * 4], sizeof value);
    return value;
  };
  require(word(0) == count, "its buffer has {} strings, and its shape calls for {}", word(0), count);
  struct Strings {
    Buffer views;
    std::shared_ptr<const void> text;
  };
  const auto strings = std::make_shared<Strings>(Strings{Buffer(count * sizeof(std::string_view)), stored.owner});
  const auto* text = reinterpret_cast<const char*>(stored.bytes.data());
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int32_t start = word(i + 1);
    const std::int32_t end = word(i + 2);
    require(start >= 0 && start <= end && end <= size, "string {} runs from byte {} to {} of a buffer of {}", i, start,
            end, size);
    strings->views.as<std::string_view>()[i] = {text + start, text + end};
  }
  return {{strings->views.data(), strings->views.size()}, strings};
}

/// The first element of each byte is in its lowest bits.
SharedBytes unpack(std::span<const std::byte> packed, DType dtype, std::int64_t count) {
  const int bits = stored_bits(dtype);
  const int sign = -range_of(dtype).min;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(packed.data());
  Buffer elements(count);
  auto* values = elements.as<std::int8_t>();
  for (std::int64_t i = 0; i < count; ++i) {
    const int field = (bytes[i * bits / 8] >> (i * bits % 8)) & ((1 << bits) - 1);
    values[i] = static_cast<std::int8_t>((field ^ sign) - sign);
  }
  return SharedBytes::adopt(std::move(elements));
}

SharedBytes read_stored(const TensorInfo& tensor, const TensorDetails& details, std::int64_t count) {
  SharedBytes stored = {tensor.data, details.owner};
  if (tensor.dtype == DType::String) {
    return read_strings(stored, count);
  }
  expect_stored_count(tensor, count);
  if (unpacked(tensor.dtype) != tensor.dtype) {
    return unpack(tensor.data, tensor.dtype, count);
  }
  const bool aligned = reinterpret_cast<std::uintptr_t>(tensor.data.data()) % dtype_size(tensor.dtype) == 0;
  return aligned && count > 0 ? stored : SharedBytes::adopt(Buffer::copy_of(tensor.data));
}

}  // namespace

std::int64_t stored_bytes(DType dtype, std::int64_t count) {
  const int bits = stored_bits(dtype);
  return bits < 8 ? ceil_div(count * bits, 8) : count * (bits / 8);
}

void expect_stored_count(const TensorInfo& tensor, std::int64_t count) {
  const std::int64_t needed = stored_bytes(tensor.dtype, count);
  require(std::ssize(tensor.data) == needed, "its buffer has {} bytes, but {}{} takes {}", tensor.data.size(),
          tensor.dtype, Shape(tensor.shape), needed);
}

SharedBytes read_elements(const TensorInfo& tensor, const TensorDetails& details) {
  const Shape shape(tensor.shape);
  const int bits = stored_bits(tensor.dtype);
  if (bits == 0 && (tensor.dtype != DType::String || details.sparsity)) {
    refuse("it is a {}constant of type {}", details.sparsity ? "sparse " : "", tensor.dtype);
  }
  if (!details.sparsity) {
    return read_stored(tensor, details, element_count(shape));
  }
  const std::size_t size = dtype_size(tensor.dtype);
  Buffer dense(element_count(shape) * size);
  const std::vector<std::int64_t> positions =
      dense_positions(*details.sparsity, shape, std::ssize(tensor.data) * 8 / bits);
  const SharedBytes stored = read_stored(tensor, details, std::ssize(positions));
  for (std::size_t i = 0; i < positions.size(); ++i) {
    std::memcpy(dense.data() + positions[i] * size, stored.bytes.data() + i * size, size);
  }
  return SharedBytes::adopt(std::move(dense));
}

}  // namespace litho::tflite
