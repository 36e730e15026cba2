#include "formats/npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "fail.h"
#include "formats/unicode.h"
#include "text.h"

namespace litho::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kVersionBytes = 2;
constexpr std::size_t kHeaderAlignment = 64;
constexpr std::size_t kUnicodeUnitBytes = 4;

struct TypeCode {
  std::string_view code;
  DType dtype;
};

/// Reading takes the first row for a code.
constexpr auto kTypeCodes = std::to_array<TypeCode>({
    {"f2", DType::Float16},
    {"f4", DType::Float32},
    {"f8", DType::Float64},
    {"i1", DType::Int8},
    {"i2", DType::Int16},
    {"i4", DType::Int32},
    {"i8", DType::Int64},
    {"u1", DType::UInt8},
    {"u2", DType::UInt16},
    {"u4", DType::UInt32},
    {"u8", DType::UInt64},
    {"c8", DType::Complex64},
    {"c16", DType::Complex128},
    {"b1", DType::Bool},
    {"i1", DType::Int4},
    {"i1", DType::Int2},
    {"u1", DType::UInt4},
});

struct Header {
  DType dtype = DType::Float32;
  Dims shape;
  std::size_t item_bytes = 0;
  std::size_t unit_bytes = 0;  ///< What the byte order applies to: a number, half a complex one, or a character.
  bool unicode = false;
  bool big_endian = false;
  bool fortran_order = false;
};

std::string_view take(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) {
    fail("the .npy file is cut short in its header");
  }
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

void skip_any_of(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::int64_t take_size(std::string_view& text) {
  std::int64_t size = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), size).ptr;
  if (size < 0) {
    fail("the .npy header has {} where a size belongs", quote(text.substr(0, text.find_first_of(",)"))));
  }
  text.remove_prefix(end - text.data());
  return size;
}

/// The header is a Python dictionary with three fixed keys. Returns the text from a key's value onwards.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) {
    fail("the .npy header has no {}", quote(key));
  }
  dictionary.remove_prefix(colon + 1);
  skip_any_of(dictionary, " ");
  return dictionary;
}

void parse_type(std::string_view text, Header& header) {
  if (text.starts_with('[')) {
    fail("it holds records with named fields; save a plain array");
  }
  skip_any_of(text, "'\"");
  header.big_endian = text.starts_with('>');
  skip_any_of(text, "<>|=");
  std::string_view code = text.substr(0, text.find_first_of("'\""));
  if (code.starts_with('O')) {
    fail("it holds pickled Python objects; save an array of numbers, str or bytes");
  }
  if (code.starts_with('S') || code.starts_with('U')) {
    header.dtype = DType::String;
    header.unicode = take(code, 1) == "U";
    header.unit_bytes = header.unicode ? kUnicodeUnitBytes : 1;
    header.item_bytes = header.unit_bytes * element_count({take_size(code)});
    if (header.item_bytes == 0) {
      fail("its strings have a width of 0; save them with a width of 1 or more");
    }
    return;
  }
  const auto* type = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  if (type == kTypeCodes.end()) {
    fail("it holds NumPy's type {}, which no model takes", quote(code));
  }
  header.dtype = type->dtype;
  header.item_bytes = dtype_size(type->dtype);
  header.unit_bytes = header.item_bytes / (kind_of(type->dtype) == Kind::Complex ? 2 : 1);
}

Dims parse_shape(std::string_view text) {
  Dims shape;
  for (skip_any_of(text, "( "); !text.starts_with(')'); skip_any_of(text, "L, ")) {  // Python 2 wrote "3L".
    shape.push_back(take_size(text));
  }
  return shape;
}

