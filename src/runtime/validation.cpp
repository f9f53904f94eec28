#include "runtime/validation.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/overloaded.h"

namespace kiln::runtime {
namespace {

// Holds a product of four sizes, each of which has been found to fit 32 bits.
__extension__ using Wide = __int128;

bool is_size(int64_t number) { return number >= 1 && number <= INT32_MAX; }
bool is_phase(Phase phase) { return phase >= Phase::prepare && phase <= Phase::both; }
bool is_activation(const Activation& given) { return given.function <= Activation::round; }

// Whether `count` items from `start` on lie within `size`.
bool lies_within(int64_t start, Wide count, Wide size) {
  return start >= 0 && count >= 1 && start + count <= size;
}

int phase_bits(Phase phase) { return static_cast<int>(phase); }

class ProgramCheck {
 public:
  explicit ProgramCheck(const Program& program)
      : program_(program), computed_in_(program.buffers.size()), shapes_(program.weights.size()) {}

  void run() {
    need(program_.reports.size() == program_.steps.size(), "reports");
    const auto [weights, arithmetic] = program_.precisions;
    need(weights <= Precision::int8 && arithmetic <= Precision::int8, "precisions");
    for (const Buffer& buffer : program_.buffers) {
      need(is_size(buffer.count), "buffers");
      need(buffer.constants.empty() || std::ssize(buffer.constants) == buffer.count, "constants");
    }
    need(!program_.inputs.empty() && !program_.outputs.empty(), "inputs and outputs");
    for (const int input : program_.inputs) write(input, Phase::answer);

    for (const Step& step : program_.steps) {
      step_ = &step;
      need(is_phase(step.phase), "phase");
      reads_in_ = writes_in_ = step.phase;
      result_count_ = buffer(step.to).count;
      writes_in_place_ = false;
      std::visit([this](const auto& work) { check(work); }, step.work);
      if (writes_in_place_) {
        computed_in_[step.to] |= phase_bits(writes_in_);
      } else {
        write(step.to, writes_in_);
      }
    }

    step_ = nullptr;
    reads_in_ = Phase::answer;
    for (const int output : program_.outputs) computed(output);
    need(state_floats_ == program_.state_floats, "state");
    need(std::ranges::count(shapes_, Shape()) == 0, "weights");
  }

 private:
  using Shape = std::pair<int64_t, int64_t>;  // of weights: their groups, and all their outputs

  void need(bool holds, const char* what) const {
    if (holds) return;
    if (!step_) fail("the plan is inconsistent in its ", what);
    fail("step ", step_ - program_.steps.data(), " of the plan is inconsistent in its ", what);
  }

  const Buffer& buffer(int number) const {
    need(number >= 0 && number < std::ssize(program_.buffers), "buffers");
    return program_.buffers[number];
  }

  void write(int number, Phase phase) {
    need(buffer(number).constants.empty() && computed_in_[number] == 0, "result");
    computed_in_[number] = phase_bits(phase);
  }

  // `computed` and `readable` give an operand's size. Only `readable` accepts a constant.
  int64_t computed(int number) const {
    const int64_t count = buffer(number).count;
    need((computed_in_[number] & phase_bits(reads_in_)) == phase_bits(reads_in_), "order");
    return count;
  }
  int64_t readable(int number) const {
    return buffer(number).constants.empty() ? computed(number) : buffer(number).count;
  }

  void check_table(const RowTable& table, int from) const {
    need(is_size(table.width) && is_size(std::ssize(table.rows)), "table");
    const auto [lowest, highest] = std::ranges::minmax(table.rows);
    need(lowest >= -1 && (Wide{highest} + 1) * table.width <= readable(from), "table");
  }

