#include "nn/composites/adapter.h"

#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "nn/layers/common.h"
#include "tensor/deferred_checks.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

Tensor checked_lookup(const Tensor& table, const char* name) {
  if (!table.defined()) return table;
  if (table.dim() != 1 || table.numel() == 0 || table.is_sparse()) {
    fail(name, " must be a list of longs");
  }
  return as_indices(table, name);
}

}  // namespace

void Adapter::finish() {
  floats = checked_lookup(floats, "floats");
  codes = checked_lookup(codes, "codes");
  if (results.empty()) fail("results is empty");
}

void Adapter::build(Module& module) const {
  module.buffers.add("floats", floats.defined() ? floats.alias() : floats);
  module.buffers.add("codes", codes.defined() ? codes.alias() : codes);
}

void Adapter::link(Module& module) {
  floats = module.buffers[0];
  codes = module.buffers[1];
}

std::string Adapter::name_child(const Module& parent, const Module& child) const {
  if (!parent.children().empty()) fail("adapter is full: it holds one module");
  check_can_run(parent, child);
  return "network";
}

size_t Adapter::most_inputs(const Module& module) const {
  return module.children().empty() ? inputs.most
                                   : std::min(inputs.most, module.child(0).most_inputs());
}

Adapter::Recoded Adapter::recode(Tensors given) const {
  Tensor lacks_code;
  for (Tensor& x : given) {
    if (!x.defined() || x.dim() < 2 || x.is_sparse()) fail("adapter needs dense batches of rows");
    if (x.is_floating_point() && floats.defined()) {
      const Tensor places = checked_lookup(floats, "floats").to(x.device());
      x = x.index_select(-1, indices_in_range(places, 0, x.size(-1), "floats"));
    } else if (!x.is_floating_point() && codes.defined()) {
      const Tensor table = checked_lookup(codes, "codes").to(x.device());
      const Tensor indices = indices_in_range(as_indices(x, "the indices of adapter"), 0,
                                              table.size(0), "the indices of adapter");
      const Tensor found = at::embedding(table.unsqueeze(1), indices).squeeze(-1);
      lacks_code = found.flatten(1).amin(1, /*keepdim=*/true) < 0;
      x = found.clamp_min(0);
    }
  }
  return {std::move(given), std::move(lacks_code)};
}

Tensor Adapter::join(const Tensors& all, int64_t rows) const {
  Tensors chosen;
  for (const int64_t position : results) {
    if (position >= std::ssize(all)) {
      fail("results has ", position, ", and the network gives ", counted(std::ssize(all), "result"),
           ", counted from 0");
    }
    const Tensor& result = all[position];
    if (!result.defined() || !result.is_floating_point() || result.is_sparse()) {
      fail("the network must give reals or floats",
           all.size() > 1 ? ": choose among its results with the option results" : "");
    }
    if (result.dim() == 0 || result.size(0) != rows) {
      fail("the network must give a row for each of ", counted(rows, "input"), ", got ",
           tensor::shape_text(result.sizes()));
    }
    chosen.push_back(result.dim() == 1 ? result.unsqueeze(1) : result.flatten(1));
  }
  return chosen.size() == 1 ? chosen.front() : at::cat(chosen, 1);
}

Tensor Adapter::forward(Module& module, const Tensors& given) const {
  if (module.children().empty()) fail("adapter has no network to run");
  const auto [recoded, lacks_code] = recode(given);
  // While checks are deferred (in a CUDA graph), a NaN loss stops the training instead.
  if (lacks_code.defined() && module.training() && !tensor::DeferredChecks::of(lacks_code) &&
      lacks_code.any().item<bool>()) {
    fail("cannot train on a value of an index column that is not among its bound categories");
  }
  Tensor output = join(module.child(0).forward(recoded), given[0].size(0));
  // The floor keeps the gradient finite where a probability has rounded to 0.
  constexpr double least_probability = 1e-30;
  if (log) output = output.clamp_min(least_probability).log();
  return lacks_code.defined() ? output.masked_fill(lacks_code, NAN) : output;
}

void add_adapter(Kinds& kinds) {
  kinds.push_back(
      declare<Adapter>(
          "adapter", "",
          {option("floats", &Adapter::floats, "the features to give the network, in its order"),
           option("codes", &Adapter::codes, "the network's code for each index; -1 gives nulls"),
           option("results", &Adapter::results, "which of its results to give, side by side")
               .at_least(0),
           option("log", &Adapter::log, "take their logarithm")})
          .described("The container that bind puts around a network: it arranges a table's encoded "
                     "inputs, and the outputs, as that network has them.")
          .beyond_ktorch());
}

}  // namespace kiln::nn
