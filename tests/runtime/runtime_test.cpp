// Programs written by hand, run with neither libtorch nor q in the process.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <fstream>

#include "base/error.h"
#include "runtime/executable.h"

namespace {

using namespace kiln::runtime;
using Floats = std::vector<float>;

// Each buffer has a cache line of its own. The first is the input, and the last the output.
Executable executable_of(const std::vector<int64_t>& counts, std::vector<Step> steps,
                         std::vector<Floats> weights = {}, int64_t state_floats = 0) {
  Program program{.weights = std::move(weights),
                  .steps = std::move(steps),
                  .inputs = {0},
                  .outputs = {static_cast<int>(counts.size()) - 1},
                  .state_floats = state_floats};
  program.reports.resize(program.steps.size());
  for (const int64_t count : counts) {
    program.buffers.push_back({count, program.buffer_floats});
    program.buffer_floats += 16;
  }
  return {std::move(program), {}};
}

// The inputs are the ticks of one group.
Floats results_of(const Executable& executable, const Floats& inputs) {
  const int64_t batch = std::ssize(inputs) / executable.inputs()[0].count;
  Floats buffers(executable.buffer_floats() * batch), scratch(executable.scratch_floats());
  Floats state(executable.state_floats());
  std::vector<Tick> ticks;
  ticks.reserve(batch);
  for (int64_t i = 0; i < batch; ++i) ticks.push_back({state.data(), i});
  const Frame frame{buffers.data(), scratch.data(), batch, batch, ticks.data()};
  std::ranges::copy(inputs, frame.at(executable.inputs()[0]));
  executable.run(frame);
  const Slot& output = executable.outputs()[0];
  return {frame.at(output), frame.at(output) + batch * output.count};
}

TEST(Runtime, NoLibtorchIsLoaded) {
  std::ifstream maps("/proc/self/maps");
  const std::string all(std::istreambuf_iterator<char>(maps), {});
  EXPECT_NE(all.find("libc"), std::string::npos);
  EXPECT_EQ(all.find("libtorch_"), std::string::npos);
  EXPECT_EQ(all.find("libc10"), std::string::npos);
}

TEST(Runtime, MultipliesAndThenRunsAChain) {
  const LinearStep linear{.from = 0,
                          .groups = 1,
                          .weights = 0,
                          .bias = {1, 0, 1},
                          .addend = -1,
                          .activation = {Activation::relu}};
  const ElementwiseStep square_plus_itself{
      .operands = {{1, 0, false}},
      .instructions = {{Binary::multiply, {0, 0}}, {Binary::add, {1, 0}}}};
  const Executable executable =
      executable_of({2, 3, 3}, {{linear, 1}, {square_plus_itself, 2}}, {{1, 2, 3, 4, -5, -6}});
  EXPECT_EQ(results_of(executable, {1, 1}), (Floats{20, 56, 0}));
  EXPECT_EQ(results_of(executable, {1, 1, -1, 0}), (Floats{20, 56, 0, 0, 0, 42}));
}

TEST(Runtime, RemembersTicksAndPoolsThem) {
  const RingBufferStep remember{
      .from = 0, .width = 1, .steps = 3, .delay = 1, .stretches = {{0, 3}}};
  const PoolStep sum{.from = 1, .table = {1, {0, 2}}, .taps = 2, .factors = {1}};
  const Executable executable = executable_of({1, 3, 1}, {{remember, 1}, {sum, 2}}, {}, 3);
  EXPECT_EQ(results_of(executable, {1, 2, 4, 8, 16}), (Floats{0, 2, 4, 10, 20}));
}

// The sum of the latest four rows, each weighing half as much as the next. The older three are a
// staggered recurrent layer's, and are prepared.
Executable halving_window() {
  const RingBufferStep last_row{
      .from = 0, .width = 1, .steps = 2, .stretches = {{0, 1}}, .read = Phase::prepare};
  RecurrentStep older{.from = 1,
                      .repeats_input = true,
                      .first_state = -1,
                      .first_projection = -1,
                      .cell = Cell::plain,
                      .bias = {0},
                      .width = 1,
                      .steps = 3,
                      .order = RecurrentStep::Order::staggered,
                      .state = 3};
  const RingBufferStep handover{.from = 2,
                                .start = 2,
                                .width = 1,
                                .steps = 1,
                                .state = 2,
                                .stretches = {{0, 1}},
                                .written = Phase::prepare};
  RecurrentStep newest = older;
  newest.from = 0;
  newest.repeats_input = false;
  newest.first_state = 3;
  newest.steps = 1;
  newest.order = RecurrentStep::Order::forwards;
  return executable_of({1, 1, 3, 1, 1},
                       {{last_row, 1, Phase::both},
                        {older, 2, Phase::prepare},
                        {handover, 3, Phase::both},
                        {newest, 4}},
                       {{0.5}}, 3 + RecurrentStep::state_floats(older.order, older.cell, 1, 3, 1));
}

TEST(Runtime, ATickGivesTheSameWholeOrInPhasesOrRunAgain) {
  const Executable executable = halving_window();
  const Floats rows{8, 16, 0, 32, 64, 8}, expected{8, 20, 10, 37, 82, 48};
  EXPECT_EQ(results_of(executable, rows), expected);

  Floats buffers(executable.buffer_floats()), scratch(executable.scratch_floats());
  Floats state(executable.state_floats());
  for (int64_t number = 0; number < std::ssize(rows); ++number) {
    const Tick tick{state.data(), number};
    const auto run = [&](Phase phase, float row) {
      std::ranges::fill(buffers, NAN);
      const Frame frame{buffers.data(), scratch.data(), 1, 1, &tick, phase};
      *frame.at(executable.inputs()[0]) = row;
      executable.run(frame);
      return *frame.at(executable.outputs()[0]);
    };
    if (number % 2 == 1) run(Phase::both, 1000);  // a tick that is then taken back
    run(Phase::prepare, NAN);
    EXPECT_EQ(run(Phase::answer, rows[number]), expected[number]);
  }
}

TEST(Runtime, RefusesAnIndexOutsideItsTable) {
  const Executable executable = executable_of({1, 2}, {{LookupStep{0, 2, {1, 2, 3, 4}}, 1}});
  EXPECT_EQ(results_of(executable, {std::bit_cast<float>(1)}), (Floats{3, 4}));
  EXPECT_THROW(results_of(executable, {std::bit_cast<float>(2)}), kiln::Error);
}

}  // namespace