  // Gives the number of inputs that each output has.
  int64_t check_weights(int number, int64_t groups, int64_t outputs) {
    need(number >= 0 && number < std::ssize(program_.weights), "weights");
    need(is_size(groups) && is_size(outputs) && outputs % groups == 0, "bias");
    const int64_t count = std::ssize(program_.weights[number]);
    need(count % outputs == 0 && is_size(count / outputs), "weights");
    // Shared weights are packed once, for the first step that has them.
    const Shape earlier = std::exchange(shapes_[number], {groups, outputs});
    need(earlier == Shape() || earlier == shapes_[number], "weights");
    return count / outputs;
  }

  // Each step's state follows the previous one's.
  void claim_state(int64_t start, Wide floats) {
    need(start == state_floats_ && start + floats <= Wide{1} << 40, "state");
    state_floats_ += static_cast<int64_t>(floats);
  }

  void check(const GatherStep& step) const {
    check_table(step.table, step.from);
    need(std::ssize(step.table.rows) * step.table.width == result_count_, "size");
  }

  void check(const JoinStep& step) const {
    int64_t total = 0;
    for (const auto& [from, start, count] : step.stretches) {
      need(from == -1 ? count >= 1 : lies_within(start, count, readable(from)), "stretches");
      total += count;
    }
    need(total == result_count_, "size");
  }

  void check(const LinearStep& step) {
    const int64_t outputs = std::ssize(step.bias);
    const int64_t inputs = check_weights(step.weights, step.groups, outputs);
    need(is_activation(step.activation), "activation");
    need(result_count_ % outputs == 0, "size");
    need(step.addend == -1 || computed(step.addend) == result_count_, "addend");
    const Wide read = Wide{result_count_ / outputs} * step.groups * inputs;
    if (!step.patches) return need(step.groups == 1 && computed(step.from) == read, "input");
    const RowTable& patches = *step.patches;
    check_table(patches, step.from);
    need(inputs % patches.width == 0 && Wide{std::ssize(patches.rows)} * patches.width == read,
         "table");
  }

  void check(const ElementwiseStep& step) const {
    for (const auto& [from, start, is_scalar] : step.operands) {
      need(is_scalar ? !buffer(from).constants.empty()
                     : lies_within(start, result_count_, readable(from)),
           "operands");
    }
    need(!step.instructions.empty(), "instructions");
    int64_t known = std::ssize(step.operands);
    for (const auto& [operation, arguments] : step.instructions) {
      const int arity =
          std::visit(Overloaded{[](const Activation& own) { return is_activation(own) ? 1 : -1; },
                                [](Binary own) { return own <= Binary::differs ? 2 : -1; },
                                [](Instruction::Choose) { return 3; },
                                [](Instruction::FromIndices) { return 1; }},
                     operation);
      need(std::ssize(arguments) == arity, "instructions");
      for (const int argument : arguments) need(argument >= 0 && argument < known, "instructions");
      ++known;
    }
  }

  void check(const PoolStep& step) const {
    check_table(step.table, step.from);
    const Wide results = std::ssize(step.factors);
    need(is_size(step.taps) && results * step.taps == std::ssize(step.table.rows), "table");
    need(results * step.table.width == result_count_, "size");
  }

  void check_rows(int from, int64_t width) const {
    need(is_size(width) && result_count_ % width == 0 && computed(from) == result_count_, "size");
  }

  void check(const NormalizeStep& step) const {
    check_rows(step.from, std::ssize(step.scale));
    need(step.shift.empty() || step.shift.size() == step.scale.size(), "shift");
  }

  void check(const SoftmaxStep& step) const { check_rows(step.from, step.width); }

  void check_matrices(const ProductStep::Matrices& matrices, int64_t rows, int64_t columns) const {
    const int64_t size = readable(matrices.from);
    need(matrices.stride >= columns, "strides");
    for (const int32_t start : matrices.starts) {
      need(lies_within(start, Wide{rows - 1} * matrices.stride + columns, size), "matrices");
    }
  }

