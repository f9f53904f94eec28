#include "nn/imported/inputs.h"

#include <map>

#include "ops/limits.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/memory.h"

namespace kiln::nn::imported {
namespace {

bool has_batch_of_one(const Port& port) { return !port.sizes.empty() && port.sizes.front() == 1; }

std::string input_label(const Port& port) { return text("the input `", printable(port.name)); }

std::string declared_shape(const Port& port) {
  std::vector<std::string> sizes;
  sizes.reserve(port.sizes.size());
  for (const int64_t size : port.sizes) sizes.push_back(size < 0 ? "any" : std::to_string(size));
  return sizes.empty() ? "a scalar" : joined(sizes, " x ");
}

Tensor in_port_type(const Port& port, const RunSettings& settings, const Tensor& given) {
  if (!given.defined() || given.is_sparse()) fail(input_label(port), " must be a dense tensor");
  ops::check_operand_fits(given, port.name);
  const at::ScalarType type = settings.type_for(port.type);
  // An operator may keep its input for the gradient, or return a view of it.
  Tensor own = tensor::unlinked(given);
  if (own.device() != settings.device) own = own.to(settings.device);
  if (own.scalar_type() == type) return own;
  const bool takes_any_integer = type == at::kLong || type == at::kInt;
  const bool converts = at::isFloatingType(type) || (takes_any_integer && !own.is_floating_point());
  if (own.is_complex() || !converts) {
    fail(input_label(port), " must hold ", tensor::dtype_of(type).name, " values, got ",
         tensor::dtype_of(own.scalar_type()).name);
  }
  return tensor::cast(own, type);
}

// `rows` stands in for a batch of one.
void check_port_sizes(const Terminal& input, const Tensor& given, int64_t rows) {
  Port port = input.port;
  if (has_batch_of_one(port)) port.sizes.front() = rows;
  const auto fits = [](int64_t wanted, int64_t size) { return wanted < 0 || wanted == size; };
  if (!input.has_rank || std::ranges::equal(port.sizes, given.sizes(), fits)) return;
  const bool only_batch_differs =
      given.dim() > 0 && std::ssize(port.sizes) == given.dim() && !has_batch_of_one(input.port) &&
      std::equal(port.sizes.begin() + 1, port.sizes.end(), given.sizes().begin() + 1, fits);
  fail(input_label(port), " must be ", declared_shape(port), ", got ",
       tensor::shape_text(given.sizes()),
       only_batch_differs
           ? "; for any number of rows, export with a dynamic batch or a batch of one"
           : "");
}

void check_size_rules(const Program& program, const Tensors& inputs) {
  std::map<std::string_view, int64_t> symbols;
  for (const SizeRule& rule : program.size_rules) {
    const int64_t size = inputs[rule.input].size(rule.dim);
    const int64_t earlier = symbols.emplace(rule.symbol, size).first->second;
    if (size == earlier && size >= rule.least && size <= rule.most) continue;
    fail("dimension ", rule.dim, " of ", input_label(program.inputs[rule.input].port), " must be ",
         size != earlier     ? text(earlier, ", to match an earlier size")
         : size < rule.least ? text("at least ", rule.least, ", as it was exported")
                             : text("at most ", rule.most, ", as it was exported"),
         ", got ", size);
  }
}

// With no rows, a row of zeros tells the sizes of the results.
Tensors run_each_row(const Program& program, const Tensors& inputs, int64_t rows,
                     c10::function_ref<Tensors(const Tensors&)> run) {
  // One split adds one node to the autograd graph, where a view for each row would add many.
  constexpr double bytes_for_each_view = 256;
  const size_t views = inputs.size() + program.outputs.size();
  check_fits_in_memory(bytes_for_each_view * rows * views, "the rows");
  std::vector<Tensors> pieces(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!has_batch_of_one(program.inputs[i].port)) continue;
    pieces[i] =
        rows > 0 ? inputs[i].split(1) : Tensors{inputs[i].sum(0, true, inputs[i].scalar_type())};
  }
  std::vector<Tensors> gathered(program.outputs.size());
  Tensors one = inputs;
  for (int64_t row = 0; row < std::max<int64_t>(rows, 1); ++row) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!pieces[i].empty()) one[i] = pieces[i][row];
    }
    const Tensors results = run(one);
    for (size_t i = 0; i < results.size(); ++i) {
      const bool has_batch = results[i].dim() > 0 && results[i].size(0) == 1;
      gathered[i].push_back(has_batch ? results[i] : results[i].unsqueeze(0));
    }
  }
  Tensors outputs;
  outputs.reserve(gathered.size());
  for (const Tensors& each : gathered) outputs.push_back(at::cat(each).narrow(0, 0, rows));
  return outputs;
}

}  // namespace

Tensors run_on_inputs(const Program& program, const RunSettings& settings, Tensors inputs,
                      c10::function_ref<Tensors(const Tensors&)> run) {
  if (inputs.size() != program.inputs.size()) {
    std::vector<std::string> names;
    names.reserve(program.inputs.size());
    for (const Terminal& input : program.inputs) names.push_back(printable(input.port.name));
    fail("the network takes ", counted(std::ssize(names), "input"), ", `", joined(names, "`"),
         ", got ", inputs.size());
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = in_port_type(program.inputs[i].port, settings, inputs[i]);
  }
  const bool is_by_row = has_batch_of_one(program.inputs.front().port) && inputs.front().dim() > 0;
  const int64_t rows = is_by_row ? inputs.front().size(0) : 1;
  for (size_t i = 0; i < inputs.size(); ++i) check_port_sizes(program.inputs[i], inputs[i], rows);
  check_size_rules(program, inputs);
  return rows == 1 ? run(inputs) : run_each_row(program, inputs, rows, run);
}

}  // namespace kiln::nn::imported
