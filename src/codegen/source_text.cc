#include <fmt/format.h>

#include <algorithm>

#include "codegen/library.h"
#include "codegen/tensor_info.h"

namespace litho::codegen {
namespace {

constexpr std::string_view kSource =
    R"c(/* Written by litho compile. This is the only file of the library to compile. */
#include "$model.h"
$driver
#include "$model_kernels.h"

#include "$model_constants.h"

$port_tables
#ifdef $MODEL_CALLBACKS
/* Each layer, and where its results start in the next table. */
static const struct {
  int32_t subgraph, op;
  const char *name;
  size_t first_result;
} litho_layers[] = {
$layer_rows};

static const struct {
  int32_t tensor;
  size_t arena, offset, bytes;
} litho_results[] = {
$result_rows};

LITHO_NOINLINE void litho_report(const $model_context *context, int32_t index, int finished) {
  const size_t first = litho_layers[index].first_result;
  $model_result results[$most_results];
  $model_layer layer;
  if (context->callback == NULL) {
    return;
  }
  layer.index = index;
  layer.subgraph = litho_layers[index].subgraph;
  layer.op = litho_layers[index].op;
  layer.name = litho_layers[index].name;
  layer.result_count = litho_layers[index + 1].first_result - first;
  layer.results = results;
  for (size_t i = 0; i < layer.result_count; ++i) {
    results[i].tensor = litho_results[first + i].tensor;
    results[i].data = context->arenas[litho_results[first + i].arena] + litho_results[first + i].offset;
    results[i].bytes = litho_results[first + i].bytes;
  }
  context->callback(context->user, &layer, finished);
}

void $model_set_callback($model_context *context, $model_callback callback, void *user) {
  if (context != NULL) {
    context->callback = callback;
    context->user = user;
  }
}

#define LITHO_REPORT(index, finished) litho_report(context, index, finished)
#else
#define LITHO_REPORT(index, finished) (void)0
#endif

static int litho_is_ready(const $model_context *context) { return context != NULL && context->is_ready == 1; }

LITHO_INLINE int litho_holds(const void *data, size_t bytes, size_t needed) {
  return data != NULL && (uintptr_t)data % $MODEL_ARENA_ALIGNMENT == 0 && bytes >= needed;
}

#ifndef $MODEL_NO_STATIC_ARENAS
$static_arenas
$model_status $model_init($model_context *context) {
  static const $model_arenas arenas = $static_arena_list;
  return $model_init_with(context, &arenas);
}
#endif

$model_status $model_init_with($model_context *context, const $model_arenas *arenas) {
  if (context == NULL) {
    return $MODEL_BAD_ARGUMENT;
  }
  memset(context, 0, sizeof *context);
  context->failed_layer = -1;
  if ($arenas_are_bad) {
    return $MODEL_BAD_ARGUMENT;
  }
$start  context->is_ready = 1;
  return $model_reset(context);
}

$model_status $model_reset($model_context *context) {
  if (!litho_is_ready(context)) {
    return $MODEL_BAD_ARGUMENT;
  }
$reset  return $MODEL_OK;
}

$accessors
$model_status $model_run($model_context *context) {
  if (!litho_is_ready(context)) {
    return $MODEL_BAD_ARGUMENT;
  }
  context->failed_layer = -1;
$layers  return $MODEL_OK;
}
)c";

/// The statements of a function, after a variable for each arena that they name.
std::string with_arena_variables(const Placement& placement, const std::string& statements) {
  const std::vector<std::string_view> words = identifiers_in(statements);
  std::string text;
  for (std::size_t index = 0; index < placement.arenas.size(); ++index) {
    if (const std::string name = arena_variable(placement.arenas[index]); std::ranges::count(words, name) != 0) {
      text += fmt::format("uint8_t *const {} = context->arenas[{}];\n", name, index);
    }
  }
  return indent_lines(text + statements, 1);
}

std::string port_table(std::string_view kind, std::span<const CompiledModel::Port> ports) {
  std::string shapes;
  std::string rows;
  for (std::size_t position = 0; position < ports.size(); ++position) {
    const CompiledModel::Port& port = ports[position];
    const std::string shape = fmt::format("{}_{}_shape", kind, position);
    shapes += fmt::format("static const int32_t {}[] = $MODEL_{}_{}_SHAPE;\n", shape, upper_case(kind), position);
    rows +=
        fmt::format("  {},\n", tensor_info_text(port.name, port.quantization, {port.dtype, Shape(port.shape)}, shape));
  }
  return fmt::format("{}const litho_tensor_info $model_{}s[] = {{\n{}}};\n", shapes, kind,
                     rows.empty() ? "  {.name = NULL},\n" : rows);
}

std::string accessors_text(const Library& library, bool is_input) {
  const Placement& placement = library.placement;
  const std::vector<CompiledModel::Port>& ports = is_input ? library.compiled.inputs : library.compiled.outputs;
  const std::vector<Operand>& operands = is_input ? placement.schedule.entry.writes : placement.schedule.exit.reads;
  const std::string_view kind = is_input ? "input" : "output";
  std::string cases;
  std::string typed;
  for (std::size_t position = 0; position < ports.size(); ++position) {
    cases += fmt::format("  case {}: return {};\n", position, address_text(placement, operands[position]));
    typed += fmt::format("\n{} {{ return $model_{}(context, {}); }}\n",
                         accessor_signature(is_input, position, ports[position].dtype), kind, position);
  }
  return fmt::format(
      "{}void *$model_{}(const $model_context *context, size_t position) {{\n"
      "  if (!litho_is_ready(context)) {{\n    return NULL;\n  }}\n{}}}\n{}",
      is_input ? "" : "const ", kind,
      with_arena_variables(placement, fmt::format("switch (position) {{\n{}  default: return NULL;\n}}", cases)),
      typed);
}

/// Each table has a row to spare, which ends the last layer's results and keeps it from being empty.
std::vector<Field> callback_blanks(const Library& library) {
  std::string layers;
  std::string results;
  std::size_t count = 0;
  std::size_t most = 1;
  for (const Layer& layer : library.placement.schedule.layers) {
    if (layer.is_mark()) {
      continue;
    }
    const auto [subgraph, op] = layer.operators[0];
    const std::string name = string_literal(library.file.subgraphs[subgraph].operators[op].name);
    layers += fmt::format("  {},\n", braced({subgraph, op, name, count}));
    for (const auto& [operand, tensor] : layer.results) {
      const Placement::Address address = library.placement.address_of(operand);
      results += fmt::format("  {},\n", braced({tensor, address.arena, address.offset, operand.bytes}));
    }
    count += layer.results.size();
    most = std::max(most, layer.results.size());
  }
  return {{"layer_rows", fmt::format("{}  {},\n", layers, braced({-1, -1, "NULL", count}))},
          {"result_rows", results + "  {-1, 0, 0, 0},\n"},
          {"most_results", most}};
}

std::vector<Field> init_blanks(const Library& library, const Constants& constants) {
  const Placement& placement = library.placement;
  std::string arrays;
  std::vector<Expression> list;
  std::string are_bad = "arenas == NULL";
  std::string start;
  for (std::size_t index = 0; index < placement.arenas.size(); ++index) {
    const Arena& arena = placement.arenas[index];
    if (arena.bytes == 0) {
      list.emplace_back("{NULL, 0}");
      continue;
    }
    const std::string size = fmt::format("$MODEL_{}_BYTES", upper_case(arena.name));
    const std::string array = fmt::format("$model_{}", arena_variable(arena));
    arrays += fmt::format("static uint8_t {}[{}] {};\n", array, size, library.attributes(arena.bank, kArenaAlignment));
    list.emplace_back(braced({array, size}));
    are_bad += fmt::format(" ||\n      !litho_holds(arenas->{0}.data, arenas->{0}.bytes, {1})", arena.name, size);
    start += fmt::format("  context->arenas[{}] = arenas->{}.data;\n", index, arena.name);
  }
  for (std::size_t index = 0; index < placement.homes.size(); ++index) {
    if (placement.homes[index].copy) {
      start += fmt::format("  memcpy({0}, {0}_image, sizeof {0});\n", constants.arrays()[index].name);
    }
  }
  return {
      {"static_arenas", arrays}, {"static_arena_list", braced(list)}, {"arenas_are_bad", are_bad}, {"start", start}};
}

}  // namespace

std::string source_text(const Library& library, const Constants& constants) {
  const Placement& placement = library.placement;
  std::vector<Field> blanks = {
      {"driver", placement.schedule.uses_ethos_u ? "\n#include <ethosu_driver.h>\n" : ""},
      {"port_tables",
       port_table("input", library.compiled.inputs) + '\n' + port_table("output", library.compiled.outputs)},
      {"reset", with_arena_variables(placement, actions_text(placement, placement.schedule.reset))},
      {"accessors", accessors_text(library, true) + '\n' + accessors_text(library, false)},
      {"layers", with_arena_variables(placement, layers_text(library))},
  };
  std::ranges::copy(callback_blanks(library), std::back_inserter(blanks));
  std::ranges::copy(init_blanks(library, constants), std::back_inserter(blanks));
  return fill_blanks(kSource, blanks);
}

}  // namespace litho::codegen
