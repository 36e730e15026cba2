#pragma once

#include <cstddef>
#include <span>

#include "base/buffer.h"
#include "tflite/options.h"

namespace litho::tflite {

/// The numbers, booleans, strings and lists of numbers in a FlexBuffer map, which is how most custom operators
/// keep their options. An operator is free to keep anything, so bytes that are no such map give no options.
Options read_flexbuffer(std::span<const std::byte> bytes);

/// The other way. Lists are typed vectors, as converters write them.
Buffer write_flexbuffer(const Options& options);

}  // namespace litho::tflite
