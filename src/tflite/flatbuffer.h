/// Copying out of a verified FlatBuffer, whose vectors may be absent, and may lie at any alignment.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace litho::tflite {

inline constexpr std::uint32_t kSchemaVersion = 3;

inline std::string to_string(const flatbuffers::String* text) { return text != nullptr ? text->str() : ""; }

inline std::span<const std::byte> to_bytes(const flatbuffers::Vector<std::uint8_t>* vector) {
  return vector != nullptr ? std::as_bytes(std::span(vector->data(), vector->size())) : std::span<const std::byte>();
}

template <typename To, typename From>
std::vector<To> to_vector(const flatbuffers::Vector<From>* vector) {
  std::vector<To> values(vector != nullptr ? vector->size() : 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    From value;
    std::memcpy(&value, vector->Data() + i * sizeof value, sizeof value);
    values[i] = static_cast<To>(value);
  }
  return values;
}

template <typename Table>
std::vector<const Table*> to_tables(const flatbuffers::Vector<flatbuffers::Offset<Table>>* vector) {
  return vector != nullptr ? std::vector<const Table*>(vector->begin(), vector->end()) : std::vector<const Table*>();
}

}  // namespace litho::tflite
