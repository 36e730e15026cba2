#include "backends/gpu/pass.h"

#include <bit>
#include <utility>

namespace litho::gpu {

std::string_view shader_file(std::string_view file) {
  static constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
  // NOLINT(*-avoid-c-arrays)
#include "shader_files.inc"
  };
  const auto* found = std::ranges::find(kFiles, file, [](const auto& row) { return row.first; });
  LITHO_ASSERT(found != std::end(kFiles));
  return found->second;
}

void Pass::include(std::string_view file) {
  constexpr std::string_view kInclude = "#include \"";
  const std::string heading = fmt::format("// {}\n", file);
  if (source.find(heading) != std::string::npos) {
    return;
  }
  source += heading;
  std::string_view rest = shader_file(file);
  for (std::size_t at = rest.find(kInclude); at != std::string_view::npos; at = rest.find(kInclude)) {
    source += rest.substr(0, at);
    rest.remove_prefix(at + kInclude.size());
    const std::size_t length = rest.find('"');
    include(rest.substr(0, length));
    rest.remove_prefix(length + 1);
  }
  source += rest;
}

void Pass::define(std::string_view macro, std::string_view text) {
  source += fmt::format("#define {} {}\n", macro, text);
}

void Pass::set(std::string_view macro, std::int64_t value) { define(macro, parameter(value)); }

void Pass::set_real(std::string_view macro, float value) { define(macro, real_parameter(value)); }

std::string Pass::parameter(std::int64_t value) {
  if (!std::in_range<std::int32_t>(value)) {
    refuse("a shader counts in 32 bits, which cannot hold {}", value);
  }
  parameters.push_back(static_cast<std::int32_t>(value));
  return fmt::format("P({})", parameters.size() - 1);
}

std::string Pass::real_parameter(float value) {
  return fmt::format("intBitsToFloat({})", parameter(std::bit_cast<std::int32_t>(value)));
}

}  // namespace litho::gpu
