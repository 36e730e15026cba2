#include "litho/extension.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "backends/reference/backend.h"
#include "backends/registry.h"
#include "litho/builder.h"
#include "litho/session.h"

namespace litho {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Extension : public ::testing::Test {
 protected:
  ~Extension() override {
    unregister_op_parser("NEG");
    unregister_backend("mine");
    unregister_backend("other");
  }

  /// The operators, one after another, on two floats.
  static Model chain(const std::vector<std::string>& names) {
    GraphBuilder builder;
    int x = builder.add_tensor({.shape = {2}});
    for (const std::string& name : names) {
      x = builder.add(name, {x});
    }
    return builder.build({x});
  }

  static std::vector<float> run(Session& session) {
    std::ranges::copy(std::vector<float>{1, -2}, session.input(0).as<float>().begin());
    session.run();
    const auto result = session.output(0).as<float>();
    return {result.begin(), result.end()};
  }

  static std::vector<std::string> who_runs(Session& session) {
    std::vector<std::string> names;
    for (const KernelProfile& kernel : session.profile()) {
      names.insert(names.end(), kernel.operators.size(), kernel.backend);
    }
    return names;
  }

  static std::vector<Dims> same_shape(const Operator& op) { return {op.inputs[0].value_or(TensorInfo()).shape}; }
  static void sevens(std::span<const ConstTensorView> /*in*/, std::span<const TensorView> out) {
    std::ranges::fill(out[0].as<float>(), 7.0F);
  }
  static Backend claiming_all(const std::string& name) {
    return {{name}, [](const Operator&) { return ""; }, [](const Partition&) { return sevens; }};
  }
};

/// One of Litho's own kind, which accepts everything and can build only functions of one operand.
class Flawed final : public plan::Backend {
 public:
  const BackendInfo& info() const override { return info_; }
  plan::Lowering lower(const plan::Site& site) const override {
    if (site.node->op.is<ir::Unary>()) {
      return reference::backend().lower(site);
    }
    return plan::Plan{"",
                      [](const plan::Site&, plan::Resources&) -> std::unique_ptr<plan::Kernel> { fail("no room"); }};
  }

 private:
  BackendInfo info_ = {"mine"};
};

TEST_F(Extension, AGraphThatTheModelHasCachedHidesNoParser) {
  const Model model = chain({"NEG"});
  Session before(model);
  before.prepare();
  register_op_parser("NEG", [](const Operator&) { return CustomOp{same_shape, sevens}; });
  Session during(model);
  EXPECT_THAT(run(during), ElementsAre(7, 7));
  EXPECT_THAT(who_runs(during), ElementsAre("custom"));
  unregister_op_parser("NEG");
  Session after(model);
  EXPECT_FALSE(get_op_parser("NEG"));
  EXPECT_THAT(run(before), ElementsAre(-1, 2));
  EXPECT_THAT(run(after), ElementsAre(-1, 2));
}

TEST_F(Extension, AFaultyParserIsAnErrorThatNamesTheOperator) {
  const auto prepare = [] { Session(chain({"ABS", "NEG"})).prepare(); };
  register_op_parser("NEG", [](const Operator&) -> Model { throw std::out_of_range("no gain"); });
  EXPECT_THAT(prepare, ThrowsMessage<Error>(AllOf(HasSubstr("operator 1 (NEG"), HasSubstr("its parser: no gain"))));
  register_op_parser("NEG", [](const Operator&) { return CustomOp{same_shape}; });
  EXPECT_THAT(prepare, ThrowsMessage<Error>(HasSubstr("its parser gave no kernel")));
  EXPECT_THROW(register_op_parser("NEG", {}), Error);
  EXPECT_THROW(register_backend({{"mine"}}), Error);
}

TEST_F(Extension, AProfileHasAPartitionWithItsOperatorsAndTheirWork) {
  register_backend(claiming_all("mine"));
  GraphBuilder builder;
  const int x = builder.add_tensor({.shape = {3, 3}});
  const int cube = builder.add("BATCH_MATMUL", {builder.add("BATCH_MATMUL", {x, x}), x});
  Session session(builder.build({cube}), {.backends = {"mine"}});
  EXPECT_THAT(session.profile(), ElementsAre(FieldsAre(0, ElementsAre(0, 1), "mine", "partition", 54, testing::_)));
}

TEST_F(Extension, LithosOwnKindOfBackendLosesOnlyTheNodeThatItCannotBuild) {
  replace_backend("mine", std::make_shared<Flawed>());
  register_backend(claiming_all("other"));
  const Model model = chain({"ABS", "SOFTMAX", "NEG"});
  for (const std::string next : {"reference", "other"}) {
    std::vector<std::string> warnings;
    Session session(model, {.backends = {"mine", next}, .on_warning = [&](auto line) { warnings.emplace_back(line); }});
    EXPECT_THAT(who_runs(session), ElementsAre("mine", next, "mine"));
    EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("operator 1 (SOFTMAX"), HasSubstr("no room"))));
  }
}

TEST_F(Extension, AWarningGoesToStandardErrorByDefault) {
  Backend backend = claiming_all("mine");
  backend.info.unavailable = "no driver";
  register_backend(backend);
  testing::internal::CaptureStderr();
  const Session session(chain({"NEG"}), {.backends = {"mine", "reference"}});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "litho: warning: the backend \"mine\" is unavailable: no driver\n");
}

}  // namespace
}  // namespace litho
