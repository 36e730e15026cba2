/// What every primitive is made of.
///
/// A primitive is a plain struct of attributes, with a name, `kName`, and one function, `infer`, that
/// validates its operands and gives the types of its results. `infer` runs when a node is added, when it may
/// meet unknown sizes and operands without data. If the node's shapes are then not all known, it runs again
/// before each evaluation. Kernels rely on whatever it checks.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <variant>

#include "base/boxed.h"
#include "ir/tensor.h"

namespace litho::ir {

/// A primitive that is not `Pure` says so with a static member, `kRole`.
enum class Role : std::uint8_t {
  Pure,     ///< Its results depend on its operands alone, so it can be folded, moved or dropped.
  Alias,    ///< Pure, and its result is the bytes of its first operand. It needs no kernel.
  Effect,   ///< It reads or changes state, or is there to fail. It stays where it is.
  Control,  ///< It runs subgraphs, and the executor runs it. It stays where it is.
};

template <typename Primitive>
constexpr Role role_of() {
  if constexpr (requires { Primitive::kRole; }) {
    return Primitive::kRole;
  } else {
    return Role::Pure;
  }
}

template <typename Primitive>
concept NeedsKernel = role_of<Primitive>() == Role::Pure || role_of<Primitive>() == Role::Effect;

/// How an `Op` holds a primitive. The few large ones are boxed, or every node of a graph would be as large.
template <typename Primitive>
using Held = std::conditional_t<(sizeof(Primitive) > sizeof(Shape)), Boxed<Primitive>, Primitive>;

/// Each family's header ends with the list of its primitives.
template <typename... Primitives>
struct PrimitiveList {
  using Variant = std::variant<Held<Primitives>...>;

  template <typename... More>
  PrimitiveList<Primitives..., More...> operator+(PrimitiveList<More...>) const;
};

template <typename... Lists>
using VariantOf = typename decltype((Lists{} + ...))::Variant;

// Checks for `infer`. `what` is the operand as a message should call it.

void expect_rank(const TensorType& type, int rank, std::string_view what);
void expect_min_rank(const TensorType& type, int rank, std::string_view what);
void expect_same_dtype(const TensorType& a, const TensorType& b);
/// One element, of any rank.
void expect_single(const TensorType& type, std::string_view what);
/// Integers, and `count` of them unless either number is unknown.
void expect_integers(const TensorType& type, std::int64_t count, std::string_view what);
/// The size that two agree on.
std::int64_t same_size(std::int64_t a, std::int64_t b, std::string_view what);
/// Sizes read from an operand, or unknown ones if it has no data yet.
TensorType type_from_sizes(DType dtype, const Tensor& sizes);

/// Arithmetic on sizes that may be unknown.
constexpr std::int64_t add_sizes(std::int64_t a, std::int64_t b) {
  return a == kUnknown || b == kUnknown ? kUnknown : a + b;
}
constexpr std::int64_t multiply_sizes(std::int64_t a, std::int64_t b) {
  return a == kUnknown || b == kUnknown ? kUnknown : a * b;
}

/// Fails on a type that no tensor can have here: one with a size out of range, or too large to allocate.
void expect_feasible(const TensorType& type);

}  // namespace litho::ir
