/// What the tests of the microkernels are written with. Each test runs once for each instruction set.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <initializer_list>
#include <limits>
#include <vector>

#include "backends/cpu/quantized.h"

namespace litho::cpu {

// The draws are seeded afresh for each test.

/// From `lowest` to `highest`, and often one of those.
std::int64_t draw(std::int64_t lowest, std::int64_t highest);
float draw_float(float lowest, float highest);
/// At least 1 and at most `steps * step + 1`, and mostly next to a multiple of `step`.
Size draw_size(Size step, Size steps);
/// Often a power of two, with which every other product is a tie.
Multiplier draw_multiplier(int lowest_shift, int highest_shift);
DType draw_byte_type();
ByteInput draw_byte_input();
ByteRange draw_byte_range();

template <typename T>
T draw_from(std::initializer_list<T> choices) {
  return choices.begin()[draw(0, std::ssize(choices) - 1)];
}

inline int centred(std::uint8_t stored, ByteInput how) { return (stored ^ how.flip) - how.zero_point; }

inline std::uint8_t to_byte(std::int64_t scaled, ByteRange range) {
  return static_cast<std::uint8_t>(std::clamp<std::int64_t>(scaled + range.zero_point, range.min, range.max));
}

/// Memory that begins or ends at a page that cannot be touched. A write beyond its other end fails the test too.
class Guarded {
 public:
  explicit Guarded(Size bytes);
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded();

  std::uint8_t* bytes() const { return data_; }

 private:
  Size size_;
  Size room_;
  std::uint8_t* first_page_;
  std::uint8_t* data_;
};

/// Guarded elements, drawn from a range.
template <typename T>
class Array {
 public:
  using Limits = std::numeric_limits<T>;

  explicit Array(Size size, T lowest = Limits::is_integer ? Limits::min() : T(-1),
                 T highest = Limits::is_integer ? Limits::max() : T(1))
      : memory_(size * Size{sizeof(T)}), size_(size) {
    for (Size i = 0; i < size; ++i) {
      if constexpr (Limits::is_integer) {
        data()[i] = static_cast<T>(draw(lowest, highest));
      } else {
        data()[i] = draw_float(lowest, highest);
      }
    }
  }

  T* data() const { return reinterpret_cast<T*>(memory_.bytes()); }
  Size size() const { return size_; }
  T& operator[](Size index) const { return data()[index]; }

 private:
  Guarded memory_;
  Size size_;
};

/// Says where the two first differ: by more than `tolerance` of the size of what is expected, or of 1.
testing::AssertionResult agree(const std::vector<double>& actual, const std::vector<double>& expected,
                               double tolerance);

/// An array of results. What is not expected to change must not.
template <typename T>
class Output : public Array<T> {
 public:
  explicit Output(Size size) : Array<T>(size), expected_(values()) {}

  void expect(Size index, double value) { expected_.at(index) = value; }
  /// Allows anything in the padding from `begin` to `end`. To be called after the microkernel.
  void ignore(Size begin, Size end) {
    for (Size index = begin; index < end; ++index) {
      expect(index, (*this)[index]);
    }
  }
  testing::AssertionResult is_right(double tolerance = 0) const { return agree(values(), expected_, tolerance); }

 private:
  std::vector<double> values() const { return {this->data(), this->data() + this->size()}; }

  std::vector<double> expected_;
};

constexpr Size padded(Size count, Size multiple) { return (count + multiple - 1) / multiple * multiple; }
/// From the first element of some rows to the last.
constexpr Size extent(Size rows, Size stride, Size columns) { return (rows - 1) * stride + columns; }

class Microkernel : public testing::TestWithParam<const Microkernels*> {
 protected:
  Microkernel();

  const Microkernels& micro = *GetParam();
  const Size panel = micro.panel_columns;
  const Size lanes = panel / 2;
};

/// Repeats a block, with other draws, until it fails.
#define FOR_EXAMPLES(count) for (int example = 0; example < (count) && !testing::Test::HasFailure(); ++example)

}  // namespace litho::cpu
