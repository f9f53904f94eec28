#include "graph/builder.h"

#include <numeric>

#include "tensor/memory.h"

namespace kiln::graph {
namespace {

using runtime::Binary;

// Drops the batch dimension of 1, which users do not think of as part of an input's shape.
Sizes without_batch(Sizes sizes) {
  const auto batch = std::ranges::find(sizes, 1);
  if (batch != sizes.end()) sizes.erase(batch);
  return sizes;
}

Address middle_of(const Tensor& addresses, std::optional<int64_t> stepped_back = {}) {
  int64_t offset = 0;
  for (int64_t i = 0; i < addresses.dim(); ++i) {
    offset += (addresses.size(i) / 2 - (i == stepped_back ? 1 : 0)) * addresses.stride(i);
  }
  return addresses.const_data_ptr<Address>()[offset];
}

Sizes joined_dimensions(Sizes first, const Sizes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

void check_can_list(at::IntArrayRef sizes) {
  constexpr double most_elements = 1 << 26;
  double count = 1;
  for (const int64_t size : sizes) count *= static_cast<double>(size);
  if (count < 1 || count > most_elements)
    throw Unsupported("makes an empty or a very large tensor");
}

Operand Builder::operand(const Tensor& addresses) {
  check_can_list(addresses.sizes());
  // The tracer keeps a second copy of each address.
  address_count_ += static_cast<double>(addresses.numel());
  check_fits_in_memory(2 * sizeof(Address) * address_count_, "the network's graph");
  const Tensor flat = addresses.contiguous();
  return {flat.const_data_ptr<Address>(), flat.const_data_ptr<Address>() + flat.numel()};
}

Term Builder::add(Operation operation, const Tensors& operands, const Sizes& sizes, bool is_index) {
  // An address must fit a double, for the operators that move only floats.
  constexpr size_t most_nodes = 1 << 20;
  if (graph.nodes.size() == most_nodes) throw Unsupported("runs too many operators");
  check_can_list(sizes);
  Node node{std::move(operation), {}, without_batch(sizes), is_index, module, label};
  for (const Tensor& addresses : operands) node.operands.push_back(operand(addresses));
  const Address first = address(static_cast<Id>(graph.nodes.size()), 0);
  const int64_t count = graph.nodes.emplace_back(std::move(node)).count();
  return {this, at::arange(first, first + count, at::kLong).view(sizes)};
}

Term Builder::constant(const Tensor& values, bool is_index) {
  if (values.is_complex() || values.layout() != at::kStrided) {
    throw Unsupported("uses a complex or a sparse tensor");
  }
  check_can_list(values.sizes());
  const Tensor own = values.detach().to(at::kCPU, is_index ? at::kInt : at::kFloat, false, true);
  if (is_index && !own.eq(values.cpu()).all().item<bool>()) {
    throw Unsupported("uses an integer of over 32 bits");
  }
  Term term = add(Constant{own.contiguous().view(-1)}, {}, values.sizes().vec(), is_index);
  graph.nodes.back().label = "constant";
  return term;
}

Node& Builder::node_behind(const Term& term) {
  return graph.nodes[node_of(middle_of(term.addresses))];
}

bool Builder::is_computed(const Tensor& addresses) const {
  const Address sample = middle_of(addresses);
  return is_of_node(sample) && !graph.nodes[node_of(sample)].as<Constant>();
}

Term Builder::elementwise(decltype(runtime::Instruction::operation) operation,
                          std::vector<Term> operands) {
  Sizes sizes;
  for (const Term& term : operands) sizes = at::infer_size(sizes, term.addresses.sizes());
  check_can_list(sizes);
  Tensor leader;
  for (Term& term : operands) {
    const bool is_whole = term.addresses.numel() == c10::multiply_integers(sizes);
    term.addresses = term.addresses.expand(sizes);
    if (!leader.defined() && is_whole && is_computed(term.addresses)) leader = term.addresses;
  }
  Sizes order = other_dimensions(operands[0].addresses);
  if (leader.defined()) order = in_memory_order(leader, order);
  Tensors arranged;
  runtime::Instruction instruction{operation};
  for (const Term& term : operands) {
    instruction.arguments.push_back(static_cast<int>(arranged.size()));
    arranged.push_back(term.addresses.permute(order));
  }
  const Term result = add(Elementwise{{instruction}}, arranged, arranged[0].sizes().vec());
  return result.with(unpermuted(result.addresses, order));
}

Sizes in_memory_order(const Tensor& addresses, Sizes dimensions) {
  // Strides are measured at the middle element, away from any padding. Dimensions of size 1 do not
  // move.
  const auto distance = [&](int64_t dimension) {
    return std::abs(middle_of(addresses) - middle_of(addresses, dimension));
  };
  Sizes moved = dimensions;
  std::erase_if(moved, [&](int64_t dimension) { return addresses.size(dimension) == 1; });
  std::ranges::stable_sort(moved, std::greater(), distance);
  for (auto next = moved.begin(); int64_t& dimension : dimensions) {
    if (addresses.size(dimension) > 1) dimension = *next++;
  }
  return dimensions;
}

Sizes other_dimensions(const Tensor& addresses, const Sizes& listed) {
  Sizes others(addresses.dim());
  std::iota(others.begin(), others.end(), 0);
  std::erase_if(others, [&](int64_t dimension) { return std::ranges::count(listed, dimension); });
  return others;
}

Tensor unpermuted(const Tensor& addresses, const Sizes& order) {
  Sizes inverse(order.size());
  for (int64_t i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
  return addresses.permute(inverse);
}

Term apply(runtime::Activation activation, const Term& x) {
  return x.builder->elementwise(activation, {x});
}

Term apply(Binary operation, const Term& x, const Term& z) {
  return x.builder->elementwise(operation, {x, z});
}

Term apply(Binary operation, const Term& x, double z) {
  return apply(operation, x, x.builder->constant(z));
}

Term choose(const Term& condition, const Term& x, const Term& z) {
  return x.builder->elementwise(runtime::Instruction::Choose(), {condition, x, z});
}

Term operator+(const Term& x, const Term& z) { return apply(Binary::add, x, z); }
Term operator-(const Term& x, const Term& z) { return apply(Binary::subtract, x, z); }
Term operator*(const Term& x, const Term& z) { return apply(Binary::multiply, x, z); }
Term operator/(const Term& x, const Term& z) { return apply(Binary::divide, x, z); }
Term operator+(const Term& x, double z) { return z == 0 ? x : apply(Binary::add, x, z); }
Term operator*(const Term& x, double z) { return z == 1 ? x : apply(Binary::multiply, x, z); }
Term operator/(double x, const Term& z) { return z.builder->constant(x) / z; }

Term linear(const Term& x, const Tensor& weight, const Tensor& bias) {
  const Sizes last{x.addresses.dim() - 1};
  const Sizes order =
      joined_dimensions(in_memory_order(x.addresses, other_dimensions(x.addresses, last)), last);
  const Tensor rows = x.addresses.permute(order);
  Sizes sizes = rows.sizes().vec();
  sizes.back() = weight.size(0);
  const auto doubles = [](const Tensor& values) {
    return values.detach().to(at::kCPU, at::kDouble, false, true).contiguous();
  };
  const Term result = x.builder->add(
      Linear{doubles(weight), doubles(bias.defined() ? bias : at::zeros({weight.size(0)}))}, {rows},
      sizes);
  return result.with(unpermuted(result.addresses, order));
}

Term product(const Term& left, const Term& right) {
  Sizes sizes = left.addresses.sizes().vec();
  sizes.back() = right.addresses.size(-1);
  return left.builder->add(Product{left.addresses.size(-2), left.addresses.size(-1), sizes.back()},
                           {left.addresses, right.addresses}, sizes);
}

Term pooled(const Term& x, const std::function<Tensor(const Tensor&)>& taps_of,
            const Tensor& factors) {
  const auto [low, high] = at::aminmax(x.addresses);
  const bool is_of_one_node = node_of(low.item<Address>()) == node_of(high.item<Address>());
  const Tensor taps =
      taps_of(is_of_one_node && high.item<Address>() != zero ? x.addresses : copied(x).addresses);
  const Sizes sizes = taps.sizes().slice(0, taps.dim() - 1).vec();
  const Tensor each = factors.to(at::kFloat).expand(sizes).contiguous();
  const std::span all(each.const_data_ptr<float>(), each.numel());
  return x.builder->add(Pool{taps.size(-1), {all.begin(), all.end()}}, {taps}, sizes);
}

Term reduced(const Term& x, const Sizes& dimensions, float factor) {
  const Sizes kept = in_memory_order(x.addresses, other_dimensions(x.addresses, dimensions));
  const Sizes order = joined_dimensions(kept, in_memory_order(x.addresses, dimensions));
  Sizes sizes = x.addresses.permute(order).sizes().vec();
  std::fill(sizes.begin() + std::ssize(kept), sizes.end(), 1);
  Sizes flat(sizes.begin(), sizes.begin() + std::ssize(kept));
  flat.push_back(-1);
  const Term result = pooled(
      x.with(x.addresses.permute(order)),
      [&](const Tensor& addresses) { return addresses.reshape(flat); }, at::scalar_tensor(factor));
  return result.with(unpermuted(result.addresses.view(sizes), order));
}

Term along(const Term& x, const Sizes& dimensions, Operation operation) {
  const Sizes order = joined_dimensions(
      in_memory_order(x.addresses, other_dimensions(x.addresses, dimensions)), dimensions);
  const Tensor rows = x.addresses.permute(order);
  const Term result = x.builder->add(std::move(operation), {rows}, rows.sizes().vec());
  return result.with(unpermuted(result.addresses, order));
}

Term copied(const Term& x) {
  Term copy = x.builder->add(Copy(), {x.addresses}, x.addresses.sizes().vec());
  x.builder->graph.nodes.back().label = "reorder";
  return copy;
}

}  // namespace kiln::graph
