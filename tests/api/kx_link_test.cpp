// Which thread releases a linked vector, on KX's own allocator.
#include <gtest/gtest.h>

#include <string_view>
#include <thread>

#include "helpers/kx_api.h"

using namespace kdb;

namespace {

K counting_to(int64_t count) {
  K vector = ktn(type::int64, count);
  for (int64_t i = 0; i < count; ++i) items<int64_t>(vector)[i] = i + 1;
  return vector;
}

// A handle that belongs to no thread's heap.
int64_t id_of(K handle) { return items<int64_t>(handle)[1]; }

K on_handle(std::string_view name, int64_t id) {
  K handle = knk(1, kj(id));
  K result = kiln(name, handle);
  r0(handle);
  return result;
}

void on_another_thread(const auto& work) {
  setm(1);
  std::jthread([&] {
    work();
    m9();
  }).join();
}

TEST(KxLink, SharesTheVectorUntilTheLastViewGoes) {
  K vector = counting_to(4);
  const int64_t whole = id_of(kiln("link", vector));
  EXPECT_EQ(on_handle("sptr", whole)->j, reinterpret_cast<intptr_t>(items<int64_t>(vector)));
  const int64_t view = id_of(on_handle("detach", whole));
  on_handle("free", whole);
  EXPECT_EQ(vector->r, 1);
  on_handle("free", view);
  EXPECT_EQ(vector->r, 0);
}

TEST(KxLink, AnotherThreadLeavesTheReleaseToTheMainOne) {
  K vector = counting_to(4);
  const int64_t first = id_of(kiln("link", vector));
  const int64_t second = id_of(kiln("link", vector));
  on_another_thread([&] {
    on_handle("free", first);
    on_handle("free", second);
    on_handle("mapped", first);
  });
  EXPECT_EQ(vector->r, 2);
  EXPECT_EQ(on_handle("mapped", first)->g, 0);
  EXPECT_EQ(vector->r, 0);
}

TEST(KxLink, ATensorOutlivesTheThreadThatLinkedIt) {
  constexpr int64_t count = 100000;
  kiln("mapped", kj(0));  // the library is loaded on the main thread
  int64_t id = 0;
  on_another_thread([&] {
    K vector = counting_to(count);
    id = id_of(kiln("link", vector));
    EXPECT_EQ(vector->r, 0);
    r0(vector);
  });
  EXPECT_EQ(on_handle("tensor", id_of(on_handle("Sum", id)))->j, count * (count + 1) / 2);
  EXPECT_STREQ(on_handle("zeros", id)->s, "zeros: a linked tensor is read-only; clone it first");
  on_handle("free", id);
}

}  // namespace
