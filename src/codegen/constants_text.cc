#include <fmt/format.h>

#include "codegen/library.h"

namespace litho::codegen {
namespace {

std::string array_text(const Library& library, const Constants::Entry& entry, const Array& array,
                       const Placement::Home& home) {
  const std::string_view type = c_type(array.dtype);
  const std::size_t count = array.bytes.size() / dtype_size(array.dtype);
  std::string text =
      fmt::format("static const {} {}{}[{}] {} = {{\n{}}};\n", type, entry.name, home.copy ? "_image" : "", count,
                  library.attributes(home.bank, entry.alignment), array_lines(array.dtype, array.bytes));
  if (home.copy) {
    text +=
        fmt::format("static {} {}[{}] {};\n", type, entry.name, count, library.attributes(*home.copy, kArenaAlignment));
  }
  return text;
}

}  // namespace

std::string constants_text(const Library& library, const Constants& constants) {
  std::string text =
      "/* Written by litho compile: the weights, tables and parameters of $model.c, which includes this. */\n";
  for (std::size_t index = 0; index < constants.arrays().size(); ++index) {
    const Constants::Entry& entry = constants.arrays()[index];
    text += '\n';
    if (!entry.sources.empty()) {
      const auto [subgraph, tensor] = entry.sources[0];
      text += fmt::format("/* From \"{}\" */\n", comment_text(library.file.subgraphs[subgraph].tensors[tensor].name));
    }
    for (const Layout& layout : entry.layouts) {
      if (entry.layouts.size() > 1) {
        const std::string_view directive = &layout == entry.layouts.data() ? "#if " : "#elif ";
        text += layout.condition.empty() ? "#else\n" : fmt::format("{}{}\n", directive, layout.condition);
      }
      text += array_text(library, entry, layout.array, library.placement.homes[index]);
    }
    text += entry.layouts.size() > 1 ? "#endif\n" : "";
  }
  return text + constants.structs();
}

}  // namespace litho::codegen
