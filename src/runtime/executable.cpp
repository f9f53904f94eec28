#include "runtime/executable.h"

#include <algorithm>

#include "os/memory.h"
#include "runtime/binding.h"

namespace kiln::runtime {
namespace {

int64_t bytes_of_weights(const Program& program) {
  size_t count = 0;
  for (const std::vector<float>& weights : program.weights) count += weights.size();
  return static_cast<int64_t>(count * sizeof(float));
}

const float* copied_to(WeightStore& store, std::span<const float> numbers) {
  const std::span<float> copy = store.zeros<float>(numbers.size());
  std::ranges::copy(numbers, copy.begin());
  return copy.data();
}

}  // namespace

std::vector<Matrix> Binding::matrices(int weights, int64_t groups, std::span<const float> bias,
                                      Matrix::Options options) {
  const size_t outputs = bias.size() / groups;
  std::vector<PackedWeights>& by_group = packed[weights];
  if (by_group.empty()) {
    const std::vector<float> plain = std::move(program.weights[weights]);  // is freed once packed
    const size_t each = plain.size() / groups;
    for (int64_t group = 0; group < groups; ++group) {
      by_group.push_back(pack_weights(std::span(plain).subspan(group * each, each),
                                      static_cast<int64_t>(outputs), program.precisions, store));
      weight_bytes += std::ssize(by_group.back().bytes);
    }
  }
  std::vector<Matrix> result;
  for (const PackedWeights& own : by_group) {
    const Matrix& matrix =
        result.emplace_back(own, bias.subspan(result.size() * outputs, outputs), options, store);
    need_scratch(matrix.scratch_floats());
    weights_read.push_back(own.bytes);
    engine = matrix.engine();
  }
  return result;
}

const float* Binding::kept(std::span<const float> numbers) { return copied_to(store, numbers); }

Executable::Executable(Program program, const std::vector<External>& externals)
    : store_(bytes_of_weights(program)),
      program_(std::move(program)),
      packed_(program_.weights.size()),
      reports_(program_.reports) {
  std::vector<Slot> slots;
  slots.reserve(program_.buffers.size());
  for (const Buffer& buffer : program_.buffers) {
    const bool is_constant = !buffer.constants.empty();
    slots.push_back(
        {buffer.offset, buffer.count, is_constant ? copied_to(store_, buffer.constants) : nullptr});
  }
  for (const int buffer : program_.inputs) inputs_.push_back(slots[buffer]);
  for (const int buffer : program_.outputs) outputs_.push_back(slots[buffer]);

  steps_.reserve(program_.steps.size());
  for (size_t i = 0; i < program_.steps.size(); ++i) {
    const Step& step = program_.steps[i];
    Binding binding{program_, slots, externals, packed_, store_, slots[step.to]};
    steps_.push_back(
        std::visit([&](const auto& work) { return bind_step(work, binding); }, step.work));
    for (const Phase phase : {Phase::prepare, Phase::answer, Phase::both}) {
      if (overlap(phase, step.phase)) by_phase_[static_cast<int>(phase)].push_back(&steps_.back());
    }
    if (step.phase == Phase::answer) {
      std::ranges::copy(binding.weights_read, std::back_inserter(answer_weights_));
    }
    scratch_floats_ = std::max(scratch_floats_, (binding.scratch_floats + 15) / 16 * 16);
    can_fail_ |= binding.can_fail;
    StepReport& report = reports_[i];
    report.weight_bytes = binding.weight_bytes;
    report.phase = step.phase;
    if (report.engine.empty()) report.engine = binding.engine;
  }
}

Program Executable::program() const {
  Program whole = program_;
  for (size_t i = 0; i < packed_.size(); ++i) {
    for (const PackedWeights& group : packed_[i]) unpack_weights(group, whole.weights[i]);
  }
  return whole;
}

void Executable::fetch_answer_weights() const {
  // Fetching more than fits in L2 would evict what was just fetched.
  static const size_t most = std::max(level_2_cache_bytes(), size_t{512} << 10) / 4 * 3;
  size_t room = most;
  for (const std::span<const std::byte> weights : answer_weights_) {
    const size_t count = std::min(room, weights.size());
    // Real loads, since a processor may ignore a prefetch.
    const auto* bytes = reinterpret_cast<const volatile char*>(weights.data());
    for (size_t i = 0; i < count; i += 64) static_cast<void>(bytes[i] + 0);
    room -= count;
  }
}

}  // namespace kiln::runtime
