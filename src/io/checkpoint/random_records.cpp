#include "io/checkpoint/random_records.h"

#include <ATen/CPUGeneratorImpl.h>

#include <charconv>
#include <cstring>

#include "base/error.h"

namespace kiln::io {
namespace {

// libtorch checks two counters of the Mersenne Twister separately, but together they can send it
// past the end of its table.
bool twister_stays_in_table(const Tensor& state) {
  struct {
    uint64_t seed;
    uint32_t left;
    uint32_t seeded;
    uint64_t next;
  } start{};
  std::memcpy(&start, state.const_data_ptr(), sizeof start);
  return start.next <= at::MERSENNE_STATE_N && start.left + start.next <= at::MERSENNE_STATE_N + 1;
}

}  // namespace

std::string record_random_state(const Tensor& state) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string record;
  for (const uint8_t byte : std::span(state.const_data_ptr<uint8_t>(), state.nbytes())) {
    record += {digits[byte / 16], digits[byte % 16]};
  }
  return record;
}

at::Generator load_generator(std::string_view record) {
  at::Generator generator = at::detail::createCPUGenerator();
  const Tensor state = generator.get_state();
  bool is_valid = record.size() == 2 * state.nbytes();
  for (size_t i = 0; is_valid && i < state.nbytes(); ++i) {
    const char* pair = record.data() + 2 * i;
    is_valid = std::from_chars(pair, pair + 2, state.data_ptr<uint8_t>()[i], 16).ptr == pair + 2;
  }
  if (!is_valid || !twister_stays_in_table(state)) fail("its random state is not valid");
  generator.set_state(state);
  return generator;
}

}  // namespace kiln::io
