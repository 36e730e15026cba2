#include "plan/executor.h"

#include <chrono>
#include <utility>

#include "plan/bound_op.h"
#include "plan/control_flow.h"

namespace litho::plan {
namespace {

void poll(const RunOptions& options) {
  if (options.cancelled && options.cancelled()) {
    throw CancelledError("the run was cancelled");
  }
}

/// The steps of a partition, or none if `Environment::failures` has been told why not.
std::vector<Step> build(const Backend& backend, std::span<const PlannedNode> nodes, Environment& environment) {
  try {
    return backend.build(nodes, environment.resources);
  } catch (const CancelledError&) {
    throw;
  } catch (const Error& error) {
    const std::size_t known = environment.failures.size();
    // Litho's own backends lose only the nodes at fault. One from outside answers for a partition as a whole.
    if (nodes.size() > 1 && BoundOp::of(*nodes[0].site.node) == nullptr) {
      for (const PlannedNode& node : nodes) {
        build(backend, {&node, 1}, environment);
      }
    }
    if (environment.failures.size() == known) {
      for (const PlannedNode& node : nodes) {
        environment.failures.push_back({&backend, node.site.node->origins[0], error.what()});
      }
    }
    return {};
  }
}

std::size_t count_bytes(const std::vector<const ir::Tensor*>& tensors) {
  std::size_t bytes = 0;
  for (const ir::Tensor* tensor : tensors) {
    bytes += tensor != nullptr && tensor->is_static() ? tensor->bytes() : 0;
  }
  return bytes;
}

std::int64_t count_macs(const Step& step, const Frame& frame) {
  std::int64_t macs = 0;
  for (const ir::Node* node : step.nodes) {
    const std::vector<const ir::Tensor*> inputs = frame.tensors_of(node->inputs);
    const std::vector<const ir::Tensor*> outputs = frame.tensors_of(node->outputs);
    macs += node->op.macs(ir::Operands(inputs), ir::Operands(outputs));
  }
  return macs;
}

}  // namespace

/// A step with its operands looked up. It has a kernel or control flow, or else it is an alias.
struct Executor::Task {
  Step step;
  const Backend* backend = nullptr;
  std::unique_ptr<ControlFlow> control_flow;
  std::vector<const ir::Tensor*> inputs;
  std::vector<const ir::Tensor*> outputs;
  bool is_static = true;
  bool is_empty = false;
  bool polls = true;  ///< Afterwards.
  double seconds = 0;
  std::int64_t macs = 0;

