#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

#include <random>

#include "backends/cpu/instruction_sets.h"

namespace litho::cpu {
namespace {

constexpr std::uint8_t kUntouched = 0xA5;
constexpr Size kWatchedBytes = 256;

std::mt19937_64 generator;

Size page_bytes() { return sysconf(_SC_PAGESIZE); }

}  // namespace

std::int64_t draw(std::int64_t lowest, std::int64_t highest) {
  const std::uint64_t bits = generator();
  if (bits % 8 == 0) {
    return bits % 16 == 0 ? lowest : highest;
  }
  return lowest + static_cast<std::int64_t>(bits >> 4) % (highest - lowest + 1);
}

float draw_float(float lowest, float highest) {
  return lowest + (highest - lowest) * static_cast<float>(draw(0, 1 << 24)) * 0x1p-24F;
}

Size draw_size(Size step, Size steps) {
  return draw(0, 2) == 0 ? draw(1, steps * step) : std::max<Size>(draw(0, steps) * step + draw(-1, 1), 1);
}

Multiplier draw_multiplier(int lowest_shift, int highest_shift) {
  const std::int64_t mantissa = draw(0, 2) == 0 ? 1 << 30 : draw(1 << 30, INT32_MAX);
  return {static_cast<std::int32_t>(mantissa), static_cast<int>(draw(lowest_shift, highest_shift))};
}

DType draw_byte_type() { return draw_from({DType::Int8, DType::UInt8}); }

ByteInput draw_byte_input() { return {draw_from<std::uint8_t>({0, 0x80}), static_cast<std::int16_t>(draw(0, 255))}; }

ByteRange draw_byte_range() {
  const int lowest = draw_from({0, -128});
  const auto at = [lowest](int from, int to) { return static_cast<std::int16_t>(lowest + draw(from, to)); };
  const int margin = draw_from({0, 60});
  return {at(0, 255), at(0, margin), at(255 - 3 * margin, 255)};
}

Guarded::Guarded(Size bytes) : size_(bytes), room_(padded(bytes + kWatchedBytes, page_bytes())) {
  void* pages = mmap(nullptr, room_ + 2 * page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  first_page_ = static_cast<std::uint8_t*>(pages) + page_bytes();
  if (pages == MAP_FAILED || mprotect(first_page_, room_, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
  std::memset(first_page_, kUntouched, room_);
  data_ = draw(0, 3) == 1 ? first_page_ : first_page_ + room_ - size_;
}

Guarded::~Guarded() {
  const std::uint8_t* beside = data_ == first_page_ ? data_ + size_ : data_ - kWatchedBytes;
  EXPECT_EQ(std::count(beside, beside + kWatchedBytes, kUntouched), kWatchedBytes) << "written outside an array";
  munmap(first_page_ - page_bytes(), room_ + 2 * page_bytes());
}

testing::AssertionResult agree(const std::vector<double>& actual, const std::vector<double>& expected,
                               double tolerance) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i];
    const double b = expected[i];
    const bool is_close = std::isfinite(b) && std::abs(a - b) <= tolerance * std::max(std::abs(b), 1.0);
    if (a != b && !is_close && !(std::isnan(a) && std::isnan(b))) {
      return testing::AssertionFailure() << "element " << i << " of " << actual.size() << " is " << a << ", not " << b;
    }
  }
  return testing::AssertionSuccess();
}

Microkernel::Microkernel() { generator.seed(); }

INSTANTIATE_TEST_SUITE_P(, Microkernel, testing::ValuesIn(available_sets()),
                         [](const auto& set) { return std::string(set.param->name); });

}  // namespace litho::cpu
