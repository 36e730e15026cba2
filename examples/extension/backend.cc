// A backend that adds and multiplies floats, and leaves the rest to Litho.

#include <litho/litho.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <numeric>

namespace {

std::string refusal(const litho::Operator& op) {
  if (op.is_custom || (op.name != "ADD" && op.name != "MUL")) {
    return "it has only ADD and MUL";
  }
  if (op.outputs[0].dtype != litho::DType::Float32 || op.inputs[0]->shape != op.inputs[1]->shape) {
    return "it takes only float32 operands of one shape";
  }
  return std::get<std::string>(op.options.at("fused_activation_function")) == "NONE" ? "" : "it has no activations";
}

litho::Kernel build(const litho::Partition& partition) {
  // The device's memory, with the constants in it.
  std::vector<std::vector<float>> memory;
  for (const litho::TensorInfo& tensor : partition.tensors) {
    memory.emplace_back(std::reduce(tensor.shape.begin(), tensor.shape.end(), std::int64_t{1}, std::multiplies()));
    std::ranges::copy(tensor.data, std::as_writable_bytes(std::span(memory.back())).begin());
  }
  return
      [partition, memory](std::span<const litho::ConstTensorView> in, std::span<const litho::TensorView> out) mutable {
        for (std::size_t i = 0; i < in.size(); ++i) {
          std::ranges::copy(in[i].as<float>(), memory[partition.inputs[i]].begin());
        }
        for (const litho::Partition::Node& node : partition.nodes) {
          const bool adds = node.op.name == "ADD";
          std::ranges::transform(memory[node.inputs[0]], memory[node.inputs[1]], memory[node.outputs[0]].begin(),
                                 [adds](float a, float b) { return adds ? a + b : a * b; });
        }
        for (std::size_t i = 0; i < out.size(); ++i) {
          std::ranges::copy(memory[partition.outputs[i]], out[i].as<float>().begin());
        }
      };
}

/// |x * x + x|, in place of a file.
litho::Model make_model() {
  litho::GraphBuilder builder;
  const int x = builder.add_tensor({.shape = {3}});
  return builder.build({builder.add("ABS", {builder.add("ADD", {builder.add("MUL", {x, x}), x})})});
}

}  // namespace

int main() try {
  litho::register_backend(
      {.info = {.name = "toy", .description = "Adds and multiplies"}, .refusal = refusal, .build = build});

  litho::Session session(make_model(), {.backends = {"toy", "cpu", "reference"}});
  std::ranges::copy(std::vector<float>{1, 2, 3}, session.input(0).as<float>().begin());
  for (const litho::KernelProfile& kernel : session.profile()) {
    std::printf("%s ran %zu operators\n", kernel.backend.c_str(), kernel.operators.size());
  }
  for (const float value : session.output(0).as<float>()) {
    std::printf("%g ", value);
  }
  std::puts("");
} catch (const litho::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
