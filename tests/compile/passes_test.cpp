// Each pass on a small graph: what it leaves, and that the graph still computes the same.
#include "compile/passes.h"

#include <gtest/gtest.h>

#include "compile/lowering.h"
#include "compile/splitting.h"
#include "compile/streaming.h"
#include "graph/builder.h"
#include "graph/evaluation.h"

namespace {

using namespace kiln;
using namespace kiln::graph;
using runtime::Activation;

class Passes : public testing::Test {
 protected:
  Term input(const Sizes& sizes) {
    at::manual_seed(1);
    inputs.push_back(at::randn(sizes).flatten());
    return named("input").add(Input(), {}, sizes);
  }

  Builder& named(const char* label) {
    builder.label = label;
    return builder;
  }

  Term dense(const Term& x, int64_t outputs) {
    named("linear");
    return linear(x, at::randn({outputs, x.addresses.size(-1)}), at::randn({outputs}));
  }

  Term activated(const char* label, Activation::Function function, const Term& x) {
    named(label);
    return apply({function}, x);
  }

  Graph& finished(const Term& output) {
    builder.graph.outputs = {builder.operand(output.addresses)};
    return builder.graph;
  }

  // The graph after a pass, as text.
  std::string after(void (*pass)(Graph&), const Term& output) {
    Graph& graph = finished(output);
    const Tensor before = evaluate(graph, inputs)[0];
    pass(graph);
    EXPECT_TRUE(at::allclose(evaluate(graph, inputs)[0], before, 1e-5, 1e-5));
    return printed(graph);
  }