Header take_header(std::string_view& bytes) {
  if (!bytes.starts_with(kNpyMagic)) {
    fail("it is not a .npy file");
  }
  bytes.remove_prefix(kNpyMagic.size());
  const int version = static_cast<unsigned char>(take(bytes, kVersionBytes).front());
  if (version < 1 || version > 3) {
    fail("it is in version {} of the .npy format, and only 1 to 3 are known", version);
  }
  std::uint32_t length = 0;
  take(bytes, version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  const std::string_view dictionary = take(bytes, length);

  Header header;
  parse_type(value_of(dictionary, "descr"), header);
  header.fortran_order = value_of(dictionary, "fortran_order").starts_with("True");
  header.shape = parse_shape(value_of(dictionary, "shape"));
  return header;
}

std::string from_fortran_order(std::string_view data, const Header& header) {
  Dims strides(header.shape.size(), static_cast<std::int64_t>(header.item_bytes));
  for (std::size_t axis = strides.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * header.shape[axis];
  }
  std::string ordered(data.size(), '\0');
  for (std::size_t item = 0; item * header.item_bytes < data.size(); ++item) {
    std::size_t offset = 0;
    for (std::size_t axis = 0, rest = item; axis < strides.size(); rest /= header.shape[axis++]) {
      offset += rest % header.shape[axis] * strides[axis];
    }
    data.copy(&ordered[offset], header.item_bytes, item * header.item_bytes);
  }
  return ordered;
}

std::vector<std::string> split_strings(std::string_view data, const Header& header) {
  std::vector<std::string> strings(element_count(header.shape));
  for (std::size_t i = 0; i < strings.size(); ++i) {
    const std::string_view item = data.substr(i * header.item_bytes, header.item_bytes);
    const auto text = header.unicode ? transcode(item, "UCS-4LE", "UTF-8") : std::string(item);
    if (!text) {
      fail("string {} is not valid Unicode", i);
    }
    strings[i] = text->substr(0, text->find_last_not_of('\0') + 1);
  }
  return strings;
}

std::string encode_header(std::string_view code, const Dims& shape) {
  std::string sizes;
  for (const std::int64_t size : shape) {
    sizes += fmt::format("{},", size);
  }
  std::string dictionary = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({})}}", code, sizes);
  const std::size_t unpadded = kNpyMagic.size() + kVersionBytes + sizeof(std::uint16_t) + dictionary.size();
  dictionary.append(kHeaderAlignment - 1 - unpadded % kHeaderAlignment, ' ').push_back('\n');

  std::string header(kNpyMagic);
  header += {1, 0, static_cast<char>(dictionary.size() & 0xFF), static_cast<char>(dictionary.size() >> 8)};
  return header + dictionary;
}

std::string encode_strings(const Array& array) {
  std::size_t width = 1;
  for (const std::string& text : array.strings) {
    width = std::max(width, text.size());
  }
  std::string bytes = encode_header(fmt::format("S{}", width), array.shape);
  for (const std::string& text : array.strings) {
    bytes.append(text).append(width - text.size(), '\0');
  }
  return bytes;
}

}  // namespace

Array decode_npy(std::string_view bytes) {
  const Header header = take_header(bytes);
  std::size_t needed = 0;
  if (__builtin_mul_overflow(element_count(header.shape), header.item_bytes, &needed) || needed != bytes.size()) {
    fail("its header promises {}, but {} of data follow; the file is {}", format_type(header.dtype, header.shape),
         count_of(bytes.size(), "byte", "bytes"), needed > bytes.size() ? "cut short" : "damaged");
  }
  std::string data = header.fortran_order && !bytes.empty() ? from_fortran_order(bytes, header) : std::string(bytes);
  for (std::size_t unit = 0; header.big_endian && unit + header.unit_bytes <= data.size(); unit += header.unit_bytes) {
    std::ranges::reverse(std::span(data).subspan(unit, header.unit_bytes));
  }
  if (header.dtype == DType::String) {
    return {header.dtype, header.shape, {}, split_strings(data, header)};
  }
  return {header.dtype, header.shape, std::move(data)};
}

std::string encode_npy(const Array& array) {
  if (array.dtype == DType::String) {
    return encode_strings(array);
  }
  const auto* type = std::ranges::find(kTypeCodes, array.dtype, &TypeCode::dtype);
  if (type == kTypeCodes.end()) {
    return encode_header("f4", array.shape) + convert(array, DType::Float32).bytes;
  }
  return encode_header(type->code, array.shape) + array.bytes;
}

}  // namespace litho::cli
