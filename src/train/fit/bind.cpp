#include "train/fit/bind.h"

#include <ATen/CPUGeneratorImpl.h>

#include "nn/composites/adapter.h"
#include "nn/independence.h"
#include "nn/size_inference.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"
#include "tensor/messages.h"
#include "tensor/random_state.h"
#include "train/fit/fit.h"
#include "train/fit/resume.h"

namespace kiln::train {
namespace {

constexpr int64_t trial_rows = 3;

Tensor lookup_table(const std::vector<int64_t>& items, const nn::Module& network) {
  if (items.empty()) return {};
  const Tensor sample = network.sample_tensor();
  return at::tensor(items, at::kLong).to(sample.defined() ? sample.device() : at::kCPU);
}

// Dummy encoded rows. The second has the network's highest code in each column, so that an
// embedding that is too small fails on it.
Tensors trial_inputs(const data::Encoding& encoding, std::span<const int64_t> codes,
                     at::ScalarType dtype) {
  const auto sizes_for = [&](int64_t width) {
    at::DimVector sizes{trial_rows};
    if (encoding.roles.window) sizes.push_back(*encoding.roles.window);
    sizes.push_back(width);
    tensor::check_dense_fits(sizes, at::kLong);
    return sizes;
  };
  Tensors inputs;
  if (const int64_t width = encoding.input_width()) {
    inputs.push_back(at::rand(sizes_for(width), at::detail::createCPUGenerator(0), dtype));
  }
  if (encoding.index_width() == 0) return inputs;
  const Tensor& indices =
      inputs.emplace_back(at::empty(sizes_for(encoding.index_width()), at::kLong));
  for (int64_t place = 0, start = 0; const data::Field& field : encoding.features) {
    if (field.method != data::Method::index) continue;
    const std::span<const int64_t> own = codes.subspan(start, field.codes());
    const Tensor column = indices.select(-1, place++);
    column.fill_(start + (std::ranges::find(own, 0) - own.begin()));
    column[1].fill_(start + (std::ranges::max_element(own) - own.begin()));
    start += field.codes();
  }
  return inputs;
}

// "32 x 5 floats and 32 x 2 indices"
std::string row_shapes(const Tensors& inputs) {
  std::vector<std::string> parts;
  parts.reserve(inputs.size());
  for (const Tensor& input : inputs) {
    parts.push_back(tensor::shape_text(input.sizes().slice(1)) +
                    (input.is_floating_point() ? " floats" : " indices"));
  }
  return joined(parts, " and ");
}

Tensors trial_results(nn::Module& network, Tensors inputs) {
  const std::string shapes = row_shapes(inputs);
  if (inputs.size() == 2 && network.most_inputs() == 1) {
    fail("the columns encoded as index are a second input, and the network takes only one");
  }
  for (Tensor& input : inputs) input = input.clone();  // a module may overwrite its input
  try {
    return nn::run(network, std::move(inputs));
  } catch (const std::exception& error) {
    fail("the columns make a row of ", shapes,
         ", which the network refuses: ", first_line_of(error));
  }
}

void check_is_not_by_step(const Tensor& result, const data::Roles& roles) {
  if (result.dim() < 3 || roles.window.value_or(1) == 1 || result.size(1) != roles.window) return;
  fail("the network gives ", tensor::shape_text(result.sizes().slice(1)), " for a row, which is ",
       "an output for each step of the window: follow it with `laststep, or with `flatten");
}

bool are_probabilities(const Tensor& outputs, const data::Encoding& encoding) {
  constexpr double rounding = 0.01;  // enough for half precision
  if (outputs.min().item<double>() < 0 || outputs.max().item<double>() > 1) return false;
  if (encoding.is_binary()) return true;
  for (int64_t first = 0; const data::Field& target : encoding.targets) {
    const Tensor own = outputs.narrow(1, first, encoding.outputs(target));
    if ((own.sum(1) - 1).abs().max().item<double>() > rounding) return false;
    first += own.size(1);
  }
  return true;
}

// Taking probabilities for logits, or the reverse, would give plausible numbers that are wrong.
void check_sort_of_output(const Tensor& outputs, const data::Encoding& encoding,
                          const data::Binding& binding) {
  if (encoding.output == data::Output::value || !outputs.isfinite().all().item<bool>()) return;
  const bool are_such = are_probabilities(outputs.to(at::kDouble), encoding);
  if (are_such && !binding.output) {
    fail("the network's outputs sum to 1: set the option output to `probabilities, or to `logits ",
         "if they do need a softmax");
  }
  if (!are_such && binding.output == "probabilities") {
    fail("output is `probabilities, and the network's outputs do not ",
         encoding.is_binary() ? "lie from 0 to 1" : "lie from 0 to 1 and sum to 1");
  }
}

nn::Loss loss_for(data::Output output) {
  const char* name = output == data::Output::class_scores  ? "ce"
                     : output == data::Output::logit       ? "bcelogits"
                     : output == data::Output::probability ? "bce"
                                                           : "mse";
  return loss_named(name);
}

Model untrained_model(const nn::ModulePointer& module, data::Encoding encoding) {
  const optim::Rule& rule = find_named(optim::all_rules(), "optimizer", "adam");
  Model model{.module = module,
              .loss = loss_for(encoding.output),
              .optimizer = std::make_shared<optim::Optimizer>(rule),
              .encoding = std::make_shared<data::Encoding>(std::move(encoding)),
              .progress = std::make_shared<Progress>()};
  model.optimizer->sources.add(module);
  model.optimizer->edit_group(0, rule.signature.example(), module->all_parameters().tensors());
  model.progress->columns = history_columns({}, model.encoding->roles, /*validates=*/false);
  note_model(*model.progress, model);
  return model;
}

}  // namespace

Model bound_model(nn::Module& network, const data::Binding& binding, std::vector<int64_t> results) {
  if (nn::has_unknown_sizes(network)) {
    fail("the network has sizes that are still 0N, and so no weights: load them first");
  }
  data::Encoding encoding = data::bound_features(binding);
  nn::ModulePointer module = network.clone();
  const std::vector<int64_t> codes = data::network_codes(encoding, binding);
  nn::Adapter adapter{.floats = lookup_table(data::network_floats(encoding, binding), *module),
                      .codes = lookup_table(codes, *module),
                      .results = std::move(results)};
  adapter.finish();

  const tensor::RandomStateGuard kept;
  const nn::ForcedMode mode(false, false);
  const Tensors trial = trial_inputs(encoding, codes, input_dtype(*module));
  const Tensors all = trial_results(*module, adapter.recode(trial).inputs);
  const Tensor outputs = adapter.join(all, trial_rows);
  for (const int64_t position : adapter.results)
    check_is_not_by_step(all[position], encoding.roles);
  data::add_bound_targets(encoding, binding, outputs.size(1));
  if (outputs.size(1) != encoding.output_width()) {
    fail("the targets need ", counted(encoding.output_width(), "output"),
         " a row, and the network gives ", outputs.size(1),
         all.size() > 1 ? ": choose among its results with the option results" : "");
  }
  check_sort_of_output(outputs, encoding, binding);

  // The softmax that `predict` applies to class scores undoes a logarithm.
  adapter.log = encoding.output == data::Output::class_scores && binding.output == "probabilities";
  const bool gives_outputs = adapter.results == nn::Adapter().results && all.front().dim() <= 2;
  if (adapter.floats.defined() || adapter.codes.defined() || adapter.log || !gives_outputs) {
    const nn::ModulePointer inner = std::exchange(module, nn::make_module("adapter", adapter));
    module->adopt(inner);
  }
  nn::check_rows_independent(*module, trial);
  return untrained_model(module, std::move(encoding));
}

}  // namespace kiln::train
