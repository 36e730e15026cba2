#include "formats/picture.h"

#include <libexif/exif-data.h>
#include <stb_image.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <memory>
#include <string>

#include "fail.h"
#include "formats/memory_reader.h"
#include "litho/limits.h"
#include "text.h"

namespace litho::cli {
namespace {

constexpr std::int64_t kMaxPixels = std::int64_t{1} << 28;
constexpr std::string_view kPngMagic = "\x89PNG\r\n\x1a\n";
constexpr std::string_view kJpegMagic = "\xFF\xD8";
constexpr std::string_view kExifPrefix("Exif\0\0", 6);
constexpr int kUpright = 1;

struct Source {
  MemoryReader reader;
  bool overrun = false;  ///< stb makes up black pixels for a BMP that is cut short, so its reads are watched.
};

constexpr stbi_io_callbacks kCallbacks = {
    .read =
        [](void* self, char* buffer, int size) {
          auto& source = *static_cast<Source*>(self);
          const std::size_t count = source.reader.read(buffer, size);
          source.overrun |= size > 0 && count == 0;
          return static_cast<int>(count);
        },
    .skip = [](void* self, int count) { static_cast<Source*>(self)->reader.seek(count, SEEK_CUR); },
    .eof =
        [](void* self) {
          const MemoryReader& reader = static_cast<Source*>(self)->reader;
          return reader.position() >= reader.size() ? 1 : 0;
        },
};

/// How densely the file's format can hold pixels. 0 for the other formats that stb reads.
double most_pixels_per_byte(std::string_view bytes) {
  if (bytes.starts_with(kPngMagic)) {
    return 8 * 1032;  // A bit each, at deflate's best ratio.
  }
  if (bytes.starts_with(kJpegMagic)) {
    return 8 * 64;  // A JPEG spends a bit or more on each block.
  }
  if (bytes.starts_with("BM") && bytes.size() > 28) {
    constexpr char kOldestHeaderBytes = 12;
    const auto depth = static_cast<unsigned char>(bytes[bytes[14] == kOldestHeaderBytes ? 24 : 28]);
    return 8.0 / std::max<int>(depth, 1);  // stb reads no compressed BMP.
  }
  return 0;
}

/// stb would decode all the pixels that a damaged header declares, from zeros.
void check_declared_size(std::string_view bytes) {
  const double density = most_pixels_per_byte(bytes);
  int width = 0;
  int height = 0;
  int channels = 0;
  if (density == 0 || stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                                            static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX)), &width,
                                            &height, &channels) == 0) {
    fail("it is not a JPEG, PNG or BMP picture, or its header is damaged");
  }
  const std::int64_t rows = std::abs(std::int64_t{height});  // Negative in a BMP that is stored from the top down.
  if (width <= 0 || rows == 0) {
    fail("the picture has no pixels");
  }
  if (width * rows > kMaxPixels) {
    fail("the picture is {}x{}, and the limit is {} pixels", width, rows, kMaxPixels);
  }
  if (static_cast<double>(width * rows) > density * static_cast<double>(bytes.size())) {
    fail("the picture is cut short or damaged: {} bytes cannot hold {}x{} pixels", bytes.size(), width, rows);
  }
  const Limits most = limits();
  const std::uint64_t limit = std::min(most.tensor_bytes, most.memory_bytes);
  if (const std::uint64_t decoded = width * rows * channels * sizeof(std::uint16_t); decoded > limit) {
    fail("the picture is {}x{} and decodes to {} bytes, and the limit \"{}\" is {}", width, rows, decoded,
         limit == most.tensor_bytes ? "tensor_bytes" : "memory_bytes", limit);
  }
}

