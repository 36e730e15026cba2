#include "litho/session.h"

#include <atomic>
#include <future>
#include <list>
#include <system_error>
#include <utility>

#include "backends/reference/kept_tensor.h"
#include "import/state_key.h"
#include "runtime/fallback.h"
#include "runtime/model_impl.h"
#include "runtime/program.h"
#include "runtime/refusals.h"
#include "tflite/elements.h"

namespace litho {
namespace {

constexpr int kMaxThreads = 1024;
/// Enough for an application that goes back and forth between a few shapes. Each keeps its arena.
constexpr std::size_t kMaxPrograms = 4;

int count_threads(int asked) {
  require(asked >= 0 && asked <= kMaxThreads, "the number of threads is {}, and must be 0 to {}", asked, kMaxThreads);
  return asked == 0 ? available_cores() : asked;
}

Dims to_dims(const Shape& shape) { return {shape.begin(), shape.end()}; }

void expect_bindable(const ir::TensorType& type, std::span<const std::byte> memory) {
  require(type.dtype != DType::String, "strings cannot be bound");
  require(type.is_static(), "it cannot be bound, as its shape depends on data");
  require(memory.size() == type.bytes(), "it has {} bytes, and the memory to bind has {}", type.bytes(), memory.size());
  require(reinterpret_cast<std::uintptr_t>(memory.data()) % dtype_size(type.dtype) == 0,
          "the memory to bind must be aligned to {} bytes", dtype_size(type.dtype));
}

}  // namespace

struct Session::Impl {
  /// What siblings have in common.
  struct Family {
    Family(Model of, const SessionOptions& options)
        : model(std::move(of)),
          rounding(options.rounding),
          warn(warn_through(options.on_warning)),
          environment{available_backends(options, warn),
                      {count_threads(options.threads), ModelAccess::of(model).weights},
                      [&file = ModelAccess::of(model).file](ir::Origin op) {
                        return describe_operator(file, op.subgraph, op.index);
                      }} {}

    Model model;
    Rounding rounding;
    Warn warn;
    plan::Environment environment;
    bool has_started = false;  ///< One of them has a run on another thread, and has yet to wait for it.
  };

  Impl(std::shared_ptr<Family> shared, std::string_view signature)
      : family(std::move(shared)),
        model(ModelAccess::of(family->model)),
        subgraph_index(signature.empty() ? 0 : family->model.signature(signature).subgraph),
        subgraph(model.file.subgraphs[subgraph_index]),
        inputs(subgraph.inputs.size()) {
    for (std::size_t position = 0; position < inputs.size(); ++position) {
      const TensorInfo& tensor = subgraph.tensors[subgraph.inputs[position]];
      inputs[position].dtype = tflite::unpacked(tensor.dtype);
      about_input(position, [&](Input& input) { input.shape = Shape(tensor.shape); });
    }
  }

  ~Impl() {
    if (started.valid()) {
      is_abandoned = true;
      started.wait();
      family->has_started = false;
    }
  }

  void expect_idle() const { require(!family->has_started, "{}: a run has been started: wait for it", model.name); }

  void expect_tensor(int index) const {
    require(index >= 0 && index < std::ssize(subgraph.tensors), "{}: there is no tensor {}: it has {}", model.name,
            index, subgraph.tensors.size());
  }

  /// Must come before anything is built.
  void keep(std::vector<int> tensors) {
    std::ranges::for_each(tensors, [&](int index) { expect_tensor(index); });
    std::erase_if(tensors, [&](int index) { return std::ranges::count(subgraph.outputs, index) != 0; });
    std::ranges::sort(tensors);
    tensors.erase(std::ranges::unique(tensors).begin(), tensors.end());
    kept = std::move(tensors);
  }

  /// The program's result at `position`, which stands for the tensor at `index`.
  ConstTensorView result(std::size_t position, int index) {
    const ir::Tensor& found = prepared().output(static_cast<int>(position));
    const bool readable = found.is_static() && found.has_data();
    // A file may leave an inner tensor without a type, which then reads as float32.
    const DType stated = subgraph.tensors[index].dtype;
    return {tflite::unpacked(stated) == found.dtype ? stated : found.dtype,
            to_dims(found.shape),
            {found.data, readable ? found.bytes() : 0}};
  }

  /// Calls `work`, with the model's name put before any error.
  template <typename Work>
  void guarded(const Work& work) const {
    try {
      work();
    } catch (const Error&) {
      rethrow_within(model.name);
    }
  }

  /// Calls `work` on an input, with that input's name put before any error.
  template <typename Work>
  std::invoke_result_t<Work, Input&> about_input(std::size_t position, const Work& work) {
    expect_idle();
    require(position < inputs.size(), "{}: there is no input {}: it has {}", model.name, position, inputs.size());
    try {
      return work(inputs[position]);
    } catch (const Error&) {
      rethrow_within(fmt::format("{}: input {}", model.name, quote(subgraph.tensors[subgraph.inputs[position]].name)));
    }
  }

