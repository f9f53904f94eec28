// A network as it acts on one input: nodes, each of which computes a flat list of values from those
// of earlier nodes. A batch is a loop over inputs, so the graph has no dimension for it.
//
// There are no views. An operand lists the address of each element that it reads, so transposing,
// slicing, joining, padding and broadcasting are all just other lists, and so is a convolution's
// sliding window. What such a list costs is decided when its reader is lowered.
#pragma once

#include "runtime/program.h"
#include "tensor/aten.h"

namespace kiln::graph {

using Sizes = std::vector<int64_t>;
// A node's position.
using Id = int32_t;

// One value of one node. It is a long, so that ATen can rearrange a tensor of them.
using Address = int64_t;
inline constexpr Address zero = 0;
// For a tap that a pool leaves out.
inline constexpr Address absent = -1;

inline Address address(Id node, int64_t index) { return (Address{node} + 1) << 32 | index; }
inline bool is_of_node(Address address) { return address > zero; }
inline Id node_of(Address address) { return static_cast<Id>((address >> 32) - 1); }
inline int32_t index_of(Address address) { return static_cast<int32_t>(address & INT32_MAX); }

using Operand = std::vector<Address>;

struct Input {
  bool has_zeros = false;  // many, as one-hot codes have
};

struct Constant {
  Tensor values;  // floats, or int32 indices
};

// Its operand's values, side by side.
struct Copy {};

// Its operands have its own count of elements.
struct Elementwise {
  std::vector<runtime::Instruction> instructions;
};

// The first operand is rows x groups x inputs. A second is added before the activation.
struct Linear {
  Tensor weight, bias;  // doubles: outputs x the inputs of a group, and outputs
  int64_t groups = 1;
  runtime::Activation activation;
};

// The operands are pairs x rows x inner, and pairs x inner x columns.
struct Product {
  int64_t rows, inner, columns;
};

// Each value is the sum of `taps` elements times its factor or, if that is 0, their maximum. An
// element may be absent.
struct Pool {
  int64_t taps;
  std::vector<float> factors;
};

// Layer normalisation of each row or, with no shift, RMS normalisation.
struct Normalize {
  double eps;
  Tensor scale, shift;  // floats, as wide as a row
};

struct Softmax {
  int64_t width;
  float factor = 1;
  bool as_log = false;
};

// The operand is indices.
struct Lookup {
  Tensor table;  // floats: rows x width
};

// A piecewise-linear function of each feature of a row: see nn::interpolated.
struct Interpolate {
  Tensor knots, values;  // floats
};

// One direction of a recurrent layer, as runtime::RecurrentStep describes it. A second operand is
// the first state, and a third is that state's share of the gates.
struct Recurrent {
  using Order = runtime::RecurrentStep::Order;

  runtime::Cell cell;
  runtime::Activation activation;
  Tensor weight, bias;  // doubles
  int64_t steps;
  Order order = Order::forwards;
  bool gives_cell = false;
  int64_t delay = 0;
};

// In a stream: its operand's values at the latest ticks, oldest first, or some of them.
struct Remember {
  int64_t steps;
  int64_t delay = 0;
  std::vector<int64_t> picks;
  // The phase that has the operand. The node's own is that of its readers.
  runtime::Phase written = runtime::Phase::answer;
};

// Whatever is left to libtorch: one operator, or a module.
struct External {
  struct Form {
    Sizes sizes;
    at::ScalarType type;
  };

  std::function<Tensor(const Tensors&)> function;
  std::vector<Form> operands;
  // Whether it can take many inputs at once, along the first dimension of each operand.
  bool takes_batches = false;
  // Whether it calls q, or changes its module.
  bool runs_alone = false;
  const char* engine = "aten";
};

using Operation = std::variant<Input, Constant, Copy, Elementwise, Linear, Product, Pool, Normalize,
                               Softmax, Lookup, Interpolate, Recurrent, Remember, External>;

struct Node {
  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&operation);
  }
  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(&operation);
  }
  int64_t count() const { return c10::multiply_integers(sizes); }

  Operation operation;
  std::vector<Operand> operands;
  // Only their product matters to what is computed. `explain` shows them.
  Sizes sizes;
  // Integers are indices. Booleans are floats, of 0 or 1.
  bool is_index = false;
  std::string module;  // its dotted path
  std::string label;   // such as "linear+relu"
  // Whether users know its last dimension as the first, as they do a convolution's channels.
  bool shows_channels_first = false;
  // In a stream. Only a Remember node reads from a node of the other phase.
  runtime::Phase phase = runtime::Phase::answer;
};

struct Graph {
  // All of a node's values, in order.
  Operand whole(Id node) const;
  // The node that an operand is the whole of, if any.
  std::optional<Id> whole_node(const Operand& operand) const;
  // For each node, how many operands and outputs read from it.
  std::vector<int> readers() const;

  // In an order in which they can be computed. The inputs come first.
  std::vector<Node> nodes;
  std::vector<Operand> outputs;
};

// The nodes that an operand reads from, in order.
std::vector<Id> sources_of(const Operand& operand);

// The tensors of a node's operation, some of which may be undefined, and the constants that it
// reads unless they are single numbers.
Tensors weights_of(const Graph& graph, const Node& node);

// A line for each node, such as "3: linear+relu of 0 1 -> 64". One that is prepared ends in
// "early".
std::string printed(const Graph& graph);

}  // namespace kiln::graph
