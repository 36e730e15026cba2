#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "litho/export.h"
#include "litho/model.h"
#include "litho/tensor.h"

namespace litho {

/// Whose reference kernels quantised results equal, bit for bit.
enum class Rounding : std::uint8_t { LiteRT, Micro };

struct SessionOptions {
  /// In order of preference: an operator goes to the first that accepts it.
  std::vector<std::string> backends = {"cpu", "reference"};
  /// Counting the caller's. 0 is one for each core.
  int threads = 1;
  Rounding rounding = Rounding::LiteRT;
  /// The entry point. Empty is the main subgraph.
  std::string signature;
  /// Tensors of the entry point's subgraph, by index, for `Session::tensor`. No quantised result changes.
  std::vector<int> keep_tensors;
  /// For the GPU backends: part of one of the names in `BackendInfo::devices`, or its position there. Empty is the
  /// first.
  std::string device;
  /// Lets a backend that has the capability keep floats in half precision. Sums stay in float32.
  bool fp16 = false;
  /// A folder in which a GPU driver's compiled pipelines are kept for later processes. Empty keeps none.
  std::filesystem::path cache_directory;
  /// Told, in one line, of trouble that the session works around. Unset, the line goes to standard error.
  std::function<void(std::string_view)> on_warning;
};

/// What one kernel did in one run.
struct KernelProfile {
  int subgraph = 0;
  std::vector<int> operators;  ///< Indices of the file's operators that it stands for, its main one first.
  std::string backend;
  std::string kernel;
  std::int64_t macs = 0;  ///< Inside a loop, summed over the iterations, as `seconds` is.
  double seconds = 0;
};

struct MemoryUse {
  std::size_t activation_bytes = 0;     ///< Inputs, outputs, inner tensors and scratch. The session's own.
  std::size_t packed_weight_bytes = 0;  ///< Shared by all sessions of the model.
};

/// One entry point of a model, with the memory and the state to run it. One thread uses it at a time.
///
/// Inputs and outputs are addressed by their position in `subgraph().inputs` and `subgraph().outputs`.
/// Every member throws `Error` on bad input, and leaves the session usable.
class LITHO_API Session {
 public:
  /// Checks the options. Nothing is built before `prepare`.
  explicit Session(const Model& model, const SessionOptions& options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// A session for another signature that shares this one's options, threads and state.
  /// The two count as one session: one thread uses them at a time.
  Session sibling(std::string_view signature);

  const SubgraphInfo& subgraph() const;

  /// The file's shape for an input, or the last that `resize_input` gave it.
  Dims input_shape(std::size_t position) const;

  /// Costs nothing if the input has that shape already. Otherwise it zeroes that input and ends the life
  /// of views of it and of the outputs.
  void resize_input(std::size_t position, const Dims& shape);

  /// Builds the model for the current input shapes, unless that is done. `output`, `run`, `profile` and
  /// `memory_use` call it. Throws `UnsupportedError` with every operator that no backend accepts.
  void prepare();

  /// Where to write an input. It starts as zeros, and runs leave it as it is.
  TensorView input(std::size_t position);

  /// Copies strings into an input of that type, one for each element.
  void set_strings(std::size_t position, std::span<const std::string> strings);

  /// Has runs read an input from the caller's memory, or write an output there. The memory must have the tensor's size
  /// and the alignment of its elements, and overlap no other. An empty span undoes it, and so does a resize: of that
  /// input, or for an output, of any. Litho never writes to a bound input, though `input` gives a view of it.
  void bind_input(std::size_t position, std::span<const std::byte> memory);
  void bind_output(std::size_t position, std::span<std::byte> memory);

  /// Runs the model. `cancelled` is polled between kernels and in loops, on the calling thread: when it
  /// returns true, the run ends with `CancelledError`.
  void run(const std::function<bool()>& cancelled = {});

  /// Starts a run on another thread. Until `wait`, leave the inputs alone, and call no member but `is_running`.
  void start();
  /// Whether `wait` would block.
  bool is_running() const;
  /// Waits for the run that `start` began, if there is one, and throws what it threw.
  void wait();

  /// Takes a run that many kernels further, and returns whether it has ended. The call after that begins another.
  /// Leave the inputs alone meanwhile. `run` and `start` finish such a run, and a resize or `reset_state` drops it.
  bool advance(int kernels);

  /// A result of the last run, valid until the model is next run or resized.
  /// Before any run, an output whose shape depends on data has -1 in its shape and no bytes.
  ConstTensorView output(std::size_t position);

  /// As `output`, by tensor index, for an output or one of `keep_tensors`.
  ConstTensorView tensor(int index);

  /// Returns variables and recurrent state to what they were before the first run.
  void reset_state();

  /// Runs the model, timing each kernel.
  std::vector<KernelProfile> profile();

  MemoryUse memory_use();

 private:
  struct Impl;
  explicit Session(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace litho
