// Calls from several threads at once. `make sanitize` runs these under TSan too.
#include <gtest/gtest.h>

#include <barrier>
#include <string>
#include <thread>

#include "helpers/kx_api.h"

using namespace kdb;

namespace {

constexpr int thread_count = 4;

// A handle that belongs to no thread's heap.
struct Shared {
  explicit Shared(K handle) : id(handle->t == type::foreign ? items<int64_t>(handle)[1] : 0) {
    EXPECT_EQ(handle->t, type::foreign) << handle->s;
  }
  int64_t id;
};

K to_q(K value) { return value; }
K to_q(int value) { return kj(value); }
K to_q(double value) { return kf(value); }
K to_q(const char* name) { return ks(name); }
K to_q(Shared handle) { return knk(1, kj(handle.id)); }
K list(auto... parts) { return knk(sizeof...(parts), to_q(parts)...); }

// Several arguments go as one list.
K attempt(std::string_view name, auto... arguments) {
  if constexpr (sizeof...(arguments) == 1) {
    return kiln(name, to_q(arguments)...);
  } else {
    return kiln(name, list(arguments...));
  }
}

K succeeded(K result) {
  if (result->t == type::error) throw std::runtime_error(result->s);
  return result;
}

K run(std::string_view name, auto... arguments) { return succeeded(attempt(name, arguments...)); }

K square(float value) {
  return list(vector_of<float>(type::real, {value, value}),
              vector_of<float>(type::real, {value, value}));
}

float total(auto tensor) { return run("return", run("Sum", tensor))->e; }

// As q does when the last reference goes.
void drop(K handle) { items<void (*)(K)>(handle)[0](handle); }

// Calls work(thread, round), with the threads starting each round together.
void in_step(int rounds, const auto& work) {
  setm(1);
  std::barrier start(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < rounds; ++round) {
        start.arrive_and_wait();
        EXPECT_NO_THROW(work(thread, round));
      }
      m9();
    });
  }
}

K layers(K first, auto... others) {
  return run("module", run("seq", "sequential", first, others...));
}

Shared model_of(Shared net) {
  return Shared(run("model", net, run("loss", "mse"), run("opt", "adam", net)));
}

TEST(KxThreads, NoReaderSeesHalfAChange) {
  const Shared counts(run("tensor", square(0)));
  in_step(100, [&](int thread, int /*round*/) {
    if (thread % 2 == 0) {
      run("add", counts, 1, counts);
      return;
    }
    K seen = run("tensor", counts);
    EXPECT_EQ(items<float>(items<K>(seen)[0])[0], items<float>(items<K>(seen)[1])[1]);
  });
  EXPECT_EQ(total(counts), 4 * 200);
}

TEST(KxThreads, AnOutputThatIsAlsoAnInputLosesNoChange) {
  const Shared ones(run("tensor", square(1)));
  const Shared sums(run("tensor", square(0)));
  const Shared rows(run("tensor", square(0)));
  in_step(200, [&](int /*thread*/, int /*round*/) {
    run("add", sums, ones, sums);
    run("aten", "add.out", sums, ones, xD(names_of({"out"}), list(sums)));
    run("cat", list(rows, ones), 0, rows);
  });
  EXPECT_EQ(total(sums), 2 * 4 * 200 * thread_count);
  EXPECT_EQ(total(rows), 4 * 200 * thread_count);
}

TEST(KxThreads, OperatorsAreLookedUpAndCalled) {
  const Shared ones(run("tensor", square(1)));
  const Shared counts(run("tensor", square(0)));
  const std::pair<const char*, float> sums[] = {{"mul", 4}, {"add", 8}, {"mm", 8}, {"sub", 0}};
  in_step(40, [&](int /*thread*/, int round) {
    const auto& [name, sum] = sums[round % 4];
    EXPECT_EQ(total(run("aten", name, ones, ones)), sum);
    run("aten", "add_", counts, ones);
    run("aten", "clone", counts);
  });
  EXPECT_EQ(total(counts), 4 * 40 * thread_count);
}

TEST(KxThreads, DimensionsAreNamedAndFollowed) {
  const Shared prices(run("named", square(1), names_of({"sym", "time"})));
  in_step(50, [&](int thread, int round) {
    const std::string name = "name" + std::to_string(thread_count * round + thread);
    K own = run("named", prices, names_of({name.c_str(), "time"}));
    for (const auto& [tensor, left] : {std::pair(prices, "sym"), {Shared(own), name.c_str()}}) {
      K sums = run("Sum", tensor, "time");
      EXPECT_STREQ(items<const char*>(run("dimnames", sums))[0], left);
      drop(sums);
    }
    drop(own);
    run("add", prices, 1, prices);
  });
  EXPECT_EQ(total(prices), 4 * (1 + 50 * thread_count));
}

