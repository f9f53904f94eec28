#include "runtime/placement.h"

#include <algorithm>
#include <map>

namespace kiln::runtime {
namespace {

template <class Work>
std::vector<int> buffers_read_by(const Work& work) {
  std::vector<int> buffers;
  if constexpr (std::same_as<Work, JoinStep>) {
    for (const auto& stretch : work.stretches) buffers.push_back(stretch.from);
  } else if constexpr (std::same_as<Work, ElementwiseStep>) {
    for (const auto& operand : work.operands) buffers.push_back(operand.from);
  } else if constexpr (std::same_as<Work, ProductStep>) {
    buffers = {work.left.from, work.right.from};
  } else if constexpr (std::same_as<Work, LinearStep>) {
    buffers = {work.from, work.addend};
  } else if constexpr (std::same_as<Work, RecurrentStep>) {
    buffers = {work.from, work.first_state, work.first_projection};
  } else if constexpr (std::same_as<Work, ExternalStep>) {
    buffers = work.from;
  } else {
    buffers = {work.from};
  }
  std::erase(buffers, -1);
  return buffers;
}

}  // namespace

// First fit: each buffer takes the lowest offset that is free from its write to its last read.
void place_buffers(Program& program) {
  std::vector<size_t> last_read(program.buffers.size());
  for (size_t i = 0; i < program.steps.size(); ++i) {
    const auto reads =
        std::visit([](const auto& work) { return buffers_read_by(work); }, program.steps[i].work);
    for (const int buffer : reads) last_read[buffer] = i;
  }
  for (const int buffer : program.outputs) last_read[buffer] = program.steps.size();

  const auto room_for = [&](int buffer) { return (program.buffers[buffer].count + 15) / 16 * 16; };
  std::map<int64_t, int> live;
  const auto place = [&](int buffer) {
    int64_t offset = 0;
    for (const auto& [start, other] : live) {
      if (start - offset >= room_for(buffer)) break;
      offset = start + room_for(other);
    }
    live[program.buffers[buffer].offset = offset] = buffer;
    program.buffer_floats = std::max(program.buffer_floats, offset + room_for(buffer));
  };
  std::ranges::for_each(program.inputs, place);
  for (size_t i = 0; i < program.steps.size(); ++i) {
    const int to = program.steps[i].to;
    if (std::ranges::none_of(live, [&](const auto& entry) { return entry.second == to; }))
      place(to);
    std::erase_if(live, [&](const auto& entry) { return last_read[entry.second] <= i; });
  }
}

}  // namespace kiln::runtime
