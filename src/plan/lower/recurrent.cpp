// LSTM, GRU and plain recurrent layers. The input's share of the gates is one product over all the
// steps, which a stream computes once for each; only the state's share is taken step by step.
#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

// One direction of one layer.
struct Cell {
  enum Kind { lstm, gru, plain };

  // Advances `rows` states, whose hidden and cell parts each lie side by side. `gates` is for its
  // work.
  void step(const float* projected, int64_t stride, int64_t rows, float* hidden, float* cell,
            float* gates, float* scratch, bool backwards) const {
    const int64_t all = gate_floats();
    matrix->multiply(
        {hidden, rows, gates, scratch, kind == gru ? nullptr : projected, stride, backwards});
    for (int64_t i = 0; i < rows; ++i, gates += all, hidden += width) {
      if (kind == lstm) kernels().lstm_cell(gates, width, cell + i * width, hidden);
      if (kind == gru) kernels().gru_cell(projected + i * stride, gates, width, hidden);
      if (kind == plain) std::copy_n(gates, width, hidden);
    }
  }

  int64_t gate_floats() const { return width * (kind == lstm ? 4 : kind == gru ? 3 : 1); }
  int64_t state_floats() const { return width * (kind == lstm ? 2 : 1); }

  Kind kind;
  int64_t width;
  std::shared_ptr<const Matrix> matrix;
};

class RecurrentLowering {
 public:
  explicit RecurrentLowering(const Layer& layer)
      : layer_(layer),
        name_(layer.module.kind().name),
        shape_{name_ == "lstm"  ? Cell::lstm
               : name_ == "gru" ? Cell::gru
                                : Cell::plain,
               layer.options.integer("hidden")},
        time_dim_(1 - layer.x.batch_dim),
        directions_(layer.options.flag("bi") ? 2 : 1) {}

  Value lower(Value x) const {
    for (int64_t level = 0; level < layer_.options.integer("layers"); ++level) {
      const Value projected = project(x, level);
      x = layer_.plan.carries ? carried(projected, level) : unrolled(projected, level);
    }
    return x;
  }

 private:
  Tensor parameter(const char* name, int64_t level, int64_t direction) const {
    const Tensor* found =
        layer_.module.parameters.find(text(name, "_l", level, direction == 1 ? "_reverse" : ""));
    return found ? *found : at::zeros({shape_.gate_floats()}, at::kFloat);
  }

  // The gates of both directions, side by side. A GRU's second bias goes through its reset gate.
  Value project(const Value& x, int64_t level) const {
    Tensors weights, biases;
    for (int64_t direction = 0; direction < directions_; ++direction) {
      weights.push_back(parameter("weight_ih", level, direction));
      biases.push_back(parameter("bias_ih", level, direction));
      if (shape_.kind != Cell::gru)
        biases.back() = biases.back() + parameter("bias_hh", level, direction);
    }
    return layer_.plan.dense("project", x, at::cat(weights), at::cat(biases));
  }

  Cell cell_of(int64_t level, int64_t direction) const {
    Cell cell = shape_;
    Matrix::Options options;
    if (cell.kind == Cell::plain) {
      options.activation.function =
          layer_.options.symbol("fn") == "tanh" ? Activation::tanh : Activation::relu;
    }
    cell.matrix = layer_.plan.matrix(
        parameter("weight_hh", level, direction),
        cell.kind == Cell::gru ? parameter("bias_hh", level, direction) : Tensor(), options);
    return cell;
  }

  Value output_like(Value projected) const {
    projected.sizes.back() = shape_.width * directions_;
    return layer_.plan.fresh(projected);
  }

  Value unrolled(const Value& projected, int64_t level) const {
    const Value x = layer_.plan.arranged(layer_.plan.whole(projected), {time_dim_, 2});
    const Value y = output_like(x);
    const Value work =
        layer_.plan.fresh(value_of_size({1, shape_.gate_floats() + 2 * shape_.width}));
    std::vector<Cell> cells;
    cells.reserve(directions_);
    for (int64_t direction = 0; direction < directions_; ++direction)
      cells.push_back(cell_of(level, direction));
    return layer_.plan.emit(
        name_, {x, work}, y,
        [cells, steps = x.sizes[time_dim_], from = x.buffer, to = y.buffer, in = x.sizes.back(),
         out = y.sizes.back(), working = work.buffer](const Frame& frame) {
          const int64_t width = cells[0].width;
          float* hidden = frame.at(working);
          float* cell = hidden + frame.batch * width;
          float* gates = cell + frame.batch * width;
          for (int64_t direction = 0; direction < std::ssize(cells); ++direction) {
            std::fill(hidden, gates, 0);
            for (int64_t done = 0; done < steps; ++done) {
              const int64_t step = direction == 0 ? done : steps - 1 - done;
              cells[direction].step(frame.at(from) + step * in + direction * cells[0].gate_floats(),
                                    steps * in, frame.batch, hidden, cell, gates, frame.scratch,
                                    done % 2 == 1);
              for (int64_t i = 0; i < frame.batch; ++i) {
                std::copy_n(hidden + i * width, width,
                            frame.at(to) + (i * steps + step) * out + direction * width);
              }
            }
          }
        });
  }

  Value carried(const Value& x, int64_t level) const {
    if (x.time_dim != time_dim_ || directions_ > 1) {
      fail("carry needs the ", name_,
           " to run forwards only, after layers that take one step at a time");
    }
    layer_.plan.has_carried = true;
    const Value y = output_like(x);
    const Value work = layer_.plan.fresh(value_of_size({1, shape_.gate_floats()}));
    const Cell cell = cell_of(level, 0);
    // A convolution before it has nothing to give for the first few ticks.
    const int64_t delay = layer_.plan.window - x.sizes[time_dim_];
    const int64_t offset = layer_.plan.reserve_state(cell.state_floats());
    return layer_.plan.emit(name_, {x, work}, y,
                            [cell, delay, offset, from = x.buffer, to = y.buffer,
                             gates = work.buffer](const Frame& frame) {
                              for (int64_t i = 0; i < frame.batch; ++i) {
                                float* hidden = frame.ticks[i].state + offset;
                                if (frame.ticks[i].number >= delay) {
                                  cell.step(frame.at(from) + i * cell.gate_floats(), 0, 1, hidden,
                                            hidden + cell.width, frame.at(gates), frame.scratch,
                                            false);
                                }
                                std::copy_n(hidden, cell.width, frame.at(to) + i * cell.width);
                              }
                            });
  }

  const Layer& layer_;
  const std::string& name_;
  const Cell shape_;
  const int64_t time_dim_, directions_;
};

Lowered lower_recurrent(const Layer& layer) {
  const int64_t batch_dim = layer.options.flag("batchfirst") ? 0 : 1;
  if (layer.inputs.size() > 1 || layer.x.rank() != 3 || layer.x.batch_dim != batch_dim) return {};
  const auto x = along(layer, {2});
  if (!x) return {};
  return RecurrentLowering(layer).lower(*x);
}

}  // namespace

void add_recurrent_rules(Rules& rules) {
  for (const char* name : {"lstm", "gru", "rnn"}) rules[name] = lower_recurrent;
}

}  // namespace kiln::plan
