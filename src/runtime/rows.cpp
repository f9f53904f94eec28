// Steps that work on each element, or along each row.
#include <algorithm>
#include <array>

#include "runtime/binding.h"

namespace kiln::runtime {
namespace {

// This many elements at a time go through all of a chain's instructions, staying in the L1 cache.
constexpr int64_t chain_block = 256;

class BoundChain {
 public:
  BoundChain(const ElementwiseStep& step, Binding& binding) : to_(binding.to) {
    std::vector<Place> places;
    for (const auto& [from, start, is_scalar] : step.operands) {
      Slot slot = binding.slots[from];
      if (is_scalar) slot.constants = binding.kept(std::vector(chain_block, *slot.constants));
      places.push_back({is_scalar ? Place::scalar : Place::buffer, slot, start});
      spans_batch_ &= is_scalar || (!slot.constants && slot.count == to_.count);
    }
    for (const Instruction& instruction : step.instructions) {
      Bound& bound = instructions_.emplace_back(Bound{instruction.operation});
      for (size_t i = 0; i < instruction.arguments.size(); ++i) {
        bound.arguments.at(i) = places[instruction.arguments[i]];
      }
      places.push_back({Place::scratch, {}, (std::ssize(instructions_) - 1) * chain_block});
    }
    binding.need_scratch(std::ssize(instructions_) * chain_block);
  }

  void operator()(const Frame& frame) const {
    const int64_t count = spans_batch_ ? to_.count * frame.batch : to_.count;
    for (int64_t input = 0; input < (spans_batch_ ? 1 : frame.batch); ++input) {
      for (int64_t first = 0; first < count; first += chain_block) {
        run_block(frame, input, first, std::min(chain_block, count - first));
      }
    }
  }

 private:
  struct Place {
    enum Kind { buffer, scalar, scratch };

    Kind kind = scratch;
    Slot slot;
    int64_t start = 0;
  };

  struct Bound {
    decltype(Instruction::operation) operation;
    std::array<Place, 3> arguments;
  };

  void run_block(const Frame& frame, int64_t input, int64_t first, int64_t count) const {
    float* target = frame.scratch;
    for (const Bound& bound : instructions_) {
      const auto argument = [&](size_t i) -> const float* {
        const Place& place = bound.arguments[i];
        if (place.kind == Place::scratch) return frame.scratch + place.start;
        return frame.of(place.slot, input) +
               (place.kind == Place::scalar ? 0 : place.start + first);
      };
      if (&bound == &instructions_.back()) target = frame.at(to_) + input * to_.count + first;
      if (const auto* binary = std::get_if<Binary>(&bound.operation)) {
        kernels_.combine(*binary, argument(0), argument(1), count, target);
      } else if (const auto* activation = std::get_if<Activation>(&bound.operation)) {
        kernels_.activate(*activation, argument(0), count, target);
      } else if (std::holds_alternative<Instruction::Choose>(bound.operation)) {
        kernels_.choose(argument(0), argument(1), argument(2), count, target);
      } else {
        std::copy_n(reinterpret_cast<const int32_t*>(argument(0)), count, target);
      }
      if (&bound != &instructions_.back()) target += chain_block;
    }
  }

  const Kernels& kernels_ = kernels();
  Slot to_;
  std::vector<Bound> instructions_;
  bool spans_batch_ = true;  // whether the whole batch is one long run of elements
};

}  // namespace

Run bind_step(const ElementwiseStep& step, Binding& binding) { return BoundChain(step, binding); }

Run bind_step(const InterpolateStep& step, Binding& binding) {
  binding.weight_bytes +=
      (std::ssize(step.knots) + std::ssize(step.values)) * int64_t{sizeof(float)};
  const Curves curves{binding.kept(step.knots), step.features,
                      std::ssize(step.knots) / step.features,
                      std::ssize(step.values) / std::ssize(step.knots)};
  return [curves, values = binding.kept(step.values), from = binding.slots[step.from],
          to = binding.to, interpolate = kernels().interpolate](const Frame& frame) {
    interpolate(curves, values, frame.at(from), from.count / curves.features * frame.batch,
                frame.at(to));
  };
}

Run bind_step(const PoolStep& step, Binding& binding) {
  const Slot from = binding.slots[step.from];
  const Slot to = binding.to;
  const std::vector<int32_t>& rows = step.table.rows;
  const auto is_break = [](int32_t row, int32_t next) { return next != row + 1; };
  if (step.table.width == 1 && rows[0] >= 0 &&
      std::ranges::adjacent_find(rows, is_break) == rows.end()) {
    return [=, start = rows[0], taps = step.taps, factors = step.factors](const Frame& frame) {
      for (int64_t i = 0; i < frame.batch; ++i) {
        kernels().reduce_rows(frame.of(from, i) + start, to.count, taps, factors.data(),
                              frame.at(to) + i * to.count);
      }
    };
  }
  return [=, &step, pool = kernels().pool_rows](const Frame& frame) {
    float* target = frame.at(to);
    for (int64_t i = 0; i < frame.batch; ++i) {
      const int32_t* taps = step.table.rows.data();
      for (const float factor : step.factors) {
        pool(frame.of(from, i), taps, step.taps, step.table.width, factor, target);
        taps += step.taps;
        target += step.table.width;
      }
    }
  };
}

Run bind_step(const NormalizeStep& step, Binding& binding) {
  const int64_t width = std::ssize(step.scale);
  return [width, eps = step.eps, scale = binding.kept(step.scale),
          shift = step.shift.empty() ? nullptr : binding.kept(step.shift),
          from = binding.slots[step.from], to = binding.to,
          rows = binding.to.count / width](const Frame& frame) {
    const int64_t all = rows * frame.batch;
    shift ? kernels().layer_norm(frame.at(from), all, width, eps, scale, shift, frame.at(to))
          : kernels().rms_norm(frame.at(from), all, width, eps, scale, frame.at(to));
  };
}

Run bind_step(const SoftmaxStep& step, Binding& binding) {
  return [step, from = binding.slots[step.from], to = binding.to,
          rows = binding.to.count / step.width](const Frame& frame) {
    kernels().softmax(frame.at(from), rows * frame.batch, step.width, step.factor, step.as_log,
                      frame.at(to));
  };
}

}  // namespace kiln::runtime
