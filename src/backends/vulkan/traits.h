#pragma once

#include <cstdint>

namespace litho::vulkan {

/// All that shaders are shaped by. The defaults are what every device of Vulkan 1.1 has.
struct Traits {
  std::int64_t max_tensor_bytes = std::int64_t{1} << 27;
  std::int64_t max_bindings = 4;
  /// About how many invocations keep the device busy.
  std::int64_t lanes = 8192;
  bool has_dot_product = false;  ///< Of four packed bytes.
  bool is_software = false;
  bool fp16 = false;  ///< The user's wish: weights and results of products may be stored in half precision.
};

}  // namespace litho::vulkan
