#pragma once

#include <memory>
#include <utility>

namespace litho {

/// A value kept on the heap, and copied with its box. One that was moved from may only be assigned or destroyed.
template <typename T>
class Boxed {
 public:
  explicit Boxed(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Boxed(const Boxed& other) : Boxed(*other) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_ = std::move(other.value_);
    return *this;
  }
  ~Boxed() = default;

  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }

 private:
  std::unique_ptr<T> value_;
};

template <typename T>
T& unboxed(T& value) {
  return value;
}
template <typename T>
T& unboxed(Boxed<T>& box) {
  return *box;
}
template <typename T>
const T& unboxed(const Boxed<T>& box) {
  return *box;
}

}  // namespace litho
