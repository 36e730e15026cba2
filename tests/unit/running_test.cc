/// Runs that are started, advanced or bound to the caller's memory, on every backend of this build.

#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "backends/registry.h"
#include "litho/litho.h"

namespace litho {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Four = std::array<float, 4>;

std::span<std::byte> memory_of(Four& floats) { return std::as_writable_bytes(std::span(floats)); }

std::vector<float> floats_in(Session& session, std::size_t output = 0) {
  const std::span<const float> floats = session.output(output).as<float>();
  return {floats.begin(), floats.end()};
}

template <typename T>
int add_constant(GraphBuilder& b, DType dtype, const Dims& shape, const std::vector<T>& values) {
  return b.add_tensor({.dtype = dtype, .shape = shape, .data = std::as_bytes(std::span(values))});
}

/// Five running sums of four floats, one after another, so that 1, 0, 0, 0 gives 1, 5, 15, 35.
/// Its outputs are that, that as 2x2 if asked, and the input.
Model running_sums(bool also_reshaped = false) {
  GraphBuilder b;
  const int input = b.add_tensor({.name = "x", .shape = {1, 4}});
  int x = input;
  for (int layer = 0; layer < 5; ++layer) {
    const int lower = add_constant<float>(b, DType::Float32, {4, 4}, {1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 1, 1});
    x = b.add("FULLY_CONNECTED", {x, lower, GraphBuilder::kOmitted}, {}, {.name = "sums"});
  }
  return b.build({x, also_reshaped ? b.add("RESHAPE", {x, add_constant<int>(b, DType::Int32, {2}, {2, 2})}) : input});
}

/// Doubles a number until it is no less than 100, which for zero is never.
Model doubling_loop() {
  const auto function = [](const std::string& name, float operand) {
    GraphBuilder b;
    const int x = b.add_tensor({});
    return b.build({b.add(name, {x, add_constant<float>(b, DType::Float32, {}, {operand})})});
  };
  GraphBuilder b;
  const OperatorOptions options = {{"cond_subgraph_index", b.add_subgraph(function("LESS", 100))},
                                   {"body_subgraph_index", b.add_subgraph(function("MUL", 2))}};
  return b.build({b.add("WHILE", {b.add_tensor({})}, options)});
}

class Running : public testing::TestWithParam<std::string> {
 protected:
  static Session open(const Model& model) { return Session(model, {.backends = {GetParam()}}); }
};

TEST_P(Running, StartsAndWaits) {
  Session session = open(running_sums());
  session.wait();
  for (const float first : {1.0F, 2.0F}) {
    session.input(0).as<float>()[0] = first;
    session.start();
    EXPECT_THAT([&] { session.output(0); }, ThrowsMessage<Error>(HasSubstr("a run has been started")));
    EXPECT_THROW(session.resize_input(0, {2, 4}), Error);
    EXPECT_THROW(session.sibling("").run(), Error);
    while (session.is_running()) {
      std::this_thread::yield();
    }
    session.wait();
    EXPECT_THAT(floats_in(session), ElementsAre(first, 5 * first, 15 * first, 35 * first));
  }
}

TEST_P(Running, WaitingThrowsWhatTheRunThrew) {
  GraphBuilder b;
  const int x = b.add_tensor({.dtype = DType::Int32, .shape = {1}});
  const int table = add_constant<float>(b, DType::Float32, {2}, {7, 8});
  Session session(b.build({b.add("GATHER", {table, x})}), {.backends = {GetParam(), "reference"}});
  session.input(0).as<int>()[0] = 2;
  session.start();
  EXPECT_THAT([&] { session.wait(); }, ThrowsMessage<Error>(HasSubstr("GATHER")));
  session.input(0).as<int>()[0] = 1;
  session.run();
  EXPECT_THAT(floats_in(session), ElementsAre(8));
}

TEST_P(Running, ASessionThatEndsStopsItsRun) {
  Session session = open(doubling_loop());
  Session sibling = session.sibling("");
  session.start();
  EXPECT_TRUE(session.is_running());
  session = std::move(sibling);
  session.input(0).as<float>()[0] = 3;
  session.run();
  EXPECT_THAT(floats_in(session), ElementsAre(192));
}

TEST_P(Running, AdvancesAFewKernelsAtATime) {
  Session session = open(running_sums(true));
  for (const auto& [kernels, calls] : {std::pair(1, 5), {2, 3}, {5, 1}, {9, 1}}) {
    session.input(0).as<float>()[0] = static_cast<float>(kernels);
    int made = 1;
    for (; !session.advance(kernels); ++made) {
      ASSERT_LT(made, calls);
    }
    EXPECT_EQ(made, calls);
    EXPECT_THAT(floats_in(session, 1), ElementsAre(kernels, 5 * kernels, 15 * kernels, 35 * kernels));
  }
  EXPECT_THROW(session.advance(0), Error);
}

TEST_P(Running, FinishesOrDropsAnAdvancedRun) {
  Session session = open(running_sums());
  session.input(0).as<float>()[0] = 1;
  ASSERT_FALSE(session.advance(2));
  session.run();
  EXPECT_THAT(floats_in(session), ElementsAre(1, 5, 15, 35));

  ASSERT_FALSE(session.advance(2));
  session.resize_input(0, {2, 4});
  session.resize_input(0, {1, 4});
  session.input(0).as<float>()[1] = 1;
  ASSERT_FALSE(session.advance(4));
  ASSERT_TRUE(session.advance(1));
  EXPECT_THAT(floats_in(session), ElementsAre(0, 1, 5, 15));
}

TEST_P(Running, WorksInTheCallersMemory) {
  for (const bool also_reshaped : {false, true}) {
    Session session = open(running_sums(also_reshaped));
    Four input = {};
    Four sums = {};
    Four second = {};
    session.bind_input(0, memory_of(input));
    session.bind_output(0, memory_of(sums));
    session.bind_output(1, memory_of(second));
    input[0] = 1;
    session.run();
    EXPECT_THAT(sums, ElementsAre(1, 5, 15, 35));
    EXPECT_EQ(second, also_reshaped ? sums : input);
    EXPECT_EQ(session.input(0).as<float>().data(), input.data());
    EXPECT_EQ(session.output(0).as<float>().data(), sums.data());

    session.bind_input(0, {});
    session.bind_output(0, {});
    session.input(0).as<float>()[1] = 1;
    session.run();
    EXPECT_THAT(floats_in(session), ElementsAre(0, 1, 5, 15));
    EXPECT_THAT(sums, ElementsAre(1, 5, 15, 35));
    EXPECT_THAT(input, ElementsAre(1, 0, 0, 0));
  }
}

TEST_P(Running, ReadsAnInputFromReadOnlyMemory) {
  static constexpr Four kInput = {1, 0, 0, 0};
  Session session = open(running_sums());
  session.bind_input(0, std::as_bytes(std::span(kInput)));
  session.run();
  EXPECT_THAT(floats_in(session), ElementsAre(1, 5, 15, 35));
}

TEST_P(Running, AResizeLetsGoOfTheCallersMemory) {
  Session session = open(running_sums());
  Four sums = {};
  session.bind_output(0, memory_of(sums));
  session.resize_input(0, {2, 4});
  session.prepare();
  session.resize_input(0, {1, 4});
  session.input(0).as<float>()[0] = 1;
  session.run();
  EXPECT_THAT(floats_in(session), ElementsAre(1, 5, 15, 35));
  EXPECT_THAT(sums, ElementsAre(0, 0, 0, 0));
}

TEST(Binding, NamesWhatIsWrongWithTheMemory) {
  Session session(running_sums());
  std::array<float, 5> five = {};
  const std::span<std::byte> memory = std::as_writable_bytes(std::span(five));
  EXPECT_THAT([&] { session.bind_input(0, memory); },
              ThrowsMessage<Error>(HasSubstr("input \"x\": it has 16 bytes, and the memory to bind has 20")));
  EXPECT_THAT([&] { session.bind_output(0, memory.subspan(1, 16)); },
              ThrowsMessage<Error>(HasSubstr("output \"sums\": the memory to bind must be aligned to 4 bytes")));
  EXPECT_THROW(session.bind_output(2, memory), Error);
}

TEST(Binding, RefusesToRunInMemoryThatOverlaps) {
  Session session(running_sums(true));
  Four first = {1};
  Four second = {};
  const auto run = [&] { session.run(); };
  session.bind_input(0, memory_of(first));
  session.bind_output(0, memory_of(first));
  EXPECT_THAT(run, ThrowsMessage<Error>(HasSubstr("output 0 overlaps input 0")));
  EXPECT_THROW(session.advance(1), Error);
  session.bind_output(0, memory_of(second));
  session.bind_output(1, memory_of(second));
  EXPECT_THAT(run, ThrowsMessage<Error>(HasSubstr("output 0 overlaps output 1")));
  session.bind_output(1, {});
  session.run();

  session.bind_input(0, memory_of(second));
  session.bind_output(0, memory_of(first));
  session.run();
  EXPECT_THAT(first, ElementsAre(1, 10, 55, 220));
}

TEST(Binding, AReshapeThatFailsWritesNothingPastTheMemory) {
  GraphBuilder b;
  const int x = b.add_tensor({.shape = {4}});
  const int no_sizes = b.add_tensor({.dtype = DType::Int32, .shape = {0}});
  Session session(b.build({b.add("RESHAPE", {b.add("NEG", {x}), no_sizes})}));
  Four scalar_and_more = {7, 7, 7, 7};
  session.bind_output(0, memory_of(scalar_and_more).first(sizeof(float)));
  EXPECT_THROW(session.run(), Error);
  EXPECT_THAT(scalar_and_more, ElementsAre(testing::_, 7, 7, 7));
}

TEST(Advancing, NewStringsDropTheRun) {
  GraphBuilder b;
  const int words = b.add_tensor({.dtype = DType::String, .shape = {2}});
  const int swapped = b.add("GATHER", {words, add_constant<int>(b, DType::Int32, {2}, {1, 0})});
  Session session(b.build({b.add("GATHER", {swapped, b.add_tensor({.dtype = DType::Int32, .shape = {1}})})}));
  session.set_strings(0, std::vector<std::string>{"a", "b"});
  ASSERT_FALSE(session.advance(1));
  session.set_strings(0, std::vector<std::string>{"c", "d"});
  ASSERT_FALSE(session.advance(1));
  ASSERT_TRUE(session.advance(1));
  EXPECT_THAT(session.output(0).as<std::string_view>(), ElementsAre("d"));
}

TEST(Binding, TheLastKernelWritesTheCallersMemoryItself) {
  GraphBuilder b;
  const int x = b.add_tensor({.shape = {1, 4}});
  const int first = b.add("NEG", {x});
  Session session(b.build({first, b.add("CUMSUM", {first, add_constant<int>(b, DType::Int32, {}, {1})})}));
  Four negated = {};
  session.bind_output(0, memory_of(negated));
  session.input(0).as<float>()[0] = 3;
  ASSERT_FALSE(session.advance(1));
  EXPECT_EQ(negated[0], -3);
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const auto& backend : registered_backends()) {
    names.emplace_back(backend->name());
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Backends, Running, testing::ValuesIn(backend_names()),
                         [](const auto& of) { return of.param; });

}  // namespace
}  // namespace litho
