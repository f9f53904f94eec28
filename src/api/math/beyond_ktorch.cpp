// The math functions that ktorch lacks. `einsum` and `split` are written out here because they take
// or give any number of tensors, which no row of the op table can.
#include <map>

#include "api/layers/catalog.h"
#include "api/math/catalog.h"
#include "ops/limits.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

Value split_into_pieces(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor input = call.tensor(arguments.next("x"), "x");
  const bool is_even = arguments.peek("size").is_atom();
  const auto sizes = arguments.need<ops::Longs>("size");
  const int64_t dim = arguments.done() ? 0 : arguments.need<int64_t>("dim");
  arguments.finish();
  if (input.dim() == 0) fail("a scalar cannot be split");
  const int64_t length = input.size(dim);
  if (is_even) {
    if (sizes[0] < 1) fail("size must be at least 1, got ", sizes[0]);
    constexpr double bytes_in_a_view = 512;
    const int64_t pieces = length / sizes[0];
    check_fits_in_memory(bytes_in_a_view * static_cast<double>(pieces), "the result");
    return call.answer(input.split(std::min(sizes[0], std::max<int64_t>(length, 1)), dim));
  }
  // ATen's own sum of them could overflow.
  int64_t left = length;
  for (const int64_t size : sizes) left = size < 0 || size > left ? -1 : left - size;
  if (left != 0) fail("the sizes must be 0 or more, and add up to ", length);
  return call.answer(input.split_with_sizes(sizes, dim));
}

// ATen multiplies from left to right, and sums a subscript away after its last use. A malformed
// equation is left for it to report.
void check_contractions_fit(const std::string& equation, const Tensors& operands) {
  struct Subscript {
    double size = 1;
    size_t first, last;  // the operands that have it
    int uses = 0;
  };
  const size_t arrow = equation.find("->");
  // By letter. The dimensions under an ellipsis count back from -1.
  std::map<int64_t, Subscript> subscripts;
  std::istringstream terms(equation.substr(0, arrow));
  std::string term;
  for (size_t i = 0; i < operands.size() && std::getline(terms, term, ','); ++i) {
    std::erase(term, ' ');
    const size_t dots = term.find("...");
    std::erase(term, '.');
    ops::Longs labels(term.begin(), term.end());
    for (int64_t n = -1; dots <= term.size() && std::ssize(labels) < operands[i].dim(); --n) {
      labels.insert(labels.begin() + static_cast<int64_t>(dots), n);
    }
    for (int64_t d = 0; d < std::min(std::ssize(labels), operands[i].dim()); ++d) {
      Subscript& subscript = subscripts.try_emplace(labels[d], Subscript{.first = i}).first->second;
      subscript.size = std::max(subscript.size, ops::extent(operands[i].size(d)));
      subscript.last = i;
      ++subscript.uses;
    }
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    double items = 1;
    for (const auto& [label, subscript] : subscripts) {
      const bool in_result =
          label < 0 || (arrow == std::string::npos
                            ? subscript.uses == 1
                            : equation.find(static_cast<char>(label), arrow) != std::string::npos);
      if (subscript.first <= i && (in_result || subscript.last > i)) items *= subscript.size;
    }
    ops::check_result_fits(items, operands[i]);
  }
}

Value einstein_sum(Call& call, View x) {
  if (!x.is_general_list()) call.mismatch("the argument", "an equation and its operands", x);
  Reader arguments(x, call);
  const View written = arguments.next("equation");
  const auto equation = written.symbol() ? written.symbol() : written.string();
  if (!equation) call.mismatch("equation", "a string", written);
  Tensors operands;
  if (call.find<Tensors>(arguments.peek("x1")) && arguments.remaining() == 1) {
    operands = call.inputs(arguments.rest(), "the operands");
  }
  for (const View item : arguments.rest()) operands.push_back(call.tensor(item, "each operand"));
  constexpr size_t most_operands = 64;
  if (operands.empty() || operands.size() > most_operands) {
    fail("expected 1 to ", most_operands, " operands, got ", operands.size());
  }
  at::ScalarType type = at::kBool;
  for (const Tensor& operand : operands) {
    if (!operand.defined() || operand.is_sparse()) fail("each operand must be defined and dense");
    ops::check_operand_fits(operand, "an operand");
    type = at::promote_types(type, operand.scalar_type());
  }
  for (Tensor& operand : operands) operand = tensor::cast(operand, type);
  operands = on_common_device(std::move(operands));
  check_contractions_fit(*equation, operands);
  const Tensor result = at::einsum(*equation, operands);
  tensor::check_sizes(result.sizes());
  return call.answer(result.is_same(operands.front()) ? result.alias() : result);
}

}  // namespace

void add_functions_beyond_ktorch(Functions& functions) {
  add_op_functions(functions, ops::ops_beyond_ktorch());
  add_functional_forms(functions, /*in_ktorch=*/false);
  add(functions, {{"einsum", "(equation;x1;x2;..) | (equation;v)", "As torch.einsum.", einstein_sum,
                   Access::reads},
                  {"split", "(x;size;dim=0) | (x;sizes;dim=0)", "As torch.split.",
                   split_into_pieces, Access::reads}});
}

}  // namespace kiln::api
