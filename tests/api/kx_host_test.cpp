// Loads kiln.so on KX's own C library, whose objects and allocator are those of kdb+.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "helpers/kx_api.h"

using namespace kdb;

extern "C" K m4(int which);

// KX's library has no functions as values, so a long holds the address.
extern "C" K kdb::dl(void* function, int64_t /*rank*/) {
  return kj(reinterpret_cast<int64_t>(function));
}

// Nor can it apply one, which no test here needs.
extern "C" K kdb::dot(K /*function*/, K /*arguments*/) { return krr("nyi"); }

// Nor can it run q. A function that is to be composed comes back as it is, and other code fails.
extern "C" K kdb::k(int /*handle*/, const char* code, ...) {
  va_list arguments;
  va_start(arguments, code);
  K first = va_arg(arguments, K);
  va_end(arguments);
  return first ? first : ee(krr("nyi"));
}

namespace {

using Function = K (*)(K);

std::map<std::string, Function> load(const char* entry) {
  void* library = dlopen(KILN_LIBRARY, RTLD_NOW);
  if (!library) throw std::runtime_error(dlerror());
  K table = reinterpret_cast<Function>(dlsym(library, entry))(nullptr);
  K names = items<K>(table)[0];
  std::map<std::string, Function> functions;
  for (int64_t i = 0; i < names->n; ++i) {
    functions[items<const char*>(names)[i]] = items<Function>(items<K>(table)[1])[i];
  }
  r0(table);
  return functions;
}

// Consumes the argument, as q does once the call returns.
K call(const std::string& name, K argument) {
  static const auto functions = load("fns");
  K result = ee(functions.at(name)(argument));
  r0(argument);
  return result;
}

// Consumes the value.
std::string serialised(K value) {
  K bytes = b9(3, value);
  std::string result(items<char>(bytes), bytes->n);
  r0(bytes);
  r0(value);
  return result;
}

int64_t bytes_in_use() {
  K statistics = m4(0);
  const int64_t used = items<int64_t>(statistics)[0];
  r0(statistics);
  return used;
}

std::vector<K> arrays_of_every_type() {
  return {
      kb(1),
      kg(200),
      kc('q'),
      kh(-3),
      ki(70000),
      kj(1LL << 40),
      ke(1.5),
      kf(-2.25),
      vector_of<uint8_t>(type::boolean, {1, 0, 1}),
      vector_of<uint8_t>(type::byte, {0, 255}),
      kp("text"),
      vector_of<int16_t>(type::int16, {1, -2}),
      vector_of<int32_t>(type::int32, {1, -2}),
      vector_of<int64_t>(type::int64, {1, null_long}),
      vector_of<float>(type::real, {0.5, -1}),
      ktn(type::float64, 0),
      knk(2, vector_of<double>(type::float64, {1, 2}), vector_of<double>(type::float64, {3, 4}))};
}

TEST(KxHost, EveryTypeComesBackAsItWent) {
  for (K array : arrays_of_every_type()) {
    K handle = call("tensor", r1(array));
    EXPECT_EQ(array->r, 0);
    ASSERT_EQ(handle->t, type::list);
    K result = call("return", handle);
    EXPECT_EQ(result->r, 0);
    EXPECT_EQ(serialised(result), serialised(array));
  }
}

TEST(KxHost, ComputesFromAListOfArguments) {
  K sum = call("add", knk(2, vector_of<float>(type::real, {1, 2}), kf(0.5)));
  EXPECT_EQ(serialised(sum), serialised(vector_of<float>(type::real, {1.5, 2.5})));
}

TEST(KxHost, SignalsErrors) {
  K error = call("tensor", ks("a"));
  ASSERT_EQ(error->t, type::error);
  EXPECT_TRUE(std::string(error->s).starts_with("tensor: "));
  r0(error);
}

K network() {
  return call("module",
              knk(3, ks("sequential"), knk(1, knk(3, ks("linear"), kj(2), kj(3))), ks("relu")));
}

TEST(KxHost, RebuildsAModuleFromItsSerialisedState) {
  K state = call("state", network());
  ASSERT_EQ(state->t, type::table);
  K bytes = b9(3, state);
  EXPECT_EQ(serialised(call("state", call("module", d9(bytes)))), serialised(state));
  r0(bytes);
}

TEST(KxHost, LeavesNothingOnTheHeap) {
  const auto work = [] {
    for (K array : arrays_of_every_type()) r0(call("return", call("tensor", array)));
    r0(call("module", call("state", network())));
    r0(call("tensor", knk(2, kp("ab"), kp("abc"))));
    r0(call("free", ktn(type::list, 0)));
  };
  work();
  const int64_t before = bytes_in_use();
  for (int i = 0; i < 100; ++i) work();
  EXPECT_EQ(bytes_in_use(), before);

  K held = ktn(type::int64, 1000);
  EXPECT_GT(bytes_in_use(), before) << "the measure cannot see a leak";
  r0(held);
}

TEST(KxHost, AForeignHandleIsReleasedByItsDestructor) {
  const auto functions = load("api");
  K atom = kj(1);
  K handle = functions.at("tensor")(atom);
  ASSERT_EQ(handle->t, type::foreign);
  const auto is_live = [&] {
    return serialised(functions.at("mapped")(handle)) == serialised(kb(1));
  };
  EXPECT_TRUE(is_live());
  items<Function>(handle)[0](handle);  // as q does when it drops the object
  EXPECT_FALSE(is_live());
  r0(atom);
}

// Each thread has a heap of its own, as under peach.
TEST(KxHost, ThreadsShareAHandle) {
  setm(1);
  K shared = call("tensor", vector_of<int64_t>(type::int64, {1, 2}));
  const int64_t id = items<K>(shared)[0]->j;
  const auto work = [id](int64_t step) {
    for (int i = 0; i < 500; ++i) {
      K sum = call("return", call("add", knk(2, knk(1, kj(id)), kj(step))));
      EXPECT_EQ(serialised(sum), serialised(vector_of<int64_t>(type::int64, {1 + step, 2 + step})));
    }
    m9();
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int64_t step = 0; step < 4; ++step) threads.emplace_back(work, step);
  }
  r0(call("free", shared));
}

