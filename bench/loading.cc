// The processor time that each stage of loading takes, for graphs of several shapes with N and 10 N operators.
//
//     litho_bench_loading [N [SHAPE...]]

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <functional>
#include <string>
#include <vector>

#include "litho/litho.h"

namespace {

using litho::Dims;
using litho::GraphBuilder;
using litho::Model;

int add_input(GraphBuilder& b) { return b.add_tensor({.shape = {1, 4, 4, 4}}); }

/// No two are equal, so that none is merged with another.
int add_constant(GraphBuilder& b, const Dims& shape, int count) {
  static float last = 1;
  const std::vector<float> values(count, ++last);
  return b.add_tensor({.shape = shape, .data = std::as_bytes(std::span(values))});
}

int add_axes(GraphBuilder& b, const std::vector<std::int32_t>& axes) {
  return b.add_tensor(
      {.dtype = litho::DType::Int32, .shape = {std::ssize(axes)}, .data = std::as_bytes(std::span(axes))});
}

int add_convolution(GraphBuilder& b, int x) {
  return b.add("CONV_2D", {x, add_constant(b, {4, 1, 1, 4}, 16), add_constant(b, {4}, 4)},
               {{"stride_h", 1}, {"stride_w", 1}});
}

/// Repeats a block of `size` operators.
Model chain(int count, int size, const std::function<int(GraphBuilder&, int)>& block) {
  GraphBuilder b;
  int x = add_input(b);
  for (int done = 0; done < count; done += size) {
    x = block(b, x);
  }
  return b.build({x});
}

Model elementwise(int count) {
  return chain(count, 2,
               [](GraphBuilder& b, int x) { return b.add("TANH", {b.add("ADD", {x, add_constant(b, {}, 1)})}); });
}

Model residual(int count) {
  return chain(count, 3,
               [](GraphBuilder& b, int x) { return b.add("ADD", {x, add_convolution(b, add_convolution(b, x))}); });
}

Model views(int count) {
  return chain(count, 3, [](GraphBuilder& b, int x) {
    const int order = add_axes(b, {0, 3, 1, 2});
    return b.add("RESHAPE", {b.add("ABS", {b.add("TRANSPOSE", {x, order})})}, {{"new_shape", Dims{1, 4, 4, 4}}});
  });
}

Model composites(int count) {
  const Model body = residual(3);
  int index = 0;
  return chain(count, 4, [&](GraphBuilder& b, int x) {
    index = index != 0 ? index : b.add_subgraph(body);
    return b.add("STABLEHLO_COMPOSITE", {x}, {{"decomposition_subgraph_index", index}});
  });
}

Model loops(int count) {
  const Model body = elementwise(2);
  GraphBuilder test;
  const Model condition =
      test.build({test.add("CAST",
                           {test.add("REDUCE_MAX", {test.add("RESHAPE", {add_input(test)}, {{"new_shape", Dims{-1}}}),
                                                    add_axes(test, {0})})},
                           {}, {.dtype = litho::DType::Bool})});
  litho::OperatorOptions options;
  return chain(count, 6, [&](GraphBuilder& b, int x) {
    if (options.empty()) {
      options = {{"cond_subgraph_index", b.add_subgraph(condition)}, {"body_subgraph_index", b.add_subgraph(body)}};
    }
    return b.add("WHILE", {x}, options);
  });
}

/// All read one tensor, and all their results are alive at once.
std::vector<int> add_fan(GraphBuilder& b, int count) {
  const int x = add_input(b);
  std::vector<int> results(count);
  std::ranges::generate(results, [&] { return b.add("MUL", {x, add_constant(b, {}, 1)}); });
  return results;
}

Model joined(int count) {
  GraphBuilder b;
  return b.build({b.add("CONCATENATION", add_fan(b, count))});
}

Model outputs(int count) {
  GraphBuilder b;
  return b.build(add_fan(b, count));
}

/// As in a U-Net, the first results are the last to be read.
Model skips(int count) {
  GraphBuilder b;
  std::vector<int> earlier = {add_input(b)};
  while (std::ssize(earlier) < count / 2) {
    earlier.push_back(b.add("SOFTMAX", {earlier.back()}));
  }
  int x = earlier.back();
  for (; !earlier.empty(); earlier.pop_back()) {
    x = b.add("SUB", {x, earlier.back()});
  }
  return b.build({x});
}

struct Shape {
  std::string_view name;
  Model (*make)(int operators);
};
constexpr Shape kShapes[] = {
    {"elementwise", elementwise}, {"residual", residual}, {"views", views}, {"composites", composites},
    {"joined", joined},           {"outputs", outputs},   {"skips", skips}, {"loops", loops}};

struct Stage {
  std::string_view name;
  void (*work)(const Model& model);
};
constexpr Stage kStages[] = {
    {"open", [](const Model& model) { Model::from_bytes(model.bytes()); }},
    {"prepare", [](const Model& model) { litho::Session(model).prepare(); }},
    {"check",
     [](const Model& model) {
       litho::Target::find("cpu").check(model);
       litho::Target::find("ethos-u55").check(model);
     }},
    {"compile", [](const Model& model) { compile(model); }},
};

double milliseconds(const Stage& stage, const Model& model) {
  malloc_trim(0);  // Or the small model alone would find all its pages in the heap already.
  const std::clock_t start = std::clock();
  stage.work(model);
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace

int main(int argc, char** argv) {
  const int count = argc > 1 ? std::stoi(argv[1]) : 10'000;
  const std::vector<std::string_view> chosen(argv + std::min(argc, 2), argv + argc);
  for (const Shape& shape : kShapes) {
    if (!chosen.empty() && std::ranges::count(chosen, shape.name) == 0) {
      continue;
    }
    const Model small = shape.make(count);
    const Model large = shape.make(10 * count);
    for (const Stage& stage : kStages) {
      const double few = milliseconds(stage, small);
      const double many = milliseconds(stage, large);
      fmt::print("{:12} {:8} {:7.0f} ms {:7.0f} ms {:5.1f}x\n", shape.name, stage.name, few, many, many / few);
      std::fflush(stdout);
    }
  }
}