Picture decode_as_stored(std::string_view bytes) {
  check_declared_size(bytes);
  Picture picture;
  Source source{MemoryReader(bytes)};
  const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> samples(
      stbi_load_16_from_callbacks(&kCallbacks, &source, &picture.width, &picture.height, &picture.channels, 0),
      &stbi_image_free);
  if (source.overrun) {
    fail("the picture is cut short");
  }
  if (!samples) {
    const char* reason = stbi_failure_reason();
    fail("the picture cannot be decoded ({})", escape(reason != nullptr ? reason : "damaged"));
  }
  picture.samples.assign(samples.get(),
                         samples.get() + std::int64_t{picture.width} * picture.height * picture.channels);
  return picture;
}

/// A PNG's eXIf chunk, behind the prefix that it has in a JPEG and that libexif looks for.
std::string exif_of_png(std::string_view png) {
  constexpr std::size_t kField = 4;  // A chunk is a length, a type, its data and a checksum.
  for (std::size_t chunk = kPngMagic.size(); chunk + 3 * kField <= png.size();) {
    const std::size_t length =
        exif_get_long(reinterpret_cast<const unsigned char*>(&png[chunk]), EXIF_BYTE_ORDER_MOTOROLA);
    if (png.substr(chunk + kField, kField) == "eXIf") {
      return std::string(kExifPrefix).append(png.substr(chunk + 2 * kField, length));
    }
    chunk += 3 * kField + length;
  }
  return {};
}

/// The contents of a JPEG's EXIF segment. libexif's own search ends at a comment, or any segment that it does not know.
std::string_view exif_of_jpeg(std::string_view jpeg) {
  constexpr std::size_t kField = 2;  // A segment is a marker, a length that counts itself, and its data.
  constexpr char kMarkerStart = '\xFF';
  constexpr char kApp1 = '\xE1';
  constexpr char kStartOfScan = '\xDA';
  for (std::size_t segment = kJpegMagic.size(); segment + 2 * kField <= jpeg.size();) {
    const char marker = jpeg[segment + 1];
    if (jpeg[segment] != kMarkerStart || marker == kMarkerStart) {  // Padding.
      ++segment;
      continue;
    }
    const std::size_t length =
        exif_get_short(reinterpret_cast<const unsigned char*>(&jpeg[segment + kField]), EXIF_BYTE_ORDER_MOTOROLA);
    if (marker == kStartOfScan || length < kField) {
      break;
    }
    if (const std::string_view data = jpeg.substr(segment + 2 * kField, length - kField);
        marker == kApp1 && data.starts_with(kExifPrefix)) {
      return data;
    }
    segment += kField + length;
  }
  return {};
}

int exif_orientation(std::string_view data) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(data.data()), data.size()), &exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < sizeof(ExifShort)) {
    return kUpright;
  }
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

/// `orientation` is EXIF's, from 2 to 8.
Picture turn_upright(const Picture& stored, int orientation) {
  const bool transposed = orientation >= 5;
  const bool flips_columns = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool flips_rows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture upright{.width = transposed ? stored.height : stored.width,
                  .height = transposed ? stored.width : stored.height,
                  .channels = stored.channels,
                  .samples = std::vector<std::uint16_t>(stored.samples.size()),
                  .was_turned = true};
  auto out = upright.samples.begin();
  for (int y = 0; y < upright.height; ++y) {
    for (int x = 0; x < upright.width; ++x) {
      const int column = transposed ? y : x;
      const int row = transposed ? x : y;
      const std::uint16_t* pixel =
          stored.pixel(flips_columns ? stored.width - 1 - column : column, flips_rows ? stored.height - 1 - row : row);
      out = std::copy_n(pixel, stored.channels, out);
    }
  }
  return upright;
}

}  // namespace

Picture decode_picture(std::string_view bytes) {
  Picture picture = decode_as_stored(bytes);
  const int orientation = bytes.starts_with(kPngMagic)    ? exif_orientation(exif_of_png(bytes))
                          : bytes.starts_with(kJpegMagic) ? exif_orientation(exif_of_jpeg(bytes))
                                                          : kUpright;
  return orientation >= 2 && orientation <= 8 ? turn_upright(picture, orientation) : std::move(picture);
}

}  // namespace litho::cli
