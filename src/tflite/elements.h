/// From the bytes of a constant in a file to elements that can be computed on.
#pragma once

#include "base/shared_bytes.h"
#include "tflite/model.h"

namespace litho::tflite {

/// The type that holds a type's values in memory: for an integer narrower than a byte, the 8-bit one.
constexpr DType unpacked(DType dtype) {
  switch (dtype) {
    case DType::Int2:
    case DType::Int4: return DType::Int8;
    case DType::UInt4: return DType::UInt8;
    default: return dtype;
  }
}

/// The bytes that `count` numbers take in a file.
std::int64_t stored_bytes(DType dtype, std::int64_t count);

/// Fails unless a constant has the bytes that `count` of its elements take in a file.
void expect_stored_count(const TensorInfo& tensor, std::int64_t count);

/// Every element of a constant, unpacked and aligned, in row-major order. Most are simply the file's bytes.
/// Throws `Error` if its strings or its sparse form are malformed.
SharedBytes read_elements(const TensorInfo& tensor, const TensorDetails& details);

}  // namespace litho::tflite
