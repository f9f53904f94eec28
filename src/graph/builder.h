// Builds a Graph through symbolic tensors (Term), which have the operations of a tensor library.
#pragma once

#include "base/error.h"
#include "graph/graph.h"

namespace kiln::graph {

// Thrown for an operation that a graph cannot express. The catcher leaves it to libtorch.
class Unsupported : public Error {
 public:
  using Error::Error;
};

class Builder;

// A symbolic tensor: the Address of each of its elements in the graph. To transpose, slice or
// otherwise view the values, take that view of `addresses`.
struct Term {
  Term with(Tensor other_addresses) const { return {builder, std::move(other_addresses)}; }

  Builder* builder = nullptr;
  Tensor addresses;  // int64, in the shape of the values
};

class Builder {
 public:
  // Adds a node, and returns its values in the shape `sizes`. Each operand is a tensor of
  // addresses.
  Term add(Operation operation, const Tensors& operands, const Sizes& sizes, bool is_index = false);
  // Adds a Constant node that holds a copy of the values.
  Term constant(const Tensor& values, bool is_index = false);
  Term constant(double number) { return constant(at::scalar_tensor(number, at::kFloat)); }
  // The operands are broadcast together. The result has the memory order of the first operand that
  // is full-sized and not a constant.
  Term elementwise(decltype(runtime::Instruction::operation) operation, std::vector<Term> operands);

  // The node of a term that `add` returned.
  Node& node_behind(const Term& term);
  Operand operand(const Tensor& addresses);

  Graph graph;
  // Node::module and Node::label for the nodes that are added from now on.
  std::string module, label;
  // The padding so far, summed over the pads and over one side of each convolution.
  int64_t padding = 0;

 private:
  bool is_computed(const Tensor& addresses) const;

  double address_count_ = 0;  // the number of addresses in all operands so far
};

// Throws Unsupported if a tensor of these sizes is empty, or too large to list each element's
// address.
void check_can_list(at::IntArrayRef sizes);

// Sorts `dimensions` by decreasing stride, which is the distance between neighbouring addresses.
Sizes in_memory_order(const Tensor& addresses, Sizes dimensions);
// All the tensor's dimensions, in order, except those listed.
Sizes other_dimensions(const Tensor& addresses, const Sizes& listed = {});
// Undoes `permute(order)`.
Tensor unpermuted(const Tensor& addresses, const Sizes& order);

Term apply(runtime::Activation activation, const Term& x);
Term apply(runtime::Binary operation, const Term& x, const Term& z);
Term apply(runtime::Binary operation, const Term& x, double z);
Term choose(const Term& condition, const Term& x, const Term& z);

Term operator+(const Term& x, const Term& z);
Term operator-(const Term& x, const Term& z);
Term operator*(const Term& x, const Term& z);
Term operator/(const Term& x, const Term& z);
// Adding 0 and multiplying by 1 add no node.
Term operator+(const Term& x, double z);
Term operator*(const Term& x, double z);
Term operator/(double x, const Term& z);

// Multiplies the last dimension by a weight of outputs x inputs. `bias` may be undefined.
Term linear(const Term& x, const Tensor& weight, const Tensor& bias);
// A batched matrix product. Both terms have the same sizes but for their last two dimensions.
Term product(const Term& left, const Term& right);
// Reduces over `dimensions`, keeping them with size 1: the sum times `factor`, or the maximum if
// `factor` is 0.
Term reduced(const Term& x, const Sizes& dimensions, float factor);
// Adds a Pool. `taps_of` is given x's addresses, and returns each window's addresses along its last
// dimension, with `absent` for an element that is left out.
Term pooled(const Term& x, const std::function<Tensor(const Tensor&)>& taps_of,
            const Tensor& factors);
// Applies an operation that maps a row to a row of the same width, such as softmax. A row spans
// `dimensions`.
Term along(const Term& x, const Sizes& dimensions, Operation operation);
// A contiguous copy of x.
Term copied(const Term& x);

}  // namespace kiln::graph
