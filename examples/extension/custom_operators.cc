// Gives two custom operators their meaning: one as other operators, and one as code.

#include <litho/litho.h>

#include <algorithm>
#include <cstdio>

namespace {

litho::Model parse_cube(const litho::Operator& op) {
  litho::GraphBuilder builder;
  const int x = builder.add_tensor(op.inputs.at(0).value());
  return builder.build({builder.add("MUL", {x, builder.add("MUL", {x, x})})});
}

/// Repeats each element along the last axis.
litho::CustomOp parse_repeat(const litho::Operator& op) {
  if (op.inputs.at(0).value().dtype != litho::DType::Float32 || op.outputs.at(0).dtype != litho::DType::Float32) {
    throw litho::UnsupportedError("it repeats only float32");
  }
  const auto times = std::get<std::int64_t>(op.options.at("times"));
  const auto shapes = [times](const litho::Operator& sized) {
    litho::Dims shape = sized.inputs[0]->shape;
    shape.at(shape.size() - 1) *= times;
    return std::vector<litho::Dims>{shape};
  };
  const auto kernel = [times](std::span<const litho::ConstTensorView> in, std::span<const litho::TensorView> out) {
    auto next = out[0].as<float>().begin();
    for (const float value : in[0].as<float>()) {
      next = std::fill_n(next, times, value);
    }
  };
  return {.shapes = shapes, .kernel = kernel};
}

/// In place of a file that has the two.
litho::Model make_model() {
  const auto floats = [](std::int64_t count) {
    return litho::GraphBuilder::Result{.dtype = litho::DType::Float32, .shape = litho::Dims{count}};
  };
  litho::GraphBuilder builder;
  const int x = builder.add_tensor({.shape = {3}});
  const auto cubed = builder.add({.name = "Cube", .inputs = {x}, .outputs = {floats(3)}, .is_custom = true});
  return builder.build(builder.add(
      {.name = "Repeat", .inputs = cubed, .options = {{"times", 2}}, .outputs = {floats(6)}, .is_custom = true}));
}

}  // namespace

int main() try {
  litho::register_op_parser("Cube", parse_cube);
  litho::register_op_parser("Repeat", parse_repeat);

  litho::Session session(make_model());
  std::ranges::copy(std::vector<float>{1, 2, 3}, session.input(0).as<float>().begin());
  session.run();
  for (const float value : session.output(0).as<float>()) {
    std::printf("%g ", value);
  }
  std::puts("");
} catch (const litho::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
