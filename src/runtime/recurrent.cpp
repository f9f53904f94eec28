// Recurrent layers, for each RecurrentStep::Order. The gates come from two projections: the input's
// (W x, `projected`) and the hidden state's (U h + b, `recurrent`).
#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/binding.h"

namespace kiln::runtime {
namespace {

using Order = RecurrentStep::Order;

// The states of several rows, side by side. Only an LSTM uses `cell`.
struct States {
  float *hidden, *cell;
};

// A staggered layer's state starts with the number of its next tick, in a cache line of its own.
constexpr int64_t tick_floats = 16;

class BoundLayer {
 public:
  BoundLayer(const RecurrentStep& step, Binding& binding)
      : step_(step),
        from_(binding.slots[step.from]),
        to_(binding.to),
        first_state_(binding.slot_if_any(step.first_state)),
        first_projection_(binding.slot_if_any(step.first_projection)),
        width_(step.width),
        gates_(std::ssize(step.bias)),
        sequences_(from_.count / gates_ / (step.repeats_input ? 1 : step.steps)),
        matrix_(binding.matrices(step.weights, 1, step.bias, {})[0]),
        work_(matrix_.scratch_floats()) {
    // With the first hidden projection supplied, a single step has nothing to multiply.
    if (first_projection_ && step.steps == 1) {
      binding.weights_read.clear();
      binding.engine = kernels().name;
    }

    binding.need_scratch(work_ + rows_at_once * (2 * width_ + gates_));
  }

  void operator()(const Frame& frame) const {
    if (step_.order == Order::forwards || step_.order == Order::backwards) {
      const int64_t all = sequences_ * frame.batch;
      for (int64_t first = 0; first < all; first += rows_at_once) {
        run_in_order(frame, first, std::min(rows_at_once, all - first));
      }
      return;
    }
    for (int64_t input = 0; input < frame.batch; ++input) {
      step_.order == Order::staggered ? run_staggered(frame, input) : run_carried(frame, input);
    }
  }

 private:
  static constexpr int64_t rows_at_once = 64;

  // A GRU keeps the input and hidden projections apart. The other cells add them.
  bool adds_projections() const { return step_.cell != Cell::gru; }

  void multiply(const float* hidden, int64_t rows, const float* projected, int64_t stride,
                float* gates, float* scratch, bool backwards = false) const {
    matrix_.multiply({hidden, rows, gates, scratch, adds_projections() ? projected : nullptr,
                      stride, backwards});
  }

  // As `multiply`, for rows whose hidden projections (`recurrent`) are already computed.
  void combine_projections(const float* recurrent, int64_t rows, const float* projected,
                           int64_t stride, float* gates) const {
    if (!adds_projections()) return void(std::copy_n(recurrent, rows * gates_, gates));
    for (int64_t row = 0; row < rows; ++row) {
      kernels_.combine(Binary::add, recurrent + row * gates_, projected + row * stride, gates_,
                       gates + row * gates_);
    }
  }

  // Applies the cell: reads the states from row `old` on, and writes them from row `next` on.
  void finish(float* gates, int64_t rows, const float* projected, int64_t stride, States states,
              int64_t old = 0, int64_t next = 0) const {
    float* hidden = states.hidden + next * width_;
    if (step_.cell == Cell::lstm) {
      kernels_.lstm_cells(gates, rows, width_, states.cell + old * width_,
                          states.cell + next * width_, hidden);
    } else if (step_.cell == Cell::gru) {
      kernels_.gru_cells(projected, stride, gates, rows, width_, states.hidden + old * width_,
                         hidden);
    } else {
      kernels_.activate(step_.activation, gates, rows * width_, hidden);
    }
  }

  void start(const Frame& frame, int64_t input, int64_t sequence, States states,
             int64_t row) const {
    for (int64_t part = 0; part < (step_.cell == Cell::lstm ? 2 : 1); ++part) {
      float* target = (part == 0 ? states.hidden : states.cell) + row * width_;
      if (!first_state_) {
        std::fill_n(target, width_, 0.F);
        continue;
      }
      const float* given = frame.of(*first_state_, input) + (part * sequences_ + sequence) * width_;
      std::copy_n(given, width_, target);
    }
  }

  // The address of a step's output. `step == steps` gives that of the final cell state.
  float* result(const Frame& frame, int64_t input, int64_t sequence, int64_t step) const {
    const int64_t row =
        step < step_.steps ? sequence * step_.steps + step : sequences_ * step_.steps + sequence;
    return frame.at(to_) + input * to_.count + row * width_;
  }

