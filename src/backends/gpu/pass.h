/// What both GPU backends run: a shader's account of one element of a tensor.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ir/ops/view.h"
#include "ir/ops/window.h"

namespace litho::gpu {

/// A tensor's place in its `Schedule`.
using TensorId = int;

/// OpenGL ES 3.0 promises 16 textures. The rest are a backend's to use.
inline constexpr std::size_t kMaxInputs = 12;
/// OpenGL ES 3.0 promises 896 numbers. The rest are a backend's to use.
inline constexpr std::size_t kMaxParameters = 512;
/// Of all the loops for one element. llvmpipe silently ends a shader's loops after 65,535, and a shader makes up to
/// four elements.
inline constexpr std::int64_t kMaxIterations = 15000;

/// Input [batch, ..., channels], and weights [outputs, ..., channels / groups].
struct Convolution {
  /// The sweeps are then those of a convolution over the result, which would give the input.
  bool is_transposed = false;
  std::int64_t batch = 1;
  std::vector<ir::Sweep> sweeps;
  std::int64_t channels = 1;
  std::int64_t outputs = 1;
  std::int64_t groups = 1;
};

/// It gives [batches..., rows, columns]. Both views have the same leading axes, with a stride of 0 to broadcast.
struct MatrixProduct {
  ir::StridedView lhs;  ///< [batches..., rows, depth]
  ir::StridedView rhs;  ///< [batches..., columns, depth]
};

/// Describes a pass that sums products of its inputs 0 and 1, for a backend that has a faster shader for it.
/// Both are float32, or both have 8 bits and the sums are ints that wrap. Either may be a constant.
struct Product {
  std::variant<Convolution, MatrixProduct> form;
  std::int32_t input_zero_point = 0;
  std::int32_t weight_zero_point = 0;

  /// The start of the pass's source, which reads neither input 0 nor 1. It adds the bias to a sum of
  /// (input - its zero point) * (weight - its zero point), requantises it, and applies the node's tail:
  ///
  ///     T finish(T sum, int position, int channel)
  ///     T4 finish4(T4 sums, int position, int channel)
  ///
  /// T is float or int, `position` is the result's number, and `channel` its index on the last axis. The second is for
  /// four results from there on. It exists only if the size of the last axis is a multiple of 4, as both must then be.
  std::string epilogue;
};

/// Makes every element of one tensor, in any order, from other tensors.
///
/// The source is valid as GLSL ES 3.00, with highp everywhere, and as Vulkan GLSL 4.50. Elements are numbered in
/// row-major order. T is float for a tensor of float32, and int for any other. A backend puts these before it:
///
///     P(k)                    a macro for the int `parameters[k]`, where k is always a literal
///     T load0(int i)          an element of `inputs[0]`, extended to 32 bits; and so on for each input
///     T4 load0_4(int first)   four elements of it, from a multiple of 4
///
/// and calls this, for elements that exist and no others. It keeps the low bits of an int. No load is out of range.
///
///     T element(int i)        if `lanes` is 1
///     T4 element4(int first)  if `lanes` is 4, for each multiple of 4
///
/// Sizes and scales are parameters, so that many passes have one source, and share its compiled shader.
struct Pass {
  std::string name;
  std::string source;
  std::vector<std::int32_t> parameters;
  std::vector<TensorId> inputs;
  TensorId output = -1;
  int lanes = 1;
  std::size_t layer = 0;
  std::optional<Product> product;

  /// Appends a .glsl file, named by its path in src/backends/, and those that it includes. None is appended twice.
  void include(std::string_view file);
  /// Appends a macro.
  void define(std::string_view macro, std::string_view text);
  /// Adds an int parameter, and appends a macro for it.
  void set(std::string_view macro, std::int64_t value);
  /// Adds a float parameter, and appends a macro for it.
  void set_real(std::string_view macro, float value);

  /// Adds a parameter, and gives the expression for it.
  std::string parameter(std::int64_t value);
  std::string real_parameter(float value);
};

/// The text of a .glsl file, named by its path in src/backends/.
std::string_view shader_file(std::string_view file);

}  // namespace litho::gpu
