#include "tflite/flexbuffer.h"

#include <flatbuffers/flexbuffers.h>

#include <cstring>
#include <optional>

#include "base/error.h"

namespace litho::tflite {
namespace {

/// Anything longer is a program for an accelerator, and not worth copying.
constexpr std::size_t kMaxBytes = std::size_t{1} << 20;
/// Entries can share their contents, so that a small map stands for a great deal.
constexpr std::size_t kMaxGrowth = 16;

bool is_whole(const flexbuffers::Reference& item) { return item.IsIntOrUint() || item.IsBool(); }

template <typename Vector>
std::optional<Options::Value> read_list(const Vector& items) {
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (is_whole(items[i])) {
      integers.push_back(items[i].AsInt64());
    } else if (!items[i].IsFloat()) {
      return std::nullopt;
    }
    reals.push_back(items[i].AsDouble());
  }
  return integers.size() == reals.size() ? Options::Value(integers) : Options::Value(reals);
}

std::optional<Options::Value> read_value(const flexbuffers::Reference& item) {
  if (is_whole(item)) {
    return item.AsInt64();
  }
  if (item.IsFloat()) {
    return item.AsDouble();
  }
  if (item.IsString() || item.IsBlob()) {
    const flexbuffers::Blob bytes = item.AsBlob();
    return std::string(bytes.data(), bytes.data() + bytes.size());
  }
  if (item.IsTypedVector()) {
    return read_list(item.AsTypedVector());
  }
  if (item.IsFixedTypedVector()) {
    return read_list(item.AsFixedTypedVector());
  }
  return item.IsUntypedVector() ? read_list(item.AsVector()) : std::nullopt;
}

std::size_t length_of(const flexbuffers::Reference& item) {
  return item.AsBlob().size() + item.AsTypedVector().size() + item.AsVector().size();
}

void write_value(flexbuffers::Builder& out, std::int64_t value) { out.Int(value); }
void write_value(flexbuffers::Builder& out, double value) { out.Double(value); }
void write_value(flexbuffers::Builder& out, const std::string& value) { out.String(value); }

template <typename T>
void write_value(flexbuffers::Builder& out, const std::vector<T>& values) {
  out.TypedVector([&] {
    for (const T value : values) {
      write_value(out, value);
    }
  });
}

}  // namespace

Options read_flexbuffer(std::span<const std::byte> bytes) {
  if (bytes.size() > kMaxBytes) {
    return {};
  }
  // The copy is aligned, and has a zero after it: the verifier does not make sure that a key ends.
  std::vector<std::uint8_t> copy(bytes.size() + 1);
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(copy.data()));
  std::vector<std::uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(copy.data(), bytes.size(), &visited)) {
    return {};
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(copy.data(), bytes.size()).AsMap();
  const flexbuffers::TypedVector keys = map.Keys();
  Options options;
  std::size_t total = 0;
  for (std::size_t i = 0; i < std::min(keys.size(), map.size()); ++i) {
    const char* key = keys[i].AsKey();
    const flexbuffers::Reference item = map.Values()[i];
    total += std::strlen(key) + length_of(item);
    if (total > bytes.size() * kMaxGrowth) {
      return {};
    }
    if (std::optional<Options::Value> value = read_value(item)) {
      options.set(key, std::move(*value));
    }
  }
  return options;
}

Buffer write_flexbuffer(const Options& options) {
  flexbuffers::Builder out;
  out.Map([&] {
    for (const auto& [name, value] : options.entries()) {
      require(name.find('\0') == std::string::npos, "the name of the option {} holds a null byte", quote(name));
      out.Key(name);
      std::visit([&](const auto& held) { write_value(out, held); }, value);
    }
  });
  out.Finish();
  return Buffer::copy_of(std::as_bytes(std::span(out.GetBuffer())));
}

}  // namespace litho::tflite
