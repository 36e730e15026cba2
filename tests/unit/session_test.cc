/// The promises of the C++ API that Python cannot see.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "litho/litho.h"

namespace {
std::atomic<long> allocations = 0;
}

// Out of line, or the compiler takes the malloc and the free for a mismatch.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size) { return operator new(size, std::nothrow); }
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

namespace litho {
namespace {

const Model& digits() {
  static const Model kModel = Model::load(DIGITS_MODEL);
  return kModel;
}

std::vector<std::byte> answer(Session& session) {
  const std::span<std::int8_t> pixels = session.input(0).as<std::int8_t>();
  std::iota(pixels.begin(), pixels.end(), std::int8_t{-20});
  session.run();
  const ConstTensorView output = session.output(0);
  return {output.bytes.begin(), output.bytes.end()};
}

TEST(Session, RunningAllocatesNothing) {
  for (const std::string backend : {"cpu", "reference"}) {
    Session session(digits(), {.backends = {backend, "reference"}, .threads = 2});
    session.run();
    const long before = allocations;
    ASSERT_GT(before, 0);
    session.run();
    EXPECT_EQ(allocations, before) << backend;
  }
}

TEST(Session, GivesElementsOnlyAsTheirOwnType) {
  Session session(digits());
  const TensorView input = session.input(0);
  EXPECT_EQ(input.as<std::int8_t>().size(), input.bytes.size());
  EXPECT_EQ(input.as<char>().size(), input.bytes.size());
  EXPECT_THROW(input.as<std::uint8_t>(), Error);
  EXPECT_THROW(input.as<std::int16_t>(), Error);
  EXPECT_THROW(input.as<float>(), Error);
  EXPECT_THROW(TensorView{DType::Float32}.as<std::int32_t>(), Error);
  EXPECT_THROW(TensorView{DType::UInt8}.as<bool>(), Error);
  EXPECT_THROW(TensorView{DType::Complex64}.as<double>(), Error);
  EXPECT_NO_THROW(TensorView{DType::Float16}.as<std::uint16_t>());
}

TEST(Session, SessionsSharePackedWeights) {
  Session first(digits());
  const std::size_t alone = first.memory_use().packed_weight_bytes;
  ASSERT_GT(alone, 0);
  EXPECT_EQ(Session(digits()).memory_use().packed_weight_bytes, alone);
}

TEST(Session, SessionsOfOneModelRunOnThreadsAtOnce) {
  Session reference(digits(), {.backends = {"reference"}});
  const std::vector<std::byte> expected = answer(reference);
  std::vector<std::jthread> threads;
  for (int count = 1; count <= 4; ++count) {
    threads.emplace_back([&expected, count] {
      Session session(digits(), {.threads = count});
      for (int run = 0; run < 20; ++run) {
        EXPECT_EQ(answer(session), expected);
      }
    });
  }
}

TEST(Session, ResizingToTheSameShapeKeepsEverything) {
  Session session(digits());
  const std::vector<std::byte> before = answer(session);
  const std::byte* input = session.input(0).bytes.data();
  session.resize_input(0, session.input_shape(0));
  EXPECT_EQ(session.input(0).bytes.data(), input);
  EXPECT_TRUE(std::ranges::equal(session.output(0).bytes, before));
}

TEST(Session, StaysUsableAfterErrors) {
  Session session(digits());
  const std::vector<std::byte> before = answer(session);
  const Dims shape = session.input_shape(0);
  EXPECT_THROW(session.run([] { return true; }), CancelledError);
  EXPECT_THROW(session.input(1), Error);
  EXPECT_THROW(session.output(1), Error);
  EXPECT_THROW(session.resize_input(0, {1, -2}), Error);
  session.resize_input(0, {7});
  EXPECT_THROW(session.prepare(), Error);
  session.resize_input(0, shape);
  EXPECT_EQ(answer(session), before);
}

TEST(Session, TheProfileAccountsForEveryMultiplication) {
  std::int64_t stated = 0;
  for (const OperatorInfo& op : digits().subgraphs()[0].operators) {
    stated += op.macs;
  }
  std::int64_t measured = 0;
  for (const KernelProfile& kernel : Session(digits()).profile()) {
    measured += kernel.macs;
    EXPECT_TRUE(kernel.macs == 0 || kernel.backend == "cpu") << kernel.kernel;
  }
  EXPECT_GT(stated, 0);
  EXPECT_EQ(measured, stated);
}

TEST(Session, ReadsOnlyTheTensorsThatItKeeps) {
  const SubgraphInfo& subgraph = digits().subgraphs()[0];
  const int inner = subgraph.operators[0].outputs[0];
  Session keeping(digits(), {.keep_tensors = {inner}});
  Session plain(digits());
  EXPECT_EQ(answer(keeping), answer(plain));
  EXPECT_EQ(keeping.tensor(inner).shape, subgraph.tensors[inner].shape);
  EXPECT_EQ(keeping.sibling("").tensor(inner).shape, subgraph.tensors[inner].shape);
  EXPECT_EQ(plain.tensor(subgraph.outputs[0]).bytes.data(), plain.output(0).bytes.data());
  try {
    plain.tensor(inner);
    FAIL();
  } catch (const Error& error) {
    EXPECT_NE(std::string_view(error.what()).find("keep_tensors"), std::string_view::npos);
  }
  EXPECT_THROW(plain.tensor(-1), Error);
  EXPECT_THROW(Session(digits(), {.keep_tensors = {static_cast<int>(subgraph.tensors.size())}}), Error);
}

}  // namespace
}  // namespace litho
