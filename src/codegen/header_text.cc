#include <fmt/format.h>

#include "codegen/library.h"

namespace litho::codegen {
namespace {

/// One program may include headers from several releases, and the first defines the shared types for all. So nothing
/// under LITHO_TYPES_1_ may change, not even by a new member: that takes a new name, under a new guard.
constexpr std::string_view kHeader =
    R"c(/* A model as a C library, written by litho compile. Compile $model.c, and link the maths library.
 *
 *   $model_context context;
 *   $model_init(&context);
 *   memcpy($model_input(&context, 0), data, $MODEL_INPUT_0_BYTES);
 *   if ($model_run(&context) == $MODEL_OK) { use($model_output(&context, 0)); }
 */
#ifndef $MODEL_MODEL_H_
#define $MODEL_MODEL_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These types are the same for every model. */
#ifndef LITHO_TYPES_1_
#define LITHO_TYPES_1_

typedef enum {
$types} litho_type;

typedef struct {
  const char *name;
  litho_type type;
  int32_t rank;
  const int32_t *shape;
  size_t bytes;
  float scale; /* real = scale * (stored - zero_point). 0 unless the tensor has just one scale. */
  int32_t zero_point;
} litho_tensor_info;

/* What the function of a custom operator is given. An input that was left out is NULL. */
typedef struct {
  size_t input_count;
  const litho_tensor_info *input_info;
  const void *const *inputs;
  size_t output_count;
  const litho_tensor_info *output_info;
  void *const *outputs;
  const uint8_t *options; /* The operator's custom options, as the file has them. */
  size_t option_bytes;
  void *scratch;
  void *user;
} litho_custom_call;

#endif

$sizes
$ports
/* A later release may add statuses. Any but 0 is a failure. */
typedef enum {
  $MODEL_OK = 0,
  $MODEL_BAD_ARGUMENT = 1,   /* A context that was not initialised, or an arena that is too small or misaligned. */
  $MODEL_BAD_VALUE = 2,      /* An operator met a value that it cannot take, such as an index out of range. */
  $MODEL_OPERATOR_FAILED = 3 /* A custom operator or the NPU reported an error. */
} $model_status;

/* One result of a layer. */
typedef struct {
  int32_t tensor; /* Its index in the layer's subgraph, or -1 if it is no tensor of the file. */
  const void *data;
  size_t bytes;
} $model_result;

/* One step of a run: an operator of the file, with those that were fused into it. */
typedef struct {
  int32_t index; /* Less than $MODEL_LAYER_COUNT. */
  int32_t subgraph;
  int32_t op;       /* The operator's index in its subgraph. */
  const char *name; /* Such as "CONV_2D". */
  size_t result_count;
  const $model_result *results; /* Their data is valid only during the call that says that the layer has finished. */
} $model_layer;

typedef void (*$model_callback)(void *user, const $model_layer *layer, int finished);

typedef struct {
  int32_t failed_layer; /* Where the last run failed, or -1. */
  void *user;           /* Yours, after init. It goes to the callback, to custom operators and to the NPU's driver. */
  /* The rest is private. */
  $model_callback callback;
  uint8_t *arenas[$arena_count];
  int32_t is_ready;
} $model_context;

/* Memory of your own, aligned to $MODEL_ARENA_ALIGNMENT. One that needs no bytes may be left out. Scratch holds the
 * inputs and the outputs, and between runs other models may use it. State must last from run to run. */
typedef struct {
  struct {
    void *data;
    size_t bytes;
  } $arena_names;
} $model_arenas;

/* Starts a context on the library's static arenas, which serve one context at a time. To save them, compile $model.c
 * with $MODEL_NO_STATIC_ARENAS, which leaves this function out. */
$model_status $model_init($model_context *context);
$model_status $model_init_with($model_context *context, const $model_arenas *arenas);

/* $input_rule */
$model_status $model_run($model_context *context);

/* Returns variables and recurrent state to what they were before the first run. */
$model_status $model_reset($model_context *context);

/* NULL if the position is out of range, or the context was not initialised. */
void *$model_input(const $model_context *context, size_t position);
const void *$model_output(const $model_context *context, size_t position);
$accessors
extern const litho_tensor_info $model_inputs[];
extern const litho_tensor_info $model_outputs[];

/* Has a function called before and after each layer, and sets `user`. This exists, and costs anything, only if
 * $model.c is compiled with $MODEL_CALLBACKS. */
void $model_set_callback($model_context *context, $model_callback callback, void *user);
$custom_functions
#ifdef __cplusplus
}
#endif

#endif
)c";

