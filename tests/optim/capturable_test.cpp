// The step that a CUDA graph records, on the CPU. It must match the ordinary step bit for bit,
// which check_optimizers.py compares with PyTorch.
#include "optim/capturable.h"

#include <gtest/gtest.h>

#include "k/build.h"

namespace {

using namespace kiln;
using namespace kiln::optim;

struct NoObjects : args::Objects {
  std::optional<k::Value> dimension_indices(k::View) override { return std::nullopt; }
  std::any resolve(k::View) override { return {}; }
  std::string describe(k::View) override { return {}; }
};

using Numbers = std::vector<std::pair<const char*, double>>;

// Two groups, of which the first has two dtypes.
OptimizerPointer optimizer_of(std::string_view name, const Numbers& numbers = {}) {
  const Rule& rule = find_named(all_rules(), "rule", name);
  auto optimizer = std::make_shared<Optimizer>(rule);
  args::Options options = optimizer->defaults();
  NoObjects objects;
  for (const auto& [option, value] : numbers) {
    rule.signature.field(option).read(k::number(value), options, objects);
  }
  const auto ramp = [](at::ScalarType type) { return at::linspace(-1, 2, 37, type); };
  optimizer->edit_group(0, options, {ramp(at::kFloat), ramp(at::kDouble), ramp(at::kFloat)});
  rule.learning_rate(options) = 0.25;
  optimizer->edit_group(1, options, {ramp(at::kFloat)});
  return optimizer;
}

void set_gradients(const Optimizer& optimizer, double scale = 1) {
  for (const Tensor& parameter : optimizer.parameters()) {
    parameter.mutable_grad() = parameter.cos() * scale;
  }
}

void expect_same(const Optimizer& a, const Optimizer& b, double state_tolerance = 0) {
  for (size_t group = 0; group < a.groups.size(); ++group) {
    for (size_t i = 0; i < a.groups[group].parameters.size(); ++i) {
      const Parameter& x = a.groups[group].parameters[i];
      const Parameter& y = b.groups[group].parameters[i];
      EXPECT_TRUE(x.tensor.equal(y.tensor));
      for (size_t slot = 0; slot < x.state.size(); ++slot) {
        ASSERT_EQ(x.state[slot].defined(), y.state[slot].defined());
        if (!x.state[slot].defined()) continue;
        EXPECT_EQ(x.state[slot].scalar_type(), y.state[slot].scalar_type());
        EXPECT_TRUE(x.state[slot].allclose(y.state[slot], state_tolerance, 0));
      }
    }
  }
}

class Capturable : public testing::TestWithParam<std::pair<const char*, Numbers>> {
 protected:
  void SetUp() override { set_gradients(*captured); }

  void step_eagerly() {
    set_gradients(*eager);
    eager->step();
  }

  OptimizerPointer eager = optimizer_of(GetParam().first, GetParam().second);
  OptimizerPointer captured = optimizer_of(GetParam().first, GetParam().second);
};

TEST_P(Capturable, FollowsAScheduleAndTakesTurnsWithTheOrdinaryStep) {
  CapturableStep step(captured);
  for (int i = 0; i < 6; ++i) {
    for (const auto& optimizer : {eager, captured}) {
      optimizer->rule().learning_rate(optimizer->groups[0].options) = 0.1 / (i + 1);
    }
    step_eagerly();
    set_gradients(*captured);
    if (i == 3) {
      step.store_counts();
      captured->step();
      step.load_counts();
    } else {
      step.set_rates();
      step.run();
    }
  }
  step.store_counts();
  expect_same(*eager, *captured);
}

TEST_P(Capturable, UnscalesGradientsAndSkipsAnOverflow) {
  CapturableStep step(captured);
  for (const bool overflows : {true, false, true, false}) {
    if (!overflows) step_eagerly();
    set_gradients(*captured, overflows ? HUGE_VAL : 1024);
    step.run(at::full({1}, overflows), at::full({1}, 1024.0));
  }
  step.store_counts();
  // Given a scale, ATen's Adam rounds the last bit of the mean square differently, in Python too.
  expect_same(*eager, *captured, 5e-7);
}

TEST_P(Capturable, MarksTheParametersAsChanged) {
  CapturableStep step(captured);
  const Tensor parameter = captured->parameters().back();
  const int64_t version = parameter._version();
  step.run();
  EXPECT_GT(parameter._version(), version);
}

TEST_P(Capturable, RefusesAChangeInWhichParametersHaveGradients) {
  const Tensor parameter = captured->parameters().back();
  CapturableStep all(captured);
  parameter.mutable_grad().reset();
  EXPECT_THROW(all.run(), Error);
  CapturableStep some(captured);
  set_gradients(*captured);
  EXPECT_THROW(some.run(), Error);
}

INSTANTIATE_TEST_SUITE_P(Rules, Capturable,
                         testing::ValuesIn<std::vector<Capturable::ParamType>>({
                             {"adam", {{"decay", 0.1}}},
                             {"adamw", {}},
                             {"sgd", {}},
                             {"sgd", {{"momentum", 0.9}}},
                             {"adagrad", {{"lrdecay", 0.1}}},
                         }));

TEST(CapturableObstacle, NamesWhatIsInTheWay) {
  EXPECT_EQ(CapturableStep::obstacle(*optimizer_of("rmsprop")), "rmsprop has no fused kernel");

  const auto sgd = optimizer_of("sgd", {{"momentum", 0.9}, {"dampening", 0.5}});
  set_gradients(*sgd);
  EXPECT_EQ(CapturableStep::obstacle(*sgd), "sgd has yet to take its first step");
  EXPECT_THROW(CapturableStep{sgd}, Error);
  sgd->step();
  EXPECT_EQ(CapturableStep::obstacle(*sgd), std::nullopt);

  const Tensor parameter = sgd->parameters().front();
  parameter.mutable_grad() = parameter.to_sparse();
  EXPECT_EQ(CapturableStep::obstacle(*sgd), "a gradient is sparse");
}

}  // namespace
