/// Support queries and checks, as C++ sees them.

#include "litho/target.h"

#include <gmock/gmock.h>

#include <future>

#include "litho/builder.h"
#include "litho/error.h"

namespace litho {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Operator tanh_of(DType dtype) {
  const TensorInfo tensor = {.dtype = dtype, .shape = {1, 4}};
  return {.name = "TANH", .inputs = {tensor}, .outputs = {tensor}};
}

/// TANH, an operator that no target has, and TANH again, each on four floats.
Model interrupted_chain() {
  GraphBuilder b;
  const int first = b.add("TANH", {b.add_tensor({.shape = {1, 4}})});
  const std::vector<int> middle = b.add({.name = "Mystery",
                                         .inputs = {first},
                                         .outputs = {{.dtype = DType::Float32, .shape = Dims{1, 4}}},
                                         .is_custom = true});
  return b.build({b.add("TANH", middle)});
}

TEST(Target, AnswersForAnOperatorWithoutAModel) {
  const Target target = Target::find("neuropilot-cpu");
  const Support accepted = target.supports(tanh_of(DType::Float32));
  EXPECT_EQ(accepted.verdict, Verdict::Yes);
  EXPECT_THAT(accepted.findings, IsEmpty());
  EXPECT_EQ(accepted.becomes.at("NNAPI"), "TANH");

  const Support refused = target.supports(tanh_of(DType::Float64));
  EXPECT_EQ(refused.verdict, Verdict::No);
  ASSERT_FALSE(refused.findings.empty());
  EXPECT_THAT(refused.findings[0].found, HasSubstr("float64"));
  EXPECT_THAT(refused.findings[0].limit, HasSubstr("float32"));
}

TEST(Target, AsksABackend) {
  const Target target = Target::find("reference");
  EXPECT_EQ(target.supports(tanh_of(DType::Float32)).verdict, Verdict::Yes);
  EXPECT_EQ(target.supports(tanh_of(DType::Bool)).verdict, Verdict::No);
}

TEST(Target, ChecksAModelThatLithoCannotRun) {
  const Model model = interrupted_chain();
  for (const char* name : {"reference", "tflite-micro"}) {
    const Report report = Target::find(name).check(model);
    const auto has = [](Verdict verdict) { return Field(&Report::Entry::verdict, verdict); };
    EXPECT_EQ(report.verdict, Verdict::No) << name;
    ASSERT_THAT(report.operators, ElementsAre(has(Verdict::Yes), has(Verdict::No), has(Verdict::Yes))) << name;
    EXPECT_THAT(report.operators[1].findings, ElementsAre(Field(&Finding::rule, "operator"))) << name;
    EXPECT_EQ(report.partitions, 2) << name;
    EXPECT_EQ(report.crossing_bytes, 32) << name;
  }
}

TEST(Target, SharesAModelBetweenThreads) {
  const Model model = interrupted_chain();
  std::vector<std::future<Report>> reports;
  for (const Target& target : Target::all()) {
    reports.push_back(std::async(std::launch::async, [&model, target] { return target.check(model); }));
  }
  for (std::future<Report>& report : reports) {
    EXPECT_NE(report.get().operators.at(1).verdict, Verdict::Yes);
  }
}

TEST(Target, NamesAMistake) {
  EXPECT_THAT([] { Target::find("tflite-mirco"); }, ThrowsMessage<Error>(HasSubstr("did you mean \"tflite-micro\"")));
  Operator misspelt = tanh_of(DType::Float32);
  misspelt.name = "TAHN";
  EXPECT_THAT([&] { Target::find("armnn").supports(misspelt); },
              ThrowsMessage<Error>(HasSubstr("did you mean \"TANH\"")));
}

}  // namespace
}  // namespace litho