std::string define_line(std::string_view name, const Expression& value) {
  const bool is_negative = value.text().starts_with('-');
  return fmt::format("#define $MODEL_{} {}\n", name, is_negative ? '(' + value.text() + ')' : value.text());
}

std::string type_enumerators() {
  std::string lines;
  for (int number = 0; number < kDTypeCount; ++number) {
    if (const auto dtype = static_cast<DType>(number); has_c_type(dtype)) {
      lines += fmt::format("{}  LITHO_{} = {}", lines.empty() ? "" : ",\n", upper_case(dtype_name(dtype)), number);
    }
  }
  return lines + '\n';
}

std::string size_macros(const Library& library) {
  const MemoryMap& memory = library.compiled.memory;
  std::string lines = "/* RAM is the arenas, any weights that are copied there, and a context on a 32-bit core. */\n";
  lines += define_line("RAM_BYTES", memory.ram_bytes);
  lines += define_line("SCRATCH_BYTES", memory.scratch_bytes);
  lines += define_line("STATE_BYTES", memory.state_bytes);
  for (const Arena& arena : library.placement.arenas) {
    if (arena.name != "scratch" && arena.name != "state") {
      lines += define_line(upper_case(arena.name) + "_BYTES", arena.bytes);
    }
  }
  return lines + define_line("ARENA_ALIGNMENT", kArenaAlignment) + define_line("LAYER_COUNT", memory.layers.size());
}

std::string port_macros(std::string_view kind, std::span<const CompiledModel::Port> ports) {
  std::string lines = define_line(fmt::format("{}_COUNT", kind), ports.size());
  for (std::size_t position = 0; position < ports.size(); ++position) {
    const CompiledModel::Port& port = ports[position];
    const Shape shape(port.shape);
    const auto define = [&](std::string_view what, const Expression& value) {
      lines += define_line(fmt::format("{}_{}_{}", kind, position, what), value);
    };
    lines += fmt::format("\n/* \"{}\": {}{} */\n", comment_text(port.name), port.dtype, shape);
    define("BYTES", element_count(shape) * dtype_size(port.dtype));
    define("ELEMENTS", element_count(shape));
    define("RANK", shape.rank());
    define("SHAPE", shape);
    if (port.quantization.scales.size() == 1) {
      define("SCALE", port.quantization.scales[0]);
      define("ZERO_POINT", port.quantization.zero_points[0]);
    }
  }
  return lines;
}

}  // namespace

std::string accessor_signature(bool is_input, std::size_t position, DType dtype) {
  return fmt::format("{}{} *$model_{}_{}(const $model_context *context)", is_input ? "" : "const ", c_type(dtype),
                     is_input ? "input" : "output", position);
}

std::string header_text(const Library& library) {
  const CompiledModel& compiled = library.compiled;
  const Schedule& schedule = library.placement.schedule;
  std::string accessors;
  for (const bool is_input : {true, false}) {
    const std::vector<CompiledModel::Port>& ports = is_input ? compiled.inputs : compiled.outputs;
    for (std::size_t position = 0; position < ports.size(); ++position) {
      accessors += accessor_signature(is_input, position, ports[position].dtype) + ";\n";
    }
  }
  std::string functions;
  for (const std::string& name : schedule.custom_functions) {
    functions += functions.empty() ? "\n/* Custom operators, for you to define. They return 0 on success. */\n" : "";
    functions += fmt::format("int {}(const litho_custom_call *call);\n", name);
  }
  std::vector<Expression> arenas;
  for (const Arena& arena : library.placement.arenas) {
    arenas.emplace_back(arena.name);
  }
  const bool keeps_inputs = schedule.exit.reads.size() > compiled.outputs.size();
  return fill_blanks(
      kHeader,
      {{"types", type_enumerators()},
       {"sizes", size_macros(library)},
       {"ports", port_macros("INPUT", compiled.inputs) + '\n' + port_macros("OUTPUT", compiled.outputs)},
       {"arena_count", arenas.size()},
       {"arena_names", comma_list(arenas)},
       {"input_rule", keeps_inputs ? "A run leaves its inputs as they are."
                                   : "A run overwrites its inputs, and writing an input may overwrite the outputs."},
       {"accessors", accessors},
       {"custom_functions", functions}});
}

}  // namespace litho::codegen