  // Takes some of the batch's sequences through their steps together.
  void run_in_order(const Frame& frame, int64_t first, int64_t rows) const {
    const States states{frame.scratch + work_, frame.scratch + work_ + rows * width_};
    float* gates = states.cell + rows * width_;
    const int64_t stride = step_.steps * gates_;
    const auto each_row = [&](auto visit) {
      int64_t input = first / sequences_, sequence = first % sequences_;
      for (int64_t row = 0; row < rows; ++row) {
        visit(row, input, sequence);
        if (++sequence == sequences_) sequence = 0, ++input;
      }
    };
    each_row([&](int64_t row, int64_t input, int64_t sequence) {
      start(frame, input, sequence, states, row);
    });
    for (int64_t taken = 0; taken < step_.steps; ++taken) {
      const int64_t at = step_.order == Order::backwards ? step_.steps - 1 - taken : taken;
      const float* projected = frame.at(from_) + first * stride + at * gates_;
      if (taken == 0 && first_projection_) {
        combine_projections(frame.at(*first_projection_) + first * gates_, rows, projected, stride,
                            gates);
      } else {
        multiply(states.hidden, rows, projected, stride, gates, frame.scratch, taken % 2 == 1);
      }
      finish(gates, rows, projected, stride, states);
      each_row([&](int64_t row, int64_t input, int64_t sequence) {
        std::copy_n(states.hidden + row * width_, width_, result(frame, input, sequence, at));
      });
    }
    if (!step_.gives_cell) return;
    each_row([&](int64_t row, int64_t input, int64_t sequence) {
      std::copy_n(states.cell + row * width_, width_, result(frame, input, sequence, step_.steps));
    });
  }

  // For each sequence, a group keeps the first state and then the one after each step. The last
  // rows move first, since each overwrites the next.
  void run_staggered(const Frame& frame, int64_t input) const {
    const Tick& tick = frame.ticks[input];
    float* own = tick.state + step_.state;
    int64_t next_tick = 0;
    std::memcpy(&next_tick, own, sizeof next_tick);
    const bool has_run = std::exchange(next_tick, tick.number + 1) > tick.number;
    std::memcpy(own, &next_tick, sizeof next_tick);

    const int64_t steps = step_.steps, floats = (steps + 1) * width_;
    const int64_t stride = step_.repeats_input ? 0 : gates_;
    float* gates = frame.scratch + work_;
    for (int64_t sequence = 0; sequence < sequences_; ++sequence) {
      float* hidden = own + tick_floats + sequence * floats;
      const States states{hidden, hidden + sequences_ * floats};
      const float* projected = frame.of(from_, input) + sequence * (from_.count / sequences_);
      if (first_state_) start(frame, input, sequence, states, 0);
      for (int64_t end = has_run ? 0 : steps; end > 0; end -= rows_at_once) {
        const int64_t first = std::max<int64_t>(end - rows_at_once, 0);
        multiply(hidden + first * width_, end - first, projected + first * stride, stride, gates,
                 frame.scratch);
        finish(gates, end - first, projected + first * stride, stride, states, first, first + 1);
      }
      std::copy_n(hidden + width_, steps * width_, result(frame, input, sequence, 0));
      if (!step_.gives_cell) continue;
      std::copy_n(states.cell + steps * width_, width_, result(frame, input, sequence, steps));
    }
  }

  // A group's state holds the hidden projection for the next tick, then the hidden and cell states.
  void run_carried(const Frame& frame, int64_t input) const {
    const Tick& tick = frame.ticks[input];
    float* recurrent = tick.state + step_.state;
    float* hidden = recurrent + sequences_ * gates_;
    const States states{hidden, hidden + sequences_ * width_};
    float* gates = frame.scratch + work_;
    const float* projected = frame.of(from_, input);
    for (int64_t row = 0; tick.number == step_.delay && row < sequences_; ++row) {
      start(frame, input, row, states, row);
    }
    if (overlap(frame.phase, Phase::prepare)) {
      multiply(hidden, sequences_, nullptr, 0, recurrent, frame.scratch);
    }
    if (!overlap(frame.phase, Phase::answer)) return;
    for (int64_t row = 0; tick.number >= step_.delay && row < sequences_; ++row) {
      combine_projections(recurrent + row * gates_, 1, projected + row * gates_, 0, gates);
      finish(gates, 1, projected + row * gates_, 0, states, row, row);
    }
    std::copy_n(hidden, to_.count, result(frame, input, 0, 0));
  }

  const Kernels& kernels_ = kernels();
  RecurrentStep step_;
  Slot from_, to_;
  std::optional<Slot> first_state_, first_projection_;
  int64_t width_, gates_, sequences_;
  Matrix matrix_;
  int64_t work_;  // the scratch that the matrix needs
};

}  // namespace

int64_t RecurrentStep::state_floats(Order order, Cell cell, int64_t sequences, int64_t steps,
                                    int64_t width) {
  const int64_t parts = cell == Cell::lstm ? 2 : 1;
  if (order == Order::carried) return sequences * (gate_count(cell) + parts) * width;
  return order == Order::staggered ? tick_floats + sequences * parts * (steps + 1) * width : 0;
}

Run bind_step(const RecurrentStep& step, Binding& binding) { return BoundLayer(step, binding); }

}  // namespace kiln::runtime
