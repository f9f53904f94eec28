// Prints one core's peak float32 FLOP/s, and the bytes a second at which it reads BYTES over and
// over, from whichever cache holds them. Usage: scoring_limits BYTES. Compile with -march=native.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

namespace {

#ifdef __AVX512F__
constexpr size_t vector_bytes = 64;
#else
constexpr size_t vector_bytes = 32;
#endif
using Vector = float __attribute__((vector_size(vector_bytes)));

// Enough independent sums to hide the latency of an FMA, and few enough to stay in registers.
constexpr size_t chains = 12;

// The best of many short timings: other load can only add to one.
template <class Work>
double best_seconds(const Work& work) {
  using Clock = std::chrono::steady_clock;
  auto best = Clock::duration::max();
  for (int i = 0; i < 40; ++i) {
    const auto start = Clock::now();
    work();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double>(best).count();
}

double flop_rate() {
  constexpr size_t repeats = 200'000;
  const double seconds = best_seconds([] {
    Vector sums[chains] = {}, factor = {};
    // An empty asm makes a value unknown and needed, so that the compiler keeps the work.
    asm volatile("" : "+v"(factor));
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
#pragma GCC unroll chains
      for (size_t i = 0; i < chains; ++i) {
        sums[i] = sums[i] * factor + factor;
        asm volatile("" : "+v"(sums[i]));
      }
    }
  });
  return 2.0 * repeats * chains * vector_bytes / sizeof(float) / seconds;
}

double bandwidth(size_t bytes) {
  struct Block {
    Vector vectors[chains];
  };
  const std::vector<Block> blocks(bytes / sizeof(Block) + 1);
  const size_t size = blocks.size() * sizeof(Block), repeats = 50'000'000 / size + 1;
  const double seconds = best_seconds([&] {
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
      for (const Block& block : blocks) {
#pragma GCC unroll chains
        for (size_t i = 0; i < chains; ++i) asm volatile("" : : "v"(block.vectors[i]));
      }
      asm volatile("" : : : "memory");
    }
  });
  return static_cast<double>(size * repeats) / seconds;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: scoring_limits BYTES\n";
    return 1;
  }
  std::cout << flop_rate() << ' ' << bandwidth(std::stoul(arguments[1])) << '\n';
}
