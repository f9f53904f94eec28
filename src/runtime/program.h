// A network as plain data: a list of steps over buffers in one block of memory. It holds no pointer
// and no packed weight, so it means the same on any processor. runtime/executable.h runs it.
//
// A buffer holds its values for one input after another. An index takes the room of a float, as an
// int32_t. Steps name buffers and weights by their position, and -1 stands for none.
//
// A plan's file keeps the numbers of the enumerations and variants here and in kernels.h, so a new
// member goes last.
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
  int64_t offset = 0;  // in the block, if it were for one input
  // If there are any, every input shares these values, and the buffer is not in the block.
  std::vector<float> constants;
};

// Picks rows of `width` values from a buffer, by number. -1 gives zeros.
struct RowTable {
  int64_t width = 1;
  std::vector<int32_t> rows;
};

struct GatherStep {
  int from;
  RowTable table;
};

// Lays stretches of several buffers end to end.
struct JoinStep {
  struct Stretch {
    int from;  // -1 for zeros
    int32_t start, count;
  };
  std::vector<Stretch> stretches;
};

// Multiplies each row by weights. Each group of a row's inputs gives its own outputs.
struct LinearStep {
  int from;
  // Set if the rows must first be gathered, as a convolution's are: all of one group, then the
  // next.
  std::optional<RowTable> patches;
  int64_t groups;
  int weights;  // outputs x the inputs of a group
  std::vector<float> bias;
  int addend;  // is added before the activation
  Activation activation;
  bool expects_zeros;
};

// One operation of a chain. Its arguments count the chain's operands, and then its instructions.
struct Instruction {
  struct Choose {};       // the second argument where the first is not 0, and else the third
  struct FromIndices {};  // makes floats of them

  std::variant<Activation, Binary, Choose, FromIndices> operation;
  std::vector<int> arguments;
};

// The result is that of the last instruction.
struct ElementwiseStep {
  struct Operand {
    int from;
    int64_t start;
    bool is_scalar;  // a constant buffer of one value, which stands for every element
  };
  std::vector<Operand> operands;
  std::vector<Instruction> instructions;
};

// Each row of the result is the sum of `taps` rows times its factor or, if that is 0, their
// maximum. A row of -1 is left out.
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

// Of each row times `factor`.
struct SoftmaxStep {
  int from;
  int64_t width;
  float factor;
  bool as_log;
};

// Multiplies pairs of matrices: rows x inner, by inner x columns.
struct ProductStep {
  struct Matrices {
    int from;
    std::vector<int32_t> starts;
    int32_t stride;  // between rows
  };
  Matrices left, right;
  int32_t rows, inner, columns;
  bool is_transposed = false;  // whether the right ones lie as columns x inner
};

// The rows of a table at some indices. It fails on an index that is out of range.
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

// One direction of a recurrent layer. `from` has the input's share of the gates, as sequences x
// steps x gates, and the result is sequences x steps x width.
struct RecurrentStep {
  enum class Order : uint8_t {
    forwards,
    backwards,
    // Each step belongs to a later window than the next one does, and all advance at once: step i
    // goes on from what step i - 1 gave at the tick before.
    staggered,
    // There is one step, which goes on from the tick before, starting at the tick `delay`.
    carried,
  };

  // What a staggered or a carried layer keeps for each group.
  static int64_t state_floats(Order order, Cell cell, int64_t sequences, int64_t steps,
                              int64_t width);

  int from;
  bool repeats_input;  // a staggered layer's `from` has one row a sequence, for all its steps
  int first_state;  // each sequence's hidden state, and then each one's cell state; zeros if none
  int first_share;  // if there is one, it is the first hidden state's share of the gates
  Cell cell;
  Activation activation;  // of a plain cell
  int weights;            // for the hidden state
  std::vector<float> bias;
  int64_t width, steps;
  Order order;
  bool gives_cell;  // the final cell states follow the result
  int64_t state, delay;
};

// Keeps `width` values from each of the latest `steps` ticks in a group's state, and gives
// stretches of them, as if they lay oldest first. Ticks before `delay` count as zeros. With one
// step, it may give the whole of `from` in that same buffer.
struct RememberStep {
  struct Stretch {
    int64_t start, count;
  };

  int from;
  int64_t start, width;
  int64_t steps, state, delay;
  std::vector<Stretch> stretches;
  Phase written = Phase::answer, read = Phase::answer;
};

// Calls one of the functions that the program's host supplies.
struct ExternalStep {
  std::vector<int> from;
  int function;
};

struct Step {
  std::variant<GatherStep, JoinStep, LinearStep, ElementwiseStep, PoolStep, NormalizeStep,
               SoftmaxStep, ProductStep, LookupStep, InterpolateStep, RecurrentStep, RememberStep,
               ExternalStep>
      work;
  int to;
  Phase phase = Phase::answer;
};

// A line of `explain`.
struct StepReport {
  std::string module;         // its dotted path
  std::string operation;      // with what was folded or fused in
  std::string engine;         // the host's name for an external step; else the executable sets it
  std::vector<int64_t> size;  // of what it computes for one input
  int64_t weight_bytes = 0;
  int64_t state_bytes = 0;  // for each group
  Phase phase = Phase::answer;
  int64_t parameters = 0;  // the weights that no earlier step has
};

// In which to keep the weights of products, and in which to multiply them. If neither is float32,
// they are the same.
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