  const ir::Node& node() const { return *step.nodes[0]; }
};

std::vector<Executor::Task> Executor::schedule(const ir::Graph& graph, Environment& environment) {
  std::vector<Task> tasks;
  const std::size_t known_failures = environment.failures.size();
  for (const auto& [backend, nodes] : partition(graph, environment.backends, environment.failures)) {
    if (backend != nullptr) {
      for (Step& step : build(*backend, nodes, environment)) {
        tasks.push_back({std::move(step), backend});
      }
      continue;
    }
    for (const PlannedNode& planned : nodes) {
      const ir::Node& node = *planned.site.node;
      const bool is_control = node.op.role() == ir::Role::Control;
      tasks.push_back(
          {Step::of(node), nullptr, is_control ? std::make_unique<ControlFlow>(node, environment) : nullptr});
    }
  }
  if (environment.failures.size() != known_failures) {
    throw BuildFailed();
  }
  return tasks;
}

std::vector<const Step*> Executor::steps_of(const std::vector<Task>& tasks) {
  std::vector<const Step*> steps;
  steps.reserve(tasks.size());
  for (const Task& task : tasks) {
    steps.push_back(&task.step);
  }
  return steps;
}

Executor::Executor(const ir::Graph& graph, Environment& environment)
    : graph_(graph),
      environment_(environment),
      tasks_(schedule(graph, environment)),
      frame_(graph, steps_of(tasks_)),
      outputs_(frame_.tensors_of(graph.outputs)) {
  for (Task& task : tasks_) {
    task.inputs = frame_.tensors_of(task.step.inputs);
    task.outputs = frame_.tensors_of(task.step.outputs);
    task.is_static = graph.is_static(task.node());
    task.is_empty = ir::Operands(task.outputs).are_all_empty();
    if (task.node().op.role() == ir::Role::Alias) {
      // With sizes that come at run time, even static shapes have yet to be checked.
      const auto known = [&](ir::ValueId id) { return graph[id].has_data(); };
      task.is_static &= std::ranges::all_of(std::span(task.step.inputs).subspan(1), known);
    }
  }
  // The memory plan has already pointed most aliases at their operands.
  std::erase_if(tasks_, [&](const Task& task) {
    return task.node().op.role() == ir::Role::Alias && task.is_static && !frame_.is_borrowed(task.step.outputs[0]) &&
           task.outputs[0]->has_data() && task.outputs[0]->data == task.inputs[0]->data;
  });
  // Asking whether to stop can take as long as a tiny kernel, so those share one asking.
  constexpr std::size_t kBytesPerPoll = 32768;
  std::size_t bytes = 0;
  for (Task& task : tasks_) {
    if (task.is_static && !task.node().op.is<ir::Foreign>()) {
      bytes += count_bytes(task.inputs) + count_bytes(task.outputs);
      task.polls = bytes >= kBytesPerPoll;
    }
    bytes = task.polls ? 0 : bytes;
  }
}

Executor::~Executor() = default;

void Executor::run(ir::Operands inputs, const RunOptions& options) {
  using Clock = std::chrono::steady_clock;
  poll(options);
  for (int position = 0; position < inputs.size(); ++position) {
    frame_.point(graph_.inputs[position], inputs[position], inputs[position].data);
  }
  for (Task& task : tasks_) {
    try {
      if (options.timed && task.step.kernel) {
        const Clock::time_point start = Clock::now();
        execute(task, options);
        task.seconds += std::chrono::duration<double>(Clock::now() - start).count();
        task.macs += count_macs(task.step, frame_);
      } else {
        execute(task, options);
      }
      if (task.polls) {
        poll(options);
      }
    } catch (const Error&) {
      frame_.forget_dynamic();
      rethrow_within(environment_.describe(task.node().origins[0]));
    } catch (...) {
      frame_.forget_dynamic();
      throw;
    }
  }
}

void Executor::execute(Task& task, const RunOptions& options) {
  const ir::Operands in(task.inputs);
  const ir::Operands out(task.outputs);
  const std::vector<ir::ValueId>& results = task.step.outputs;
  if (task.control_flow) {
    const ir::Operands given = task.control_flow->run(in, options);
    for (int position = 0; position < out.size(); ++position) {
      frame_.assign(results[position], given[position]);
    }
  } else if (!task.step.kernel) {
    if (task.is_static) {
      frame_.point(results[0], in[0].data);
    } else {
      frame_.point(results[0], task.node().op.infer(in)[0], in[0].data);
    }
  } else {
    if (!task.is_static) {
      const ir::Types types = task.node().op.infer(in);
      for (int position = 0; position < out.size(); ++position) {
        frame_.resize(results[position], types[position]);
      }
      task.is_empty = out.are_all_empty();
    }
    if (!task.is_empty) {
      task.step.kernel->run(in, out, environment_.resources);
    }
  }
}

void Executor::take_profile(std::vector<KernelProfile>& profile) {
  for (Task& task : tasks_) {
    if (task.control_flow) {
      task.control_flow->take_profile(profile);
    } else if (task.step.kernel) {
      KernelProfile& entry = profile.emplace_back();
      entry.subgraph = task.node().origins[0].subgraph;
      for (const ir::Node* node : task.step.nodes) {
        for (const ir::Origin origin : node->origins) {
          if (origin.subgraph == entry.subgraph) {
            entry.operators.push_back(origin.index);
          }
        }
      }
      entry.backend = task.backend->name();
      entry.kernel = task.step.kernel_name;
      entry.macs = std::exchange(task.macs, 0);
      entry.seconds = std::exchange(task.seconds, 0);
    }
  }
}

std::size_t Executor::bytes() const {
  std::size_t total = frame_.bytes();
  for (const Task& task : tasks_) {
    total += task.control_flow ? task.control_flow->bytes() : 0;
  }
  return total;
}

}  // namespace litho::plan