// Every thread appends to one vector and trains one model, while making and freeing its own.
TEST(KxHost, ThreadsChangeSharedObjectsWithoutLosingUpdates) {
  constexpr int thread_count = 4;
  constexpr int rounds = 100;
  setm(1);
  const auto id_of = [](K handle) { return items<K>(handle)[0]->j; };
  const auto handle = [](int64_t id) { return knk(1, kj(id)); };
  const auto rows = [] {
    return knk(2, vector_of<float>(type::real, {1, 2}), vector_of<float>(type::real, {3, 4}));
  };
  const int64_t net = id_of(network());
  const int64_t optimizer = id_of(call("opt", knk(2, ks("adam"), handle(net))));
  const int64_t model = id_of(call(
      "model", knk(3, handle(net), call("loss", ks("ce")), call("addref", handle(optimizer)))));
  const int64_t vector = id_of(call("vector", ktn(type::list, 0)));

  const auto expect_success = [](K result) {
    EXPECT_NE(result->t, type::error) << result->s;
    r0(result);
  };
  const auto work = [&] {
    for (int i = 0; i < rounds; ++i) {
      expect_success(call("vector", knk(3, handle(vector), kj(-1), call("tensor", kj(1)))));
      expect_success(call("vector", handle(vector)));
      expect_success(
          call("run", knk(3, handle(model), rows(), vector_of<int64_t>(type::int64, {0, 1}))));
      expect_success(call("evaluate", knk(2, handle(model), rows())));
      expect_success(call("state", handle(model)));
      expect_success(call("obj", ktn(type::list, 0)));
      expect_success(call("free", network()));
    }
    m9();
  };
  {
    std::vector<std::jthread> threads(thread_count);
    for (auto& thread : threads) thread = std::jthread(work);
  }

  EXPECT_EQ(call("vector", handle(vector))->n, thread_count * rounds);
  const auto value_at = [](K dictionary, int index) {
    return items<K>(items<K>(dictionary)[1])[index];
  };
  K parameters = value_at(call("state", handle(optimizer)), 2);
  K buffers = items<K>(value_at(parameters->k, 5))[0];
  EXPECT_EQ(value_at(buffers, 0)->j, thread_count * rounds) << "the optimizer's count of steps";
}

}  // namespace
