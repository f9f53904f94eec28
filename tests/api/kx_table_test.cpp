// Tables and plans, in ways that the runner cannot show: mapped columns, threads and allocation.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <cmath>
#include <thread>

#include "helpers/kx_api.h"

using namespace kdb;

// KX's library cannot read a mapped list. A general list under that type's number stands in for
// one.
extern "C" K kdb::vi(K list, uint64_t index) { return r1(items<K>(list)[index]); }

namespace {

thread_local int64_t allocations = 0;

}  // namespace

// A sanitizer has a malloc of its own.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool counts_allocations = false;
#else
constexpr bool counts_allocations = true;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void* __libc_malloc(size_t size);
extern "C" void* __libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

#pragma GCC visibility push(default)
extern "C" void* malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

// What libtorch gets a tensor's memory from.
extern "C" int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  ++allocations;
  *block = __libc_memalign(alignment, size);
  return *block ? 0 : ENOMEM;
}
#pragma GCC visibility pop
#endif

namespace {

K floats(const std::vector<double>& values) { return vector_of(type::float64, values); }

K small_network() {
  K layers = knk(5, ks("sequential"), ks("flatten"), knk(3, ks("linear"), kj(null_long), kj(40)),
                 ks("relu"), knk(3, ks("linear"), kj(40), kj(1)));
  return kiln("module", kiln("seq", layers));
}

K new_model() {
  K net = small_network();
  return kiln("model",
              knk(3, net, kiln("loss", ks("mse")), kiln("opt", knk(2, ks("sgd"), r1(net)))));
}

// Learns the encoding alone.
K fit(K model, K table, int64_t window = null_long) {
  return kiln("fit", model, table,
              xD(names_of({"epochs", "quiet", "window"}), knk(3, kj(0), kb(1), kj(window))));
}

K counting_table() {
  return xT(xD(names_of({"a", "y"}), knk(2, floats({1, 2, 3, 4}), floats({0, 1, 0, 1}))));
}

K plan_of(K model) { return kiln("compile", model, ktn(type::list, 0)); }

TEST(KxTable, FitsAMappedNestedColumn) {
  K cells = knk(2, floats({1, 10}), floats({3, 30}));
  K table = xT(xD(names_of({"a", "y"}), knk(2, cells, floats({0, 1}))));
  cells->t = type::anymap;
  K model = new_model();
  ASSERT_EQ(fit(model, table)->t, type::table);
  EXPECT_EQ(items<K>(cells)[0]->r, 0);

  K means = items<K>(items<K>(items<K>(kiln("encoding", model)->k)[1])[5])[0];
  EXPECT_EQ(std::vector(items<double>(means), items<double>(means) + means->n),
            (std::vector{2., 20.}));
}

TEST(KxTable, RefusesToFitASplayedTable) {
  K table = counting_table();
  items<K>(table->k)[1] = ks(":trade/");
  K error = fit(new_model(), table);
  ASSERT_EQ(error->t, type::error);
  EXPECT_STREQ(error->s, "fit: this table is on disk: select from it first");
}

TEST(KxPlan, ScoringAllocatesNothing) {
  if (!counts_allocations) GTEST_SKIP() << "allocations cannot be counted under a sanitizer";
  K model = new_model();
  ASSERT_EQ(fit(model, counting_table(), 2)->t, type::table);
  K bare = kiln("compile", kiln("module", knk(3, ks("linear"), kj(2), kj(20))),
                knk(2, ks("size"), kj(2)));
  const std::pair<K, K> cases[] = {{plan_of(model), xD(names_of({"y", "a"}), floats({0, 5}))},
                                   {bare, vector_of<float>(type::real, {1, 2})}};
  for (const auto& [plan, input] : cases) {
    const int64_t at_first = allocations;
    ASSERT_NE(kiln("score", plan, input)->t, type::error);
    const int64_t before = allocations;
    EXPECT_TRUE(plan == bare || before > at_first) << "allocations are not being counted";
    for (int i = 0; i < 100; ++i) r0(kiln("score", plan, input));
    EXPECT_EQ(allocations, before);
  }
}

// Five rows of each of 40 groups, with a column of vectors.
K grouped_table() {
  constexpr int rows = 200;
  K groups = ktn(type::int64, rows), values = ktn(type::float64, rows),
    cells = ktn(type::list, rows);
  for (int i = 0; i < rows; ++i) {
    items<int64_t>(groups)[i] = i % 40;
    items<double>(values)[i] = i % 7;
    items<K>(cells)[i] = floats({i % 3 + 0.0, i % 5 + 0.0});
  }
  return xT(xD(names_of({"g", "a", "v", "y"}), knk(4, groups, values, cells, r1(values))));
}

K grouped_model(K table) {
  K model = new_model();
  K options =
      xD(names_of({"epochs", "quiet", "window", "by"}), knk(4, kj(0), kb(1), kj(3), ks("g")));
  EXPECT_EQ(kiln("fit", model, table, options)->t, type::table);
  return model;
}

TEST(KxPlan, ABatchAllocatesOnlyItsResult) {
  if (!counts_allocations) GTEST_SKIP() << "allocations cannot be counted under a sanitizer";
  K table = grouped_table();
  K options = xD(names_of({"columns", "bad", "drift"}), knk(3, r1(table), ks("skip"), kb(1)));
  K plan = kiln("compile", grouped_model(table), options);
  items<double>(items<K>(items<K>(table->k)[1])[1])[50] = NAN;
  for (const char* function : {"score", "peek"}) {
    for (K batch : {table, items<K>(table->k)[1]}) {
      for (int i = 0; i < 2; ++i) ASSERT_EQ(kiln(function, plan, batch)->n, 200);
      const int64_t before = allocations;
      for (int i = 0; i < 100; ++i) r0(kiln(function, plan, batch));
      EXPECT_EQ(allocations, before) << function;
    }
  }
}

// Every tick is scored by one of the two networks, on its group's whole window.
TEST(KxPlan, ThreadsScoreWhileAnotherSwaps) {
  setm(1);
  K table = grouped_table();
  const std::array models{grouped_model(table), grouped_model(table)};
  const std::array plans{plan_of(models[0]), plan_of(models[1])};
  K plan = plan_of(models[0]);
  const int64_t id = items<int64_t>(plan)[1];
  constexpr int ticks = 4000, period = 5;
  const auto row_of = [](int64_t group, int tick) {
    return knk(3, kf(tick % period), floats({1, 2}), kj(group));
  };
  std::array<std::array<double, period>, 2> expected{};
  for (int which = 0; which < 2; ++which) {
    for (int tick = 0; tick < 2 * period; ++tick) {
      expected.at(which).at(tick % period) = kiln("score", plans.at(which), row_of(0, tick))->f;
    }
  }
  std::atomic<int> working = 3;
  const auto work = [&](int group) {
    K own = knk(1, kj(id));
    for (int tick = 0; tick < ticks; ++tick) {
      const double score = kiln("score", own, row_of(group, tick))->f;
      const double error = std::min(std::abs(score - expected[0].at(tick % period)),
                                    std::abs(score - expected[1].at(tick % period)));
      EXPECT_TRUE(tick < 2 ? std::isnan(score) : error < 1e-5) << tick;
      if (tick % 3 == 0) kiln("prepare", own);
      if (tick % 16 == 0) std::this_thread::yield();
    }
    --working;
    m9();
  };
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int group = 0; group < 3; ++group) threads.emplace_back(work, group);
  for (int swaps = 0; working > 0 || swaps < 100; ++swaps) {
    EXPECT_EQ(kiln("swap", plan, plans.at(swaps % 2))->t, type::dictionary);
  }
  threads.clear();
  EXPECT_EQ(items<int64_t>(items<K>(kiln("health", plan))[1])[0], 3 * (ticks - 2));
}

TEST(KxPlan, ThreadsScoreOnePlan) {
  setm(1);
  K model = new_model();
  K table = counting_table();
  ASSERT_EQ(fit(model, table)->t, type::table);
  const double* expected = items<double>(kiln("predict", model, table));
  const int64_t id = items<int64_t>(plan_of(model))[1];
  const auto work = [&](int row) {
    K plan = knk(1, kj(id));
    K input = floats({row + 1.0});
    for (int i = 0; i < 20000; ++i) {
      K result = kiln("score", plan, input);
      ASSERT_NEAR(result->f, expected[row], 1e-5);
      r0(result);
    }
    m9();
  };
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int row = 0; row < 4; ++row) threads.emplace_back(work, row);
}

}  // namespace
