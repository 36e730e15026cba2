#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "litho/error.h"
#include "litho/export.h"

namespace litho {

/// An element type. The numbers are those of the file format.
enum class DType : std::uint8_t {
  Float32 = 0,
  Float16 = 1,
  Int32 = 2,
  UInt8 = 3,
  Int64 = 4,
  String = 5,
  Bool = 6,
  Int16 = 7,
  Complex64 = 8,
  Int8 = 9,
  Float64 = 10,
  Complex128 = 11,
  UInt64 = 12,
  Resource = 13,
  Variant = 14,
  UInt32 = 15,
  UInt16 = 16,
  Int4 = 17,
  BFloat16 = 18,
  Int2 = 19,
  UInt4 = 20,
  Float8E4M3FN = 21,
  Float8E5M2 = 22,
};

/// The name that NumPy would give the type, such as "float32".
LITHO_API std::string_view dtype_name(DType dtype);

/// The bytes that one element takes in a `TensorView`. There a type narrower than a byte takes a whole
/// one, and a string is a `std::string_view`.
LITHO_API std::size_t dtype_size(DType dtype);

/// The sizes of a tensor's axes, outermost first. -1 is a size that is not known yet.
using Dims = std::vector<std::int64_t>;

/// How stored integers stand for real numbers: real = scale * (stored - zero point).
struct Quantization {
  std::vector<float> scales;              ///< None, one for the tensor, or one for each index along `axis`.
  std::vector<std::int64_t> zero_points;  ///< As many as there are scales.
  int axis = 0;

  bool operator==(const Quantization&) const = default;
};

/// A session's input or output, in row-major order. The session owns the memory.
template <typename Byte>
struct BasicTensorView {
  DType dtype = DType::Float32;
  Dims shape;
  std::span<Byte> bytes;

  /// The elements. Throws `Error` unless `T` is the C++ type of `dtype`, or `char`, which gives the bytes.
  /// Where C++ has no such type, as for float16, any of the right size will do.
  template <typename T>
  auto as() const {
    if (!std::is_same_v<std::remove_const_t<T>, char> && (sizeof(T) != dtype_size(dtype) || !is_of_kind<T>(dtype))) {
      throw Error("the tensor holds " + std::string(dtype_name(dtype)) + ", and `as` was asked for another type");
    }
    using Element = std::conditional_t<std::is_const_v<Byte>, const T, T>;
    return std::span<Element>(reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof(T));
  }

 private:
  template <typename T>
  static constexpr bool is_of_kind(DType type) {
    switch (type) {
      case DType::Float32:
      case DType::Float64: return std::is_floating_point_v<T>;
      case DType::Int2:
      case DType::Int4:
      case DType::Int8:
      case DType::Int16:
      case DType::Int32:
      case DType::Int64: return std::is_integral_v<T> && std::is_signed_v<T>;
      case DType::UInt4:
      case DType::UInt8:
      case DType::UInt16:
      case DType::UInt32:
      case DType::UInt64: return std::is_unsigned_v<T> && !std::is_same_v<std::remove_const_t<T>, bool>;
      case DType::Complex64:
      case DType::Complex128: return !std::is_arithmetic_v<T>;
      case DType::String: return std::is_same_v<std::remove_const_t<T>, std::string_view>;
      default: return true;
    }
  }
};

using TensorView = BasicTensorView<std::byte>;
using ConstTensorView = BasicTensorView<const std::byte>;

}  // namespace litho