  void check(const ProductStep& step) const {
    const Wide pairs = std::ssize(step.left.starts);
    need(is_size(step.rows) && is_size(step.inner) && is_size(step.columns) &&
             pairs == std::ssize(step.right.starts) &&
             pairs * step.rows * step.columns == result_count_,
         "size");
    check_matrices(step.left, step.rows, step.inner);
    step.is_transposed ? check_matrices(step.right, step.columns, step.inner)
                       : check_matrices(step.right, step.inner, step.columns);
  }

  void check(const LookupStep& step) const {
    need(is_size(step.width) && std::ssize(step.table) % step.width == 0, "table");
    need(computed(step.from) * step.width == result_count_, "size");
  }

  void check(const InterpolateStep& step) const {
    const int64_t knots = std::ssize(step.knots), values = std::ssize(step.values);
    need(is_size(step.features) && knots % step.features == 0 && knots / step.features >= 2 &&
             values % knots == 0,
         "knots");
    const int64_t given = computed(step.from);
    need(given % step.features == 0 && Wide{given} * (values / knots) == result_count_, "size");
  }

  void check(const RecurrentStep& step) {
    using Order = RecurrentStep::Order;
    const int64_t gates = std::ssize(step.bias);
    need(step.cell <= Cell::plain && step.order <= Order::carried && is_activation(step.activation),
         "cell");
    need(is_size(step.steps) && check_weights(step.weights, 1, gates) == step.width &&
             gates == gate_count(step.cell) * step.width,
         "weights");
    need((!step.gives_cell || step.cell == Cell::lstm) &&
             (!step.repeats_input || step.order == Order::staggered) &&
             (step.order != Order::carried || (step.steps == 1 && step_->phase == Phase::both)),
         "options");
    if (step.order == Order::carried) reads_in_ = writes_in_ = Phase::answer;
    const int64_t given = computed(step.from);
    const int64_t in_sequence = gates * (step.repeats_input ? 1 : step.steps);
    const int64_t sequences = given / in_sequence;
    need(given % in_sequence == 0 &&
             Wide{sequences} * (step.steps + step.gives_cell) * step.width == result_count_,
         "size");
    need(step.first_projection == -1 || computed(step.first_projection) == sequences * gates,
         "first state");
    const int64_t parts = step.cell == Cell::lstm ? 2 : 1;
    need(step.first_state == -1 || readable(step.first_state) == parts * sequences * step.width,
         "first state");
    claim_state(step.state, RecurrentStep::state_floats(step.order, step.cell, sequences,
                                                        step.steps, step.width));
  }

  void check(const RingBufferStep& step) {
    need(is_phase(step.written) && is_phase(step.read) &&
             (phase_bits(step.written) | phase_bits(step.read)) == phase_bits(step_->phase),
         "phase");
    reads_in_ = step.written;
    writes_in_ = step.read;
    need(is_size(step.steps) && lies_within(step.start, step.width, computed(step.from)), "input");
    claim_state(step.state, Wide{step.steps} * step.width);
    Wide total = 0;
    for (const auto& [start, count] : step.stretches) {
      need(lies_within(start, count, Wide{step.steps} * step.width), "stretches");
      total += count;
    }
    writes_in_place_ = step_->to == step.from;
    need(total == result_count_ && (!writes_in_place_ || step.steps == 1), "size");
  }

  void check(const ExternalStep&) const { need(false, "operation"); }

  const Program& program_;
  std::vector<int> computed_in_;  // for each buffer, the phases in which it has its values so far
  std::vector<Shape> shapes_;
  int64_t state_floats_ = 0;

  // These describe the step being checked.
  const Step* step_ = nullptr;
  Phase reads_in_ = Phase::answer, writes_in_ = Phase::answer;
  int64_t result_count_ = 0;
  bool writes_in_place_ = false;
};

}  // namespace

void check_program(const Program& program) { ProgramCheck(program).run(); }

}  // namespace kiln::runtime
