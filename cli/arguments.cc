// The only source that includes CLI11, which is slow to compile.
#include "arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <limits>

#include "fail.h"
#include "flag_values.h"
#include "flags.h"
#include "litho/limits.h"
#include "litho/version.h"
#include "terminal.h"
#include "text.h"
#include "verify/platform.h"

namespace litho::cli {
namespace {

constexpr const char* kMainFooter = R"(Examples:
  litho inspect model.tflite
  litho run model.tflite photo.jpg --labels labels.txt
  litho bench model.tflite --threads 2 --profile
  litho diff model.tflite --against-rounding micro
  litho check model.tflite --target tflite-micro
  litho compile model.tflite -o model --verify cortex-m4
  litho targets ethos-u55
  litho backends

Exit status: 0 done; 1 the answer is no (unsupported, different, over budget); 2 bad usage or bad input.
`litho COMMAND --help` lists a command's flags.)";

constexpr const char* kInspectFooter = R"(Examples:
  litho inspect model.tflite
  litho inspect model.tflite --full --json
  litho inspect model.tflite --memory memory.svg)";

constexpr const char* kRunFooter = R"(Examples:
  litho run classifier.tflite photo.jpg --labels labels.txt
  litho run classifier.tflite photo.jpg --mean 127.5 --std 127.5 --fit crop
  litho run keywords.tflite yes.wav --top 3 --json
  litho run model.tflite ids=ids.npy mask=mask.npy -o outputs.npz)";

constexpr const char* kBenchFooter = R"(Examples:
  litho bench model.tflite --threads 4
  litho bench model.tflite photo.jpg --profile
  litho bench model.tflite --shape image=8x224x224x3 --runs 100 --json)";

constexpr const char* kDiffFooter = R"(Examples:
  litho diff model.tflite
  litho diff model.tflite photo.jpg --against-rounding micro
  litho diff model.tflite --backends cpu --against-backends reference --tolerance 1e-5 --json

Exit status: 0 they agree, 1 they differ or the model is not supported, 2 bad usage or bad input.)";

constexpr const char* kCompileFooter = R"(Examples:
  litho compile model.tflite -o model --verify
  litho compile kws.tflite -o firmware/models --prefix kws --package cmake --max-ram 32K
  litho compile model.tflite -o model --config board.toml --verify cortex-m55 --json

--verify honours CC and CFLAGS, and on a core CFLAGS_FOR_TARGET.
Exit status: 0 written; 1 the model is not supported, does not fit or differs; 2 bad usage or bad input.)";

constexpr const char* kCheckFooter = R"(Examples:
  litho check model.tflite
  litho check model.tflite --html report.html
  litho check model.tflite --target tflite-micro --target my-npu.toml --json

Exit status: 1 if a named target says no or unknown, 2 for bad usage or bad input, and otherwise 0.)";

constexpr const char* kTargetsFooter = R"(Examples:
  litho targets
  litho targets ethos-u55
  litho targets my-npu.toml --json)";

constexpr const char* kBackendsFooter = R"(Examples:
  litho backends
  litho backends --json)";

void apply_limit(const std::string& text) {
  constexpr std::array kFields = {&Limits::rank, &Limits::tensor_bytes, &Limits::memory_bytes, &Limits::operators,
                                  &Limits::subgraph_depth};
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    fail("{} is not NAME=VALUE, as in memory_bytes=2G", quote(text));
  }
  const std::vector<std::string> names = {"rank", "tensor_bytes", "memory_bytes", "operators", "subgraph_depth"};
  const std::size_t field = parse_choice(text.substr(0, equals), names);
  const std::string value = text.substr(equals + 1);
  Limits changed = limits();
  changed.*kFields[field] = names[field].ends_with("bytes") ? parse_bytes(value) : parse_integer(value, 1);
  set_limits(changed);
}

void add_model_path(CLI::App& command, std::string& path) {
  Flags(command, "Options").text("MODEL", "", path, "A .tflite file")->required();
  Flags(command, "Options")
      .value("--limit", "NAME=VALUE", apply_limit,
             "Change rank, tensor_bytes, memory_bytes, operators or subgraph_depth; may be repeated")
      ->take_all();
}

void add_json_flag(CLI::App& command, bool& json) {
  Flags(command, "Options").toggle("--json", json, "Print the result as JSON");
}

void add_graph_flags(Flags& flags, ModelOptions& options) {
  flags.text("--signature", "NAME", options.session.signature, "The entry point (default: the main subgraph)");
  flags.repeated("--shape", "NAME=2x224x224x3", options.shapes, "Resize an input");
  flags.choice<Rounding>("--rounding", options.session.rounding, {"litert", "micro"},
                         "Whose quantised results to equal (default: litert)");
}