  Builder builder;
  Tensors inputs;
};

TEST_F(Passes, UnusedNodesGo) {
  const Term x = input({1, 3});
  dense(x, 5);
  EXPECT_EQ(after(compile::drop_unused, dense(x, 2)), "0: input -> 3\n1: linear of 0 -> 2\n");
}

TEST_F(Passes, AProductTakesInAScaleASumAndAnActivation) {
  const Term x = input({1, 2, 3});
  const Term product = dense(x, 3);
  named("norm");
  const Term scaled =
      (product - builder.constant(at::randn({3}))) / builder.constant(at::rand({3}) + 1);
  named("add");
  EXPECT_EQ(after(compile::fold_into_linear, activated("relu", Activation::relu, x + scaled)),
            "0: input -> 6\n1: linear+norm+add+relu of 0 0 -> 6\n");
}

TEST_F(Passes, AProductWithASecondReaderStaysAsItIs) {
  const Term product = dense(input({1, 3}), 3);
  const Term gate = activated("sigmoid", Activation::sigmoid, product);
  named("mul");
  EXPECT_EQ(after(compile::fold_into_linear, product * gate),
            "0: input -> 3\n1: linear of 0 -> 3\n2: sigmoid of 1 -> 3\n3: mul of 1 2 -> 3\n");
}

TEST_F(Passes, AScaleThatDiffersBetweenRowsIsNotFolded) {
  const Term product = dense(input({1, 2, 3}), 3);
  named("mul");
  EXPECT_EQ(after(compile::fold_into_linear, product * builder.constant(at::randn({2, 1}))),
            "0: input -> 6\n1: linear of 0 -> 6\n2: constant -> 2\n3: mul of 1 2 -> 6\n");
}

TEST_F(Passes, BranchesOfElementwiseNodesBecomeOne) {
  const Term shared = activated("tanh", Activation::tanh, input({1, 4}));
  const Term left = activated("exp", Activation::exp, shared);
  const Term right = activated("abs", Activation::abs, shared);
  named("sub");
  EXPECT_EQ(after(compile::merge_elementwise, left - right),
            "0: input -> 4\n1: tanh+abs+exp+sub of 0 -> 4\n");
}

TEST_F(Passes, WeightsFollowATransposedInput) {
  const Term x = input({1, 2, 3});
  after(compile::follow_memory_order, dense(x.with(x.addresses.mT().flatten(1)), 4));
  EXPECT_EQ(builder.graph.whole_node(builder.graph.nodes[1].operands[0]), 0);
}

TEST_F(Passes, TheInputsCentreIsTakenOnlyIfNothingElseReadsTheInput) {
  const Term x = input({1, 2, 2});
  const Term centred = x - named("sub").constant(at::tensor({3.F, 5.F}));
  Graph twice = finished(centred + x);
  EXPECT_TRUE(compile::take_input_centres(twice, 2).empty());
  compile::drop_unused(finished(centred));
  EXPECT_EQ(compile::take_input_centres(builder.graph, 2), (std::vector{3.0, 5.0}));
  EXPECT_EQ(printed(builder.graph), "0: input -> 4\n");
}

TEST_F(Passes, AStreamComputesOnlyTheNewestStep) {
  const Term steps = dense(input({1, 6, 2}), 3);
  const Term pairs = dense(steps.with(steps.addresses.unfold(1, 2, 1).mT().flatten(2)), 4);
  Graph& graph = finished(dense(pairs.with(pairs.addresses.flatten(1)), 1));
  compile::stream(graph, 6);
  EXPECT_EQ(printed(graph),
            "0: input -> 2\n1: linear of 0 -> 3\n2: remember of 1 -> 6\n3: linear of 2 -> 4\n"
            "4: remember of 3 -> 20\n5: linear of 4 -> 1\n");
}

TEST_F(Passes, WhatDependsOnThePlaceInTheWindowIsPreparedForTheOlderRows) {
  const Term x = input({1, 3, 2});
  const Term positions = builder.constant(at::randn({3, 2}));
  named("add");
  Graph& graph = finished(x + positions);
  compile::stream(graph, 3);
  EXPECT_EQ(printed(graph),
            "0: input -> 2\n1: remember of 0 -> 4 early\n2: constant -> 6\n"
            "3: add of 1 2 -> 4 early\n4: add of 0 2 -> 2\n5: handover of 3 -> 4\n");
}

TEST_F(Passes, OnlyThePositionsThatReachPaddingAreComputedAgain) {
  const Term x = input({1, 8, 1});
  const Tensor taps = at::constant_pad_nd(x.addresses.flatten(1), {1, 1}, zero).unfold(1, 3, 1);
  Graph& graph = finished(dense(x.with(taps), 5));
  compile::stream(graph, 8);
  // The first position is prepared. The last is computed with the newest of the six between them.
  EXPECT_EQ(printed(graph),
            "0: input -> 1\n1: remember of 0 -> 2 early\n2: remember of 0 -> 3\n"
            "3: linear of 1 -> 5 early\n4: linear of 2 -> 10\n5: remember of 4 -> 5\n"
            "6: remember of 4 -> 30\n7: handover of 3 -> 5\n");
}

TEST_F(Passes, OnlyTheLastQueryIsComputedIfNothingReadsTheOthers) {
  const Term x = input({1, 4, 3});
  const Term queries = dense(x, 2), keys = dense(x, 2);
  named("attend");
  const Term scores = product(queries, keys.with(keys.addresses.mT()));
  const Term attended = product(along(scores, {2}, Softmax{4}), x);
  EXPECT_EQ(after(compile::keep_needed_rows, attended.with(attended.addresses.select(1, -1))),
            "0: input -> 12\n1: linear of 0 -> 2\n2: linear of 0 -> 8\n3: attend of 1 2 -> 4\n"
            "4: attend of 3 -> 4\n5: attend of 4 0 -> 3\n");
}

TEST_F(Passes, TheOlderRowsOfAFlattenedWindowAreSummedApart) {
  const Term x = input({1, 9, 2});
  const auto split = [](Graph& graph) { compile::split_by_age(graph, {9}); };
  EXPECT_EQ(after(split, dense(x.with(x.addresses.flatten(1)), 512)),
            "0: input -> 18\n1: linear of 0 -> 512\n2: linear of 0 1 -> 512\n");
  EXPECT_EQ(builder.graph.nodes[2].operands[0].size(), 2);
}

TEST_F(Passes, ARecurrentLayerIsLeftOneStepForTheNewRow) {
  const Term gates = dense(input({1, 7, 2}), 12);
  const Recurrent layer{
      runtime::Cell::lstm, {}, at::randn({12, 3}, at::kDouble), at::randn({12}, at::kDouble), 7};
  const auto split = [](Graph& graph) { compile::split_by_age(graph, {7}); };
  EXPECT_EQ(after(split, named("lstm").add(layer, {gates.addresses}, {1, 7, 3})),
            "0: input -> 14\n1: linear of 0 -> 84\n2: lstm of 1 -> 21\n3: project of 2 -> 12\n"
            "4: lstm of 1 2 3 -> 3\n");
  EXPECT_EQ(builder.graph.nodes[2].as<Recurrent>()->order, Recurrent::Order::staggered);
}

TEST_F(Passes, BuffersThatAreNeverAliveTogetherShareMemory) {
  Term x = input({1, 16});
  for (int layer = 0; layer < 5; ++layer) x = dense(x, 16);
  EXPECT_EQ(compile::lower(finished(x), {}).program.buffer_floats, 32);
}

}  // namespace
