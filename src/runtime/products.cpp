// Steps that multiply matrices.
#include <algorithm>

#include "runtime/binding.h"

namespace kiln::runtime {
namespace {

// One step of a recurrent layer, for several sequences whose states lie side by side.
struct BoundCell {
  // `projected` has each sequence's input gates at intervals of `stride`. `gates` is for its work.
  void step(const float* projected, int64_t stride, int64_t rows, float* hidden, float* cell_state,
            float* gates, float* scratch, bool backwards) const {
    matrix.multiply(
        {hidden, rows, gates, scratch, cell == Cell::gru ? nullptr : projected, stride, backwards});
    for (int64_t i = 0; i < rows; ++i, gates += gate_floats, hidden += width) {
      if (cell == Cell::lstm) arithmetic.lstm_cell(gates, width, cell_state + i * width, hidden);
      if (cell == Cell::gru) arithmetic.gru_cell(projected + i * stride, gates, width, hidden);
      if (cell == Cell::plain) std::copy_n(gates, width, hidden);
    }
  }

  Cell cell;
  int64_t width, gate_floats;
  Matrix matrix;
  const Kernels& arithmetic = kernels();
};

// Takes up to this many sequences through their steps together.
constexpr int64_t sequences_at_once = 64;

Run unrolled(const RecurrentStep& step, const BoundCell& cell, Binding& binding) {
  const Slot from = binding.slots[step.from];
  const int64_t width = cell.width;
  const int64_t stride = step.steps * cell.gate_floats;
  const int64_t in_input = from.count / stride;  // sequences
  const int64_t work = cell.matrix.scratch_floats();
  binding.need_scratch(work + sequences_at_once * (2 * width + cell.gate_floats));
  const auto first =
      step.first_state < 0 ? std::nullopt : std::optional(binding.slots[step.first_state]);
  return [=, to = binding.to, steps = step.steps, backwards = step.backwards,
          gives_cell = step.gives_cell](const Frame& frame) {
    for (int64_t done = 0; done < in_input * frame.batch; done += sequences_at_once) {
      const int64_t rows = std::min(sequences_at_once, in_input * frame.batch - done);
      float* hidden = frame.scratch + work;
      float* cell_state = hidden + rows * width;
      float* gates = cell_state + rows * width;
      std::fill(hidden, gates, 0.F);
      for (int64_t i = 0; first && i < rows; ++i) {
        const float* own = frame.of(*first, (done + i) / in_input) + (done + i) % in_input * width;
        std::copy_n(own, width, hidden + i * width);
        if (cell.cell != Cell::lstm) continue;
        std::copy_n(own + in_input * width, width, cell_state + i * width);
      }
      for (int64_t taken = 0; taken < steps; ++taken) {
        const int64_t at = backwards ? steps - 1 - taken : taken;
        cell.step(frame.at(from) + done * stride + at * cell.gate_floats, stride, rows, hidden,
                  cell_state, gates, frame.scratch, taken % 2 == 1);
        for (int64_t i = 0; !gives_cell && i < rows; ++i) {
          std::copy_n(hidden + i * width, width, frame.at(to) + ((done + i) * steps + at) * width);
        }
      }
      if (gives_cell) std::copy_n(cell_state, rows * width, frame.at(to) + done * width);
    }
  };
}

// A group's state has the layout of `first_state`.
Run carried(const RecurrentStep& step, int64_t offset, const BoundCell& cell, Binding& binding) {
  const Slot from = binding.slots[step.from];
  const int64_t work = cell.matrix.scratch_floats();
  binding.need_scratch(work + from.count);
  const auto first =
      step.first_state < 0 ? std::nullopt : std::optional(binding.slots[step.first_state]);
  return [=, to = binding.to, delay = step.delay,
          rows = from.count / cell.gate_floats](const Frame& frame) {
    for (int64_t i = 0; i < frame.batch; ++i) {
      const Tick& tick = frame.ticks[i];
      float* hidden = tick.state + offset;
      if (first && tick.number == delay) std::copy_n(frame.of(*first, i), first->count, hidden);
      if (tick.number >= delay) {
        cell.step(frame.at(from) + i * from.count, cell.gate_floats, rows, hidden,
                  hidden + to.count, frame.scratch + work, frame.scratch, false);
      }
      std::copy_n(hidden, to.count, frame.at(to) + i * to.count);
    }
  };
}

Run multiplied_patches(const LinearStep& step, const RowTable& table, std::vector<Matrix> matrices,
                       Binding& binding) {
  // The patches of so many rows are laid side by side at a time.
  constexpr int64_t tile = 64;
  const int64_t groups = step.groups;
  const int64_t out = std::ssize(step.bias) / groups;
  const int64_t patch = std::ssize(step.weights) / std::ssize(step.bias);
  const int64_t rows = binding.to.count / (groups * out);
  const int64_t work = matrices[0].scratch_floats();
  binding.need_scratch(work + tile * patch);
  const auto addend = step.addend < 0 ? std::nullopt : std::optional(binding.slots[step.addend]);
  return [=, matrices = std::move(matrices), from = binding.slots[step.from], to = binding.to,
          pieces = patch / table.width, gather = kernels().gather_rows](const Frame& frame) {
    float* patches = frame.scratch + work;
    for (int64_t first = 0; first < rows * frame.batch; first += tile) {
      const int64_t end = std::min(first + tile, rows * frame.batch);
      for (int64_t group = 0; group < groups; ++group) {
        for (int64_t next = first, run = 0; next < end; next += run) {
          const int64_t within = next % rows;
          run = std::min(end - next, rows - within);
          gather(frame.of(from, next / rows), table.width,
                 table.rows.data() + (group * rows + within) * pieces, run * pieces, table.width,
                 patches + (next - first) * patch);
        }
        const int64_t at = (first * groups + group) * out;
        matrices[group].multiply({patches, end - first, frame.at(to) + at, frame.scratch,
                                  addend ? frame.at(*addend) + at : nullptr, groups * out});
      }
    }
  };
}

}  // namespace

Run bind_step(const LinearStep& step, Binding& binding) {
  const int64_t out = std::ssize(step.bias);
  const size_t weights = step.weights.size() / step.groups;
  const size_t biases = out / step.groups;
  std::vector<Matrix> matrices;
  matrices.reserve(step.groups);
  for (int64_t group = 0; group < step.groups; ++group) {
    matrices.push_back(binding.matrix(
        std::span(step.weights).subspan(group * weights, weights),
        std::span(step.bias).subspan(group * biases, biases),
        {.activation = step.activation, .expects_zeros = step.expects_zeros, .y_stride = out}));
  }
  if (step.patches) return multiplied_patches(step, *step.patches, std::move(matrices), binding);
  const auto addend = step.addend < 0 ? std::nullopt : std::optional(binding.slots[step.addend]);
  return [matrix = std::move(matrices[0]), from = binding.slots[step.from], to = binding.to, addend,
          out, rows = binding.to.count / out](const Frame& frame) {
    matrix.multiply({frame.at(from), rows * frame.batch, frame.at(to), frame.scratch,
                     addend ? frame.at(*addend) : nullptr, out});
  };
}

Run bind_step(const ProductStep& step, Binding& binding) {
  binding.multiplies = true;
  const Product product({.m = step.columns,
                         .n = step.rows,
                         .k = step.inner,
                         .lda = step.right.stride,
                         .ldb = step.left.stride,
                         .ldc = step.columns});
  return [step, product, left = binding.slots[step.left.from],
          right = binding.slots[step.right.from], to = binding.to](const Frame& frame) {
    float* target = frame.at(to);
    for (int64_t i = 0; i < frame.batch; ++i) {
      for (size_t pair = 0; pair < step.left.starts.size(); ++pair) {
        product(frame.of(right, i) + step.right.starts[pair],
                frame.of(left, i) + step.left.starts[pair], target);
        target += int64_t{step.rows} * step.columns;
      }
    }
  };
}

Run bind_step(const RecurrentStep& step, Binding& binding) {
  const BoundCell cell{step.cell, std::ssize(step.weights) / std::ssize(step.bias),
                       std::ssize(step.bias),
                       binding.matrix(step.weights, step.bias, {.activation = step.activation})};
  return step.state ? carried(step, *step.state, cell, binding) : unrolled(step, cell, binding);
}

}  // namespace kiln::runtime
