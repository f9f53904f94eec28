#include "runtime/executable.h"

#include <algorithm>

#include "runtime/binding.h"

namespace kiln::runtime {
namespace {

int64_t bytes_of_weights(const Program& program) {
  size_t count = 0;
  for (const Step& step : program.steps) {
    if (const auto* linear = std::get_if<LinearStep>(&step.work)) count += linear->weights.size();
    if (const auto* cell = std::get_if<RecurrentStep>(&step.work)) count += cell->weights.size();
  }
  return static_cast<int64_t>(count * sizeof(float));
}

const float* copied_to(WeightStore& store, std::span<const float> numbers) {
  const std::span<float> copy = store.zeros<float>(numbers.size());
  std::ranges::copy(numbers, copy.begin());
  return copy.data();
}

}  // namespace

Matrix Binding::matrix(std::span<const float> weights, std::span<const float> bias,
                       Matrix::Options options) {
  options.precision = precision;
  Matrix packed(weights, bias, options, store);
  weight_bytes += packed.bytes();
  multiplies = true;
  need_scratch(packed.scratch_floats());
  return packed;
}

const float* Binding::kept(std::span<const float> numbers) { return copied_to(store, numbers); }

Executable::Executable(Program program, const std::vector<External>& externals)
    : store_(bytes_of_weights(program)),
      reports_(std::move(program.reports)),
      buffer_floats_(program.buffer_floats),
      state_floats_(program.state_floats) {
  std::vector<Slot> slots;
  slots.reserve(program.buffers.size());
  for (const Buffer& buffer : program.buffers) {
    const bool is_constant = !buffer.constants.empty();
    slots.push_back(
        {buffer.offset, buffer.count, is_constant ? copied_to(store_, buffer.constants) : nullptr});
  }
  for (const int buffer : program.inputs) inputs_.push_back(slots[buffer]);
  for (const int buffer : program.outputs) outputs_.push_back(slots[buffer]);

  for (size_t i = 0; i < program.steps.size(); ++i) {
    const Step step = std::move(program.steps[i]);  // frees its plain weights once they are packed
    Binding binding{slots, externals, store_, program.precision, slots[step.to]};
    steps_.push_back(
        std::visit([&](const auto& work) { return bind_step(work, binding); }, step.work));
    scratch_floats_ = std::max(scratch_floats_, (binding.scratch_floats + 15) / 16 * 16);
    can_fail_ |= binding.can_fail;
    StepReport& report = reports_[i];
    report.weight_bytes = binding.weight_bytes;
    if (!report.engine.empty()) continue;
    report.engine = binding.multiplies && uses_libxsmm() ? "libxsmm" : kernels().name;
  }
}

}  // namespace kiln::runtime