void add_model_flags(CLI::App& command, ModelOptions& options) {
  add_model_path(command, options.path);
  add_json_flag(command, options.json);

  SessionOptions& session = options.session;
  session.on_warning = warn;
  Flags flags(command, "Engine");
  flags.value(
      "--backends", "A,B", [&session](const std::string& names) { session.backends = split_at_commas(names); },
      fmt::format("In order of preference (default: {})", join(session.backends, ",")));
  flags.integer("--threads", session.threads, 0, "0 is one for each core (default: 1)");
  flags.text("--device", "NAME", session.device, "A GPU, by part of its name or its number in `litho backends`");
  flags.toggle("--fp16", session.fp16, "Let a GPU keep floats in half precision");
  flags.text("--cache-directory", "DIR", session.cache_directory, "Keep a GPU's compiled pipelines there");
  add_graph_flags(flags, options);
}

void add_input_flags(CLI::App& command, InputOptions& options) {
  Flags(command, "Options")
      .value(
          "INPUT", "", [&options](const std::string& file) { options.files.push_back(file); },
          "PATH or NAME=PATH: .npy, .npz, .bin, JPEG, PNG, BMP or WAV")
      ->expected(1, -1)
      ->allow_extra_args();

  PictureOptions& picture = options.picture;
  Flags flags(command, "Pictures and sounds (default: what the model says it needs)");
  flags.numbers("--mean", picture.mean, "Feed (pixel - mean) / std, for pixels of 0 to 255");
  flags.numbers("--std", picture.deviation, "One value, or one for each channel");
  flags.toggle("--raw-pixels", picture.raw_pixels, "Feed the pixels' bytes unchanged");
  flags.toggle("--bgr", picture.bgr, "Feed blue first and red last");
  flags.choice<Layout>("--layout", picture.layout, {"nhwc", "nchw"}, "Channels last, or first");
  flags.choice<Fit>("--fit", picture.fit, {"stretch", "crop", "pad"},
                    "For a picture of other proportions (default: stretch)");
  flags.integer("--sample-rate", options.sample_rate, 1, "The rate that the model takes, in Hz");
  command.get_option("--raw-pixels")->excludes(command.get_option("--mean"))->excludes(command.get_option("--std"));
}

CLI::App& add_check(CLI::App& app, CheckOptions& options) {
  CLI::App& command = *app.add_subcommand("check", "Say where a model will run, and if not, which operator and why");
  command.footer(kCheckFooter);
  add_model_path(command, options.path);
  Flags flags(command, "Options");
  flags.repeated("--target", "NAME|FILE.toml", options.targets, "Give every reason for this target's verdict");
  flags.text("--html", "FILE", options.html, "Also write the report as a page, with the graph");
  add_json_flag(command, options.json);
  return command;
}

CLI::App& add_targets(CLI::App& app, TargetsOptions& options) {
  CLI::App& command = *app.add_subcommand("targets", "List the targets of `check`, or show what one supports");
  command.footer(kTargetsFooter);
  Flags(command, "Options").text("TARGET", "", options.target, "A target's name, or a profile's .toml file");
  add_json_flag(command, options.json);
  return command;
}

CLI::App& add_backends(CLI::App& app, BackendsOptions& options) {
  CLI::App& command = *app.add_subcommand("backends", "List Litho's backends, and what each can do on this machine");
  command.footer(kBackendsFooter);
  add_json_flag(command, options.json);
  return command;
}

CLI::App& add_inspect(CLI::App& app, InspectOptions& options) {
  CLI::App& command = *app.add_subcommand("inspect", "Describe a model: inputs, outputs, operators, memory, metadata");
  command.footer(kInspectFooter);
  Flags flags(command, "Options");
  flags.toggle("--full", options.full, "Also list every operator and tensor");
  CLI::Option* memory = flags.text("--memory", "[FILE.svg]", options.memory,
                                   "Draw the memory of the compiled model (default: on standard output)");
  memory->expected(0, 1);
  flags.text("--config", "FILE.toml", options.configuration, "For --memory, as `compile` takes it")->needs(memory);
  add_model_flags(command, options.model);
  return command;
}

CLI::App& add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand("run", "Run a model on arrays, pictures or sounds");
  command.footer(kRunFooter);
  Flags flags(command, "Options");
  flags.text("--labels", "FILE", options.labels, "The classes' names, one on a line (default: the model's own)");
  flags.integer("--label-offset", options.label_offset, std::numeric_limits<int>::min(),
                "Give class i the label i + N, where their counts differ");
  flags.integer("--top", options.top, 1, "How many classes to show (default: 5)");
  flags.text("-o,--output", "FILE", options.output, "Write the output as .npy, or all outputs as .npz");
  flags.toggle("--dequantize", options.dequantize, "Give quantised outputs as float32 in files and JSON");
  flags.repeated("--keep", "TENSOR", options.keep, "Also give an inner tensor, by index or name");
  flags.toggle("--zero-missing", options.zero_missing, "Feed zeros to inputs that have no file");
  add_model_flags(command, options.model);
  add_input_flags(command, options.inputs);
  return command;
}

