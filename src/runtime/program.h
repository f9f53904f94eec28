// A network as plain data: a list of steps over buffers in one block of memory. It holds no pointer
// and no packed weight, so it means the same on any processor. runtime/executable.h runs it.
//
// A buffer holds its values for one input of the batch after another. An index is an int32_t,
// stored in a float's space. Steps refer to buffers and weights by position, and -1 means none.
// `from` is a step's input buffer, and `to` its output.
//
// A plan's file stores the enumerations and variants here and in kernels.h by number, so add new
// members at the end.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernels/kernels.h"
#include "runtime/phase.h"

namespace kiln::runtime {

struct Buffer {
  int64_t count;       // for one input
  int64_t offset = 0;  // in the block, for a batch capacity of one
  // If not empty, the buffer is a constant that the whole batch shares, and is not in the block.
  std::vector<float> constants;
};

// Row numbers for a gather, where a row is `width` values of a buffer. Row -1 gives zeros.
struct RowTable {
  int64_t width = 1;
  std::vector<int32_t> rows;
};

struct GatherStep {
  int from;
  RowTable table;
};

// Concatenates slices of several buffers.
struct JoinStep {
  struct Stretch {
    int from;  // -1 for zeros
    int32_t start, count;
  };
  std::vector<Stretch> stretches;
};

// A linear layer or a convolution. `groups` is as in a grouped convolution.
struct LinearStep {
  int from;
  // Set if the rows must first be gathered (im2col): all the patches of one group, then the next.
  std::optional<RowTable> patches;
  int64_t groups;
  int weights;  // outputs x the inputs of a group
  std::vector<float> bias;
  int addend;  // a buffer that is added before the activation, or -1
  Activation activation;
  bool expects_zeros;
};

// One operation of an ElementwiseStep. `arguments` index the step's operands, followed by the
// results of its earlier instructions.
struct Instruction {
  struct Choose {};       // where(first != 0, second, third)
  struct FromIndices {};  // converts int32 indices to floats

  std::variant<Activation, Binary, Choose, FromIndices> operation;
  std::vector<int> arguments;
};

// A fused chain of elementwise operations. The result is that of the last instruction.
struct ElementwiseStep {
  struct Operand {
    int from;
    int64_t start;
    bool is_scalar;  // a constant buffer of one value, which stands for every element
  };
  std::vector<Operand> operands;
  std::vector<Instruction> instructions;
};

// Each output row pools `taps` rows of the table: their sum times the output row's factor or, if
// that factor is 0, their maximum. Row -1 is skipped.
struct PoolStep {
  int from;
  RowTable table;
  int64_t taps;
  std::vector<float> factors;
};

// Layer normalisation of each row or, with no shift, RMS normalisation.
struct NormalizeStep {
  int from;
  float eps;
  std::vector<float> scale, shift;
};

// The softmax, or log-softmax, of each row times `factor`.
struct SoftmaxStep {
  int from;
  int64_t width;
  float factor;
  bool as_log;
};

// A batched matrix product: each pair is rows x inner, times inner x columns.
struct ProductStep {
  struct Matrices {
    int from;
    std::vector<int32_t> starts;
    int32_t stride;  // between rows
  };
  Matrices left, right;
  int32_t rows, inner, columns;
  bool is_transposed = false;  // whether the right matrices are stored as columns x inner
};

// An embedding lookup. It fails on an index that is out of range.
struct LookupStep {
  int from;
  int64_t width;
  std::vector<float> table;
};

// A piecewise-linear function of each feature of a row, as Curves describes it.
struct InterpolateStep {
  int from;
  int64_t features;
  std::vector<float> knots, values;
};

enum class Cell : uint8_t { lstm, gru, plain };

inline int64_t gate_count(Cell cell) { return cell == Cell::lstm ? 4 : cell == Cell::gru ? 3 : 1; }

// One direction of a recurrent layer. `from` holds the input projection (W x), as sequences x steps
// x gates, and the result is sequences x steps x width.
struct RecurrentStep {
  enum class Order : uint8_t {
    forwards,
    backwards,
    // For a sliding window: keeps one partial run for each window that has begun, and advances them
    // all at once. Step i continues from what step i - 1 gave at the previous tick.
    staggered,
    // Stateful: a single step, which continues from the previous tick. It starts at tick `delay`.
    carried,
  };

  // The floats of state that a staggered or carried layer keeps for each `by` group.
  static int64_t state_floats(Order order, Cell cell, int64_t sequences, int64_t steps,
                              int64_t width);

  int from;
  bool repeats_input;  // staggered only: `from` has one row for each sequence, used at every step
  // A buffer of every sequence's initial hidden state, then their cell states; -1 for zeros.
  int first_state;
  int first_projection;  // a buffer with the initial state's projection (U h + b), or -1
  Cell cell;
  Activation activation;  // of a plain cell
  int weights;            // the hidden-to-hidden weights
  std::vector<float> bias;
  int64_t width, steps;
  Order order;
  bool gives_cell;  // the final cell states follow the result
  // `state` is this step's offset in a group's state.
  int64_t state, delay;
};

// A ring buffer in a group's state, of `width` values from each of the last `steps` ticks. The
// output is `stretches` of the ring, indexed as if the oldest tick came first. Ticks before `delay`
// count as zeros. If `steps` is 1, the output may be the buffer `from` itself.
struct RingBufferStep {
  struct Stretch {
    int64_t start, count;
  };

  int from;
  int64_t start, width;
  int64_t steps, state, delay;
  std::vector<Stretch> stretches;
  // The phases in which the ring is written, and read.
  Phase written = Phase::answer, read = Phase::answer;
};

// Calls one of the functions that the program's host supplies.
struct ExternalStep {
  std::vector<int> from;
  int function;
};

struct Step {
  std::variant<GatherStep, JoinStep, LinearStep, ElementwiseStep, PoolStep, NormalizeStep,
               SoftmaxStep, ProductStep, LookupStep, InterpolateStep, RecurrentStep, RingBufferStep,
               ExternalStep>
      work;
  int to;
  Phase phase = Phase::answer;
};

// One row of the table that `explain` gives.
struct StepReport {
  std::string module;         // its dotted path
  std::string operation;      // with what was folded or fused in
  std::string engine;         // the host's name for an external step; else the executable sets it
  std::vector<int64_t> size;  // of what it computes for one input
  int64_t weight_bytes = 0;
  int64_t state_bytes = 0;  // for each group
  Phase phase = Phase::answer;
  int64_t parameters = 0;  // weights that no earlier step has counted
};

// The precision in which weights are stored, and the one in which they are multiplied. If neither
// is float32, the two are the same.
struct Precisions {
  Precision weights = Precision::float32, arithmetic = Precision::float32;
};

struct Program {
  std::vector<Buffer> buffers;
  std::vector<std::vector<float>> weights;  // of products, which several steps may share
  std::vector<Step> steps;
  std::vector<StepReport> reports;  // one for each step
  std::vector<int> inputs, outputs;
  int64_t buffer_floats = 0;  // the block's size, for one input
  int64_t state_floats = 0;   // for each group
  Precisions precisions;
};

}  // namespace kiln::runtime
