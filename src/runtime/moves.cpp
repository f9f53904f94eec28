// Steps that move values without computing any.
#include <algorithm>

#include "base/error.h"
#include "runtime/binding.h"

namespace kiln::runtime {

Run bind_step(const GatherStep& step, Binding& binding) {
  return [&table = step.table, from = binding.slots[step.from], to = binding.to,
          gather = kernels().gather_rows](const Frame& frame) {
    for (int64_t i = 0; i < frame.batch; ++i) {
      gather(frame.of(from, i), table.width, table.rows.data(), std::ssize(table.rows), table.width,
             frame.at(to) + i * to.count);
    }
  };
}

Run bind_step(const JoinStep& step, Binding& binding) {
  struct Stretch {
    std::optional<Slot> from;
    int32_t start, count;
  };
  std::vector<Stretch> stretches;
  stretches.reserve(step.stretches.size());
  for (const auto& [from, start, count] : step.stretches) {
    stretches.push_back({binding.slot_if_any(from), start, count});
  }
  return [stretches = std::move(stretches), to = binding.to](const Frame& frame) {
    float* target = frame.at(to);
    for (int64_t i = 0; i < frame.batch; ++i) {
      for (const auto& [from, start, count] : stretches) {
        target = from ? std::copy_n(frame.of(*from, i) + start, count, target)
                      : std::fill_n(target, count, 0.F);
      }
    }
  };
}

Run bind_step(const LookupStep& step, Binding& binding) {
  binding.can_fail = true;
  binding.weight_bytes += std::ssize(step.table) * int64_t{sizeof(float)};
  return [table = step.table.data(), rows = std::ssize(step.table) / step.width, width = step.width,
          from = binding.slots[step.from], to = binding.to](const Frame& frame) {
    const std::span indices(reinterpret_cast<const int32_t*>(frame.at(from)),
                            from.count * frame.batch);
    for (const int32_t index : indices) {
      if (index >= 0 && index < rows) continue;
      fail("embed has ", counted(rows, "row"), ", and got the index ", index);
    }
    kernels().gather_rows(table, width, indices.data(), std::ssize(indices), width, frame.at(to));
  };
}

Run bind_step(const RingBufferStep& step, Binding& binding) {
  return [step, from = binding.slots[step.from], to = binding.to](const Frame& frame) {
    const int64_t size = step.steps * step.width;
    const bool writes = overlap(frame.phase, step.written), reads = overlap(frame.phase, step.read);
    // A value that is only passed between phases need not be stored if both run together.
    const bool passes_through = step.steps == 1 && frame.phase == Phase::both;
    float* target = frame.at(to);
    if (passes_through && from.offset == to.offset) return;
    for (int64_t i = 0; i < frame.batch; ++i) {
      const Tick& tick = frame.ticks[i];
      const float* given = frame.of(from, i) + step.start;
      const int64_t newest = step.steps == 1 ? 0 : tick.number % step.steps * step.width;
      if (writes && !passes_through && tick.number >= step.delay) {
        std::copy_n(given, step.width, tick.state + step.state + newest);
      }
      if (!reads) continue;
      const float* ring = passes_through ? given : tick.state + step.state;
      for (const auto& [start, count] : step.stretches) {
        int64_t first = newest + step.width + start;
        if (first >= size) first -= size;
        const int64_t before_end = std::min(count, size - first);
        target = std::copy_n(ring + first, before_end, target);
        target = std::copy_n(ring, count - before_end, target);
      }
    }
  };
}

Run bind_step(const ExternalStep& step, Binding& binding) {
  binding.can_fail = true;
  std::vector<Slot> from;
  from.reserve(step.from.size());
  for (const int buffer : step.from) from.push_back(binding.slots[buffer]);
  return [from = std::move(from), to = binding.to,
          function = binding.externals[step.function]](const Frame& frame) {
    std::vector<const float*> operands;
    operands.reserve(from.size());
    for (const Slot& slot : from) operands.push_back(frame.at(slot));
    function(operands, frame.batch, frame.at(to));
  };
}

}  // namespace kiln::runtime