  /// An input gets its memory when it is first needed, as the file's shape may be only a placeholder.
  Input& allocated_input(std::size_t position) {
    return about_input(position, [](Input& input) -> Input& {
      if (!input.has_data()) {
        ir::expect_feasible(input);
        input.resize(input);
      }
      return input;
    });
  }

  /// Each attempt that fails takes an operator from a backend, so this ends.
  void add_program(const std::vector<Dims>& shapes) {
    plan::Environment& environment = family->environment;
    environment.failures.clear();
    while (true) {
      const std::shared_ptr<const ir::Graph> graph =
          model.graph(subgraph_index, shapes, family->rounding, kept, environment.backends, environment.failures);
      require_none_refused(model.file, plan::assess(*graph, environment.backends, environment.failures).refused);
      try {
        programs.emplace_front(graph, environment);
        return;
      } catch (const plan::BuildFailed&) {
        continue;
      }
    }
  }

  Program& prepared() {
    expect_idle();
    if (!programs.empty() && programs.front().fits(inputs) && all_allocated) {
      return programs.front();
    }
    std::vector<Dims> shapes;
    for (std::size_t position = 0; position < inputs.size(); ++position) {
      shapes.push_back(to_dims(allocated_input(position).shape));
    }
    all_allocated = true;
    if (const auto cached = std::ranges::find_if(programs, [&](const Program& p) { return p.fits(inputs); });
        cached != programs.end()) {
      programs.splice(programs.begin(), programs, cached);
      return programs.front();
    }
    guarded([&] { add_program(shapes); });
    if (programs.size() > kMaxPrograms) {
      programs.pop_back();
    }
    for (const std::string& line : describe_failures(model.file, family->environment.failures)) {
      family->warn(fmt::format("{}: {}", model.name, line));
    }
    return programs.front();
  }

  bool run(Program& program, const plan::RunOptions& options, std::size_t kernels = plan::Executor::kAllKernels) {
    bool has_ended = false;
    guarded([&] {
      // Not on binding: two buffers that swap places overlap in between.
      if (has_new_bindings) {
        program.expect_apart(inputs);
        has_new_bindings = false;
      }
      has_ended = program.run(inputs, options, kernels);
    });
    return has_ended;
  }

  /// Drops a run that `advance` has not ended. Only the program last used can have one.
  void rewind() {
    expect_idle();
    if (!programs.empty()) {
      programs.front().executor().rewind();
    }
  }

  /// LiteRT does so whenever it allocates anew, and applications count on it between sequences.
  void reset_variable_tensors() const {
    for (int index = 0; index < std::ssize(subgraph.tensors); ++index) {
      if (subgraph.tensors[index].is_variable) {
        const std::string key = importer::state_key_of(subgraph_index, index);
        family->environment.resources.state.get<reference::KeptTensor>(key) = {};
      }
    }
  }

  void expect_output(std::size_t position) const {
    require(position < subgraph.outputs.size(), "{}: there is no output {}: it has {}", model.name, position,
            subgraph.outputs.size());
  }