TEST(KxThreads, AHandleIsReleasedWhileInUse) {
  constexpr int rounds = 100;
  const auto live = [] { return items<K>(items<K>(run("obj", list())->k)[1])[0]->n; };
  const int64_t at_first = live();
  std::vector<K> handles(rounds);
  for (K& handle : handles) handle = run("tensor", square(1));
  in_step(rounds, [&](int thread, int round) {
    if (thread == 0) return drop(handles[round]);
    const Shared tensor(handles[round]);
    K result = attempt(thread == 1 ? "free" : "Sum", tensor);
    if (result->t == type::error) {
      EXPECT_STREQ(result->s, "stale pointer");
    } else if (thread != 1) {
      EXPECT_EQ(run("tensor", result)->e, 4);
      drop(result);
    }
  });
  EXPECT_EQ(live(), at_first);
}

// Each thread feeds a group of its own and prepares any, while the model that the plan came from
// goes on training.
TEST(KxThreads, OnePlanKeepsEveryGroupsHistory) {
  constexpr int rounds = 50;
  std::vector<int64_t> groups;
  std::vector<double> values;
  for (int i = 0; i < rounds * thread_count; ++i) {
    groups.push_back(i % thread_count);
    values.push_back(i % 7);
  }
  const auto table = [&] {
    return xT(xD(names_of({"g", "a", "y"}),
                 list(vector_of(type::int64, groups), vector_of(type::float64, values),
                      vector_of(type::float64, values))));
  };
  const Shared model = model_of(
      Shared(layers(list("lstm", 1, 4, 1, kb(1), kb(1)), ks("laststep"), list("linear", 4, 1))));
  const auto fit = [&] {
    K options = xD(names_of({"by", "window", "epochs", "quiet"}), list("g", 2, 1, kb(1)));
    succeeded(kiln("fit", to_q(model), table(), options));
  };
  fit();
  const double* expected = items<double>(succeeded(kiln("predict", to_q(model), table())));
  const Shared plan(kiln("compile", to_q(model), list()));
  in_step(rounds, [&](int thread, int round) {
    const int row = round * thread_count + thread;
    K input = xD(names_of({"g", "a"}), list(thread, values[row]));
    const double result = succeeded(kiln("score", to_q(plan), input))->f;
    if (round > 0) {
      EXPECT_NEAR(result, expected[row], 1e-4);
    }
    if (round % 3 == thread % 3) succeeded(kiln("prepare", to_q(plan)));
    if (round % 10 != 0) return;
    thread == 0 ? fit() : void(succeeded(kiln("predict", to_q(model), table())));
  });
}

// Finds a function that claims only to read, but writes. Most of these calls fail, as they may.
TEST(KxThreads, EveryFunctionSharesEveryKindOfObject) {
  const Shared weights(run("tensor", square(1), "grad"));
  const Shared tensor(run("tensor", square(1)));
  const Shared net(layers(list("linear", 2, 2), list("batchnorm1d", 2), ks("drop")));
  const Shared model = model_of(net);
  const Shared optimizer(run("opt", "adam", net));
  const Shared loss(run("loss", "mse"));
  const Shared vector(run("vector", list(square(1), square(2))));
  const Shared objects[] = {weights, tensor, net, model, optimizer, loss, vector};
  run("run", model, square(1), square(2));

  K columns = items<K>(run("help", "function")->k)[1];
  K names = items<K>(columns)[0];
  const int64_t* ranks = items<int64_t>(items<K>(columns)[3]);
  in_step(static_cast<int>(names->n), [&](int /*thread*/, int round) {
    const std::string_view name = items<const char*>(names)[round];
    if (ranks[round] != 1 || name == "free" || name == "use" || name == "return") return;
    for (const Shared object : objects) {
      attempt(name, object);
      attempt(name, object, square(1));
      attempt(name, object, square(1), square(1));
    }
  });
  for (const Shared object : objects) {
    EXPECT_EQ(run("mapped", object)->g, 1);
  }
}

// OpenMP and MKL keep a count of threads for each thread that calls them.
TEST(KxThreads, AThreadThatHasAlreadyCalledFollowsTheSetting) {
  setm(1);
  const auto count = [] { return kiln("setting", ks("threads"))->j; };
  const auto set_count = [](int64_t to) { kiln("setting", knk(2, ks("threads"), kj(to))); };
  const int64_t at_first = count();
  std::barrier turn(2);
  std::jthread other([&] {
    EXPECT_EQ(count(), at_first);
    turn.arrive_and_wait();
    turn.arrive_and_wait();
    EXPECT_EQ(count(), at_first + 1);
    m9();
  });
  turn.arrive_and_wait();
  set_count(at_first + 1);
  turn.arrive_and_wait();
  other.join();
  set_count(at_first);
}

}  // namespace
