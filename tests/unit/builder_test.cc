/// The graph builder and operators by name, as C++ sees them.

#include "litho/builder.h"

#include <gmock/gmock.h>

#include "base/suggest.h"
#include "litho/error.h"
#include "litho/session.h"
#include "tflite/single_operator.h"

namespace litho {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

int add_floats(GraphBuilder& b, const Dims& shape, const std::vector<float>& values) {
  return b.add_tensor({.shape = shape, .data = std::as_bytes(std::span(values))});
}

std::vector<float> run(const Model& model, const std::vector<float>& input) {
  Session session(model);
  std::ranges::copy(input, session.input(0).as<float>().begin());
  session.run();
  const std::span<const float> output = session.output(0).as<float>();
  return {output.begin(), output.end()};
}

Model function(const std::string& name, float operand) {
  GraphBuilder b;
  const int x = b.add_tensor({});
  return b.build({b.add(name, {x, add_floats(b, {}, {operand})})});
}

TEST(GraphBuilder, BuildsAModelThatOutlivesItAndItsArguments) {
  const Model model = [] {
    GraphBuilder b;
    const int x = b.add_tensor({.name = "x", .shape = {1, 2}});
    const int weights = add_floats(b, {3, 2}, {1, 2, -3, -4, 5, 6});
    return b.build(
        {b.add("FULLY_CONNECTED", {x, weights, GraphBuilder::kOmitted}, {{"fused_activation_function", "RELU"}})});
  }();
  EXPECT_THAT(run(model, {1, 10}), ElementsAre(21, 0, 65));
  const Operator op = operator_at(model, 0, 0);
  EXPECT_EQ(op.options.at("fused_activation_function"), OptionValue("RELU"));
  EXPECT_THAT(op.outputs[0].shape, ElementsAre(1, 3));
  EXPECT_FALSE(op.inputs[2]);
  EXPECT_THAT([&] { operator_at(model, 0, 1); }, ThrowsMessage<Error>(HasSubstr("operator index 1 is out of range")));
}

TEST(GraphBuilder, SubgraphsOutliveTheirModels) {
  GraphBuilder b;
  const int condition = b.add_subgraph(function("LESS", 100));
  const int body = b.add_subgraph(function("MUL", 2));
  const int y = b.add("WHILE", {b.add_tensor({})}, {{"cond_subgraph_index", condition}, {"body_subgraph_index", body}});
  EXPECT_THAT(run(b.build({y}), {3}), ElementsAre(192));
}

TEST(GraphBuilder, AMistakeChangesNothing) {
  GraphBuilder b;
  const int x = b.add_tensor({.shape = {4}});
  const Model before = b.build({x});
  EXPECT_THAT([&] { b.add("NEG", {7}); }, ThrowsMessage<Error>(HasSubstr("tensor index 7 is out of range")));
  EXPECT_THAT([&] { b.build({-1}); }, ThrowsMessage<Error>(HasSubstr("tensor index -1 is out of range")));
  EXPECT_THAT([&] { add_floats(b, {3}, {1, 2}); }, ThrowsMessage<Error>(HasSubstr("its buffer has 8 bytes")));
  EXPECT_THAT([&] { b.add("NEG", {x}, {}, {.shape = Dims{5}}); }, ThrowsMessage<Error>(HasSubstr("not [5] as stated")));
  EXPECT_THAT([&] { b.add("NEG", {x}, {}, {.dtype = DType::Bool}); }, testing::Throws<UnsupportedError>());
  EXPECT_TRUE(std::ranges::equal(b.build({x}).bytes(), before.bytes()));
}

TEST(SingleOperatorModel, AConstantWithoutDataIsZerosAndNoInput) {
  const TensorInfo x = {.shape = {-1, 2}};
  const tflite::Model model = tflite::single_operator_model(
      {.name = "ADD", .inputs = {x, TensorInfo{.shape = {2}, .is_constant = true}}, .outputs = {x}});
  const SubgraphInfo& graph = model.subgraphs[0];
  EXPECT_THAT(graph.inputs, ElementsAre(0));
  EXPECT_THAT(graph.tensors[0].shape, ElementsAre(1, 2));
  EXPECT_THAT(graph.tensors[0].shape_signature, ElementsAre(-1, 2));
  EXPECT_TRUE(std::ranges::equal(graph.tensors[1].data, std::vector<std::byte>(8)));
}

TEST(DidYouMean, NamesOnlyWhatIsClose) {
  const std::vector<std::string> known = {"ADD", "CONV_3D", "CONV_2D", "SOFTMAX"};
  EXPECT_EQ(did_you_mean("conv2d", known), "; did you mean \"CONV_2D\"?");
  EXPECT_EQ(did_you_mean("SOTFMAX", known), "; did you mean \"SOFTMAX\"?");
  EXPECT_EQ(did_you_mean("LSTM", known), "");
  EXPECT_EQ(did_you_mean("", known), "");
}

}  // namespace
}  // namespace litho
