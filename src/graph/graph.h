// The compiler's intermediate representation: a network as it acts on one input. Each node computes
// a flat list of values from those of earlier nodes. A batch is a loop over inputs, so the graph
// has no batch dimension.
//
// There are no views. An operand lists the address of each element that it reads, so transposing,
// slicing, joining, padding and broadcasting are all just other lists, and so is a convolution's
// sliding window. Lowering decides whether a kernel can read a list in place, or needs a copy.
#pragma once

#include "runtime/program.h"
#include "tensor/aten.h"

namespace kiln::graph {

using Sizes = std::vector<int64_t>;
// A node's index in Graph::nodes.
using Id = int32_t;

// Identifies one value of one node. It is an int64, so that ATen can rearrange a tensor of them.
using Address = int64_t;
inline constexpr Address zero = 0;
// Marks an element of a pooling window (a tap) that is left out, such as padding.
inline constexpr Address absent = -1;

inline Address address(Id node, int64_t index) { return (Address{node} + 1) << 32 | index; }
inline bool is_of_node(Address address) { return address > zero; }
inline Id node_of(Address address) { return static_cast<Id>((address >> 32) - 1); }
inline int32_t index_of(Address address) { return static_cast<int32_t>(address & INT32_MAX); }

using Operand = std::vector<Address>;

struct Input {
  bool has_zeros = false;  // whether the input is mostly zeros, as one-hot codes are
};

struct Constant {
  Tensor values;  // floats, or int32 indices
};

// A contiguous copy of its operand's values.
struct Copy {};

// Each operand has as many elements as the node: any broadcasting is in the operand's addresses.
struct Elementwise {
  std::vector<runtime::Instruction> instructions;
};

// The first operand is rows x groups x inputs. A second is added before the activation.
struct Linear {
  Tensor weight, bias;  // doubles: outputs x the inputs of a group, and outputs
  int64_t groups = 1;
  runtime::Activation activation;
};

// A batched matrix product, of batch x rows x inner with batch x inner x columns.
struct Product {
  int64_t rows, inner, columns;
};

// Pooling or a reduction. Each value comes from a window of `taps` elements: their sum times the
// value's factor or, if the factor is 0, their maximum. An element may be `absent`.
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

// An embedding lookup. The operand holds the indices.
struct Lookup {
  Tensor table;  // floats: rows x width
};

// A piecewise-linear function of each feature of a row: see nn::interpolated.
struct Interpolate {
  Tensor knots, values;  // floats
};

// One direction of a recurrent layer, as runtime::RecurrentStep describes it. An optional second
// operand is the initial state, and a third is that state already projected onto the gates.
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

// A ring buffer in a streaming graph. It gives its operand's values at the latest `steps` ticks,
// oldest first, or those of them that `picks` lists.
struct Remember {
  int64_t steps;
  int64_t delay = 0;
  std::vector<int64_t> picks;
  // The phase in which the operand is computed. Node::phase is the phase of this node's readers.
  runtime::Phase written = runtime::Phase::answer;
};

// A fallback to libtorch, for one operator or a whole module that the graph cannot express.
struct External {
  struct Form {
    Sizes sizes;
    at::ScalarType type;
  };

  std::function<Tensor(const Tensors&)> function;
  std::vector<Form> operands;
  // Whether `function` can take a batch of inputs, along the first dimension of each operand.
  bool takes_batches = false;
  // Whether `function` calls q or changes its module, so that calls must not run concurrently.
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
  // Only the product of the sizes matters to the computation. `explain` shows them to users.
  Sizes sizes;
  // Whether the values are integers, which serve as indices. Booleans are floats, of 0 or 1.
  bool is_index = false;
  std::string module;  // the dotted path of the module that the node came from
  std::string label;   // such as "linear+relu"
  // Whether to show the last dimension first, as users expect of a convolution's channels.
  bool shows_channels_first = false;
  // Used in a streaming graph. Only a Remember node reads from a node of the other phase.
  runtime::Phase phase = runtime::Phase::answer;
};

struct Graph {
  // An operand that reads all of a node's values, in order.
  Operand whole(Id node) const;
  // The inverse of `whole`. Empty if the operand is not exactly one node's values in order.
  std::optional<Id> whole_node(const Operand& operand) const;
  // For each node, how many operands and outputs read from it.
  std::vector<int> readers() const;

  // In topological order. The inputs come first.
  std::vector<Node> nodes;
  std::vector<Operand> outputs;
};

// The nodes that an operand reads from, in order.
std::vector<Id> sources_of(const Operand& operand);

// The tensors of a node's operation, some of which may be undefined, and the constants that it
// reads unless they are single numbers.
Tensors weights_of(const Graph& graph, const Node& node);

// A line for each node, such as "3: linear+relu of 0 1 -> 64". The line of a node in the prepare
// phase ends in "early".
std::string printed(const Graph& graph);

}  // namespace kiln::graph
