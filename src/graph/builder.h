// Builds a graph with the operations of a tensor library.
#pragma once

#include "base/error.h"
#include "graph/graph.h"

namespace kiln::graph {

// Thrown for what a graph cannot express. Whoever catches it leaves that work to libtorch.
class Unsupported : public Error {
 public:
  using Error::Error;
};

class Builder;

// A tensor in a graph. Any view of `places` is the same view of its values.
struct Term {
  Term with(Tensor other_places) const { return {builder, std::move(other_places)}; }

  Builder* builder = nullptr;
  Tensor places;  // addresses
};

class Builder {
 public:
  // Adds a node, and gives its values in these sizes. Each operand is a tensor of addresses.
  Term add(Operation operation, const Tensors& operands, const Sizes& sizes, bool is_index = false);
  // A copy of the values.
  Term constant(const Tensor& values, bool is_index = false);
  Term constant(double number) { return constant(at::scalar_tensor(number, at::kFloat)); }
  // The operands are broadcast together. The result lies in memory as the first computed one does.
  Term elementwise(decltype(runtime::Instruction::operation) operation, std::vector<Term> operands);

  // The node that `add` gave a term for.
  Node& node_behind(const Term& term);
  Operand operand(const Tensor& places);

  Graph graph;
  // For the nodes that are added from now on.
  std::string module, label;
  // How far the convolutions and pads so far reach beyond their inputs, in all.
  int64_t padding = 0;

 private:
  bool is_computed(const Tensor& places) const;

  double addresses_ = 0;  // in all operands so far
};

// Fails unless a tensor of these sizes has at least one element, and not too many to list.
void check_can_list(at::IntArrayRef sizes);

// Those dimensions, the one along which addresses lie furthest apart first.
Sizes in_memory_order(const Tensor& places, Sizes dimensions);
// 0, 1, .. less those listed.
Sizes other_dimensions(const Tensor& places, const Sizes& listed = {});
// Undoes `permute(order)`.
Tensor unpermuted(const Tensor& places, const Sizes& order);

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
// Both have the same sizes but for their last two dimensions.
Term product(const Term& left, const Term& right);
// Over these dimensions, which are kept with size 1: `factor` times the sum or, for 0, the maximum.
Term reduced(const Term& x, const Sizes& dimensions, float factor);
// Over the last dimension of `taps`, which are addresses in x or absent. See Pool.
Term pooled(const Term& x, const std::function<Tensor(const Tensor&)>& taps_of,
            const Tensor& factors);
// An operation on rows that keeps their width, along these dimensions.
Term along(const Term& x, const Sizes& dimensions, Operation operation);
// The same values, side by side in the order of their dimensions.
Term copied(const Term& x);

}  // namespace kiln::graph