CLI::App& add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App& command = *app.add_subcommand("bench", "Time a model, on seeded inputs or on files");
  command.footer(kBenchFooter);
  Flags flags(command, "Options");
  flags.toggle("--profile", options.profile, "Show time, GMAC/s, backend and kernel for each operator");
  flags.integer("--runs", options.runs, 1, "Timed runs (default: a second's worth, and at least 10)");
  flags.integer("--warmup", options.warmup, 0, "Untimed runs after the first (default: 3)");
  flags.integer("--seed", options.seed, 0, "For inputs that have no file (default: 0)");
  add_model_flags(command, options.model);
  add_input_flags(command, options.inputs);
  return command;
}

CLI::App& add_diff(CLI::App& app, DiffOptions& options) {
  CLI::App& command = *app.add_subcommand("diff", "Find the first operator at which two backends or roundings part");
  command.footer(kDiffFooter);
  Flags flags(command, "Options");
  flags.value(
      "--against-backends", "A,B",
      [&options](const std::string& names) { options.against_backends = split_at_commas(names); },
      "The backends to compare --backends with (default: reference)");
  flags.choice<Rounding>("--against-rounding", options.against_rounding, {"litert", "micro"},
                         "The rounding to compare --rounding with (default: the same)");
  const auto store_tolerance = [&options](const std::string& text) {
    const std::vector<double> numbers = parse_numbers(text);
    if (numbers.size() != 1 || numbers[0] < 0) {
      fail("{} is not one number of 0 or more, such as 0.001", quote(text));
    }
    options.tolerance = numbers[0];
  };
  flags.value("--tolerance", "X", store_tolerance,
              fmt::format("For floats, as a share of a tensor's largest value (default: {:g})", options.tolerance));
  flags.integer("--seed", options.seed, 0, "For inputs that have no file (default: 0)");
  add_model_flags(command, options.model);
  add_input_flags(command, options.inputs);
  return command;
}

CLI::App& add_compile(CLI::App& app, CompileCommandOptions& options) {
  CLI::App& command = *app.add_subcommand("compile", "Write a model as a C library for a microcontroller");
  command.footer(kCompileFooter);
  add_model_path(command, options.model.path);
  CompileOptions& library = options.library;
  Flags flags(command, "Options");
  flags.text("-o,--output", "DIR", options.directory, "The folder to write in")->required();
  flags.text("--prefix", "NAME", library.prefix,
             fmt::format("Starts the name of each file, function and macro (default: {})", library.prefix));
  flags.text("--config", "FILE.toml", library.configuration, "Memory banks, placements and custom operators");
  flags.repeated("--package", "cmake|make|zephyr|cmsis-pack", library.packages, "Add the glue for a build system");
  flags.repeated("--keep", "TENSOR", options.keep, "Make an inner tensor a further output, by index or name");
  flags.bytes("--max-ram", library.max_ram, "Fail if the model needs more RAM, such as 64K");
  flags.bytes("--max-flash", library.max_flash, "Fail if its constants, or on a core its whole build, need more flash");
  add_graph_flags(flags, options.model);
  add_json_flag(command, options.model.json);

  Flags checks(command, "Verification");
  const std::vector<std::string> platforms = Words{kHostName} + core_names();
  const auto store_platform = [&options, platforms](const std::string& name) {
    options.verify = name.empty() ? kHostName : platforms[parse_choice(name, platforms)];
  };
  CLI::Option* verify = checks.value("--verify", fmt::format("[{}]", join(platforms, "|")), store_platform,
                                     "Build it, run it (a core under QEMU) and compare it with the reference backend");
  verify->expected(0, 1);
  checks.integer("--timeout", options.timeout_seconds, 1,
                 fmt::format("Seconds after which its runs count as hung (default: {})", options.timeout_seconds));
  command.get_option("--timeout")->needs(verify);
  return command;
}

}  // namespace

std::optional<Command> parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Litho inspects, checks, runs, times and compiles LiteRT (.tflite) models.", "litho");
  app.set_version_flag("--version", fmt::format("litho {}", version()));
  app.require_subcommand(0, 1);
  app.footer(kMainFooter);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.group("Commands");

  InspectOptions inspect;
  RunOptions run;
  BenchOptions bench;
  DiffOptions diff;
  CompileCommandOptions compile;
  CheckOptions check;
  TargetsOptions targets;
  BackendsOptions backends;
  std::optional<Command> command;
  add_inspect(app, inspect).callback([&] { command = inspect; });
  add_run(app, run).callback([&] { command = run; });
  add_bench(app, bench).callback([&] { command = bench; });
  add_diff(app, diff).callback([&] { command = diff; });
  add_check(app, check).callback([&] { command = check; });
  add_compile(app, compile).callback([&] { command = compile; });
  add_targets(app, targets).callback([&] { command = targets; });
  add_backends(app, backends).callback([&] { command = backends; });

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    fail("{}; see `litho {}--help`", escape(error.what()), chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  if (!command) {
    fail("name a command, such as `litho run MODEL INPUT`; see `litho --help`");
  }
  return command;
}

}  // namespace litho::cli