  std::shared_ptr<Family> family;
  ModelAccess::Impl& model;
  int subgraph_index;
  const SubgraphInfo& subgraph;
  std::vector<Input> inputs;
  std::vector<int> kept;  ///< In rising order, and none an output.
  bool all_allocated = false;
  bool has_new_bindings = false;
  std::list<Program> programs;  ///< The one last used is first.
  std::future<void> started;
  std::atomic<bool> is_abandoned = false;
};

Session::Session(const Model& model, const SessionOptions& options)
    : impl_(std::make_unique<Impl>(std::make_shared<Impl::Family>(model, options), options.signature)) {
  impl_->keep(options.keep_tensors);
}

Session::Session(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Session Session::sibling(std::string_view signature) {
  auto impl = std::make_unique<Impl>(impl_->family, signature);
  if (impl->subgraph_index == impl_->subgraph_index) {
    impl->kept = impl_->kept;
  }
  return Session(std::move(impl));
}

const SubgraphInfo& Session::subgraph() const { return impl_->subgraph; }

Dims Session::input_shape(std::size_t position) const {
  return impl_->about_input(position, [](const Input& input) { return to_dims(input.shape); });
}

void Session::resize_input(std::size_t position, const Dims& shape) {
  impl_->about_input(position, [&](Input& input) {
    const ir::TensorType type = {input.dtype, Shape(shape)};
    if (type.shape != input.shape) {
      require(std::ranges::all_of(shape, [](auto size) { return size >= 0; }), "the shape {} has a negative size",
              type.shape);
      ir::expect_feasible(type);
      input = {};
      static_cast<ir::TensorType&>(input) = type;
      impl_->all_allocated = false;
      impl_->rewind();
      impl_->reset_variable_tensors();
      if (!impl_->programs.empty()) {
        impl_->programs.front().unbind_outputs();
      }
    }
  });
}

void Session::prepare() { impl_->prepared(); }

TensorView Session::input(std::size_t position) {
  const Input& input = impl_->allocated_input(position);
  return {subgraph().tensors[subgraph().inputs[position]].dtype, to_dims(input.shape), {input.data, input.bytes()}};
}

void Session::set_strings(std::size_t position, std::span<const std::string> strings) {
  impl_->allocated_input(position);
  impl_->about_input(position, [&](Input& input) {
    require(input.dtype == DType::String, "it takes {}, not strings", input.dtype);
    require(std::ssize(strings) == input.elements(), "it takes {} strings, not {}", input.elements(), strings.size());
    input.text = std::make_shared<const std::vector<std::string>>(strings.begin(), strings.end());
    std::ranges::copy(*input.text, input.write<std::string_view>());
  });
  impl_->rewind();  // What it has made so far may point into the old strings.
}

void Session::bind_input(std::size_t position, std::span<const std::byte> memory) {
  impl_->about_input(position, [&](Input& input) {
    if (!memory.empty()) {
      expect_bindable(input, memory);
    }
    const ir::TensorType type = input;
    input = {};
    static_cast<ir::Tensor&>(input) = {type, memory.empty() ? nullptr : const_cast<std::byte*>(memory.data())};
    impl_->all_allocated &= !memory.empty();
  });
  impl_->has_new_bindings = true;
  impl_->rewind();
}

void Session::bind_output(std::size_t position, std::span<std::byte> memory) {
  impl_->expect_output(position);
  Program& program = impl_->prepared();
  try {
    if (!memory.empty()) {
      expect_bindable(program.output(static_cast<int>(position)), memory);
    }
  } catch (const Error&) {
    const std::string& name = subgraph().tensors[subgraph().outputs[position]].name;
    rethrow_within(fmt::format("{}: output {}", impl_->model.name, quote(name)));
  }
  program.bind_output(static_cast<int>(position), memory.empty() ? nullptr : memory.data());
  impl_->has_new_bindings = true;
}

void Session::run(const std::function<bool()>& cancelled) { impl_->run(impl_->prepared(), {cancelled}); }

void Session::start() {
  Program& program = impl_->prepared();
  try {
    impl_->started = std::async(std::launch::async, [&impl = *impl_, &program] {
      impl.run(program, {[&] { return impl.is_abandoned.load(); }});
    });
  } catch (const std::system_error& error) {
    fail("{}: no thread could be started for the run: {}", impl_->model.name, error.what());
  }
  impl_->family->has_started = true;
}

bool Session::is_running() const {
  return impl_->started.valid() && impl_->started.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void Session::wait() {
  if (impl_->started.valid()) {
    impl_->family->has_started = false;
    impl_->started.get();
  }
}

bool Session::advance(int kernels) {
  require(kernels > 0, "{}: a run advances by at least one kernel, not {}", impl_->model.name, kernels);
  return impl_->run(impl_->prepared(), {{}}, kernels);
}

ConstTensorView Session::output(std::size_t position) {
  impl_->expect_output(position);
  return impl_->result(position, subgraph().outputs[position]);
}

ConstTensorView Session::tensor(int index) {
  impl_->expect_tensor(index);
  const std::vector<int>& outputs = subgraph().outputs;
  if (const auto output = std::ranges::find(outputs, index); output != outputs.end()) {
    return impl_->result(output - outputs.begin(), index);
  }
  const auto kept = std::ranges::lower_bound(impl_->kept, index);
  require(kept != impl_->kept.end() && *kept == index, "{}: {} is not kept: add {} to the session's keep_tensors",
          impl_->model.name, tflite::describe_tensor(subgraph(), index), index);
  return impl_->result(outputs.size() + (kept - impl_->kept.begin()), index);
}

void Session::reset_state() {
  impl_->rewind();
  impl_->family->environment.resources.state.reset();
}

std::vector<KernelProfile> Session::profile() {
  std::vector<KernelProfile> profile;
  impl_->prepared().executor().take_profile(profile);  // What a timed run that failed has left.
  profile.clear();
  impl_->rewind();
  impl_->run(impl_->prepared(), {{}, /*timed=*/true});
  impl_->prepared().executor().take_profile(profile);
  return profile;
}

MemoryUse Session::memory_use() {
  MemoryUse use = {impl_->prepared().executor().bytes(), impl_->model.weights.bytes()};
  use.activation_bytes += impl_->family->environment.resources.scratch.bytes();
  for (const Input& input : impl_->inputs) {
    use.activation_bytes += input.capacity();
  }
  return use;
}

}  // namespace litho
