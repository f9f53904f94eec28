#include "train/fit/objective.h"

#include "args/option_text.h"
#include "args/option_values.h"
#include "nn/kind.h"
#include "tensor/dtype.h"
#include "train/fit/progress.h"

namespace kiln::train {

Objective::Objective(const data::Encoding& encoding, nn::ModulePointer module,
                     std::optional<OwnLoss> own)
    : encoding_(encoding), module_(own ? nullptr : std::move(module)), own_(std::move(own)) {
  if (!module_ || !encoding.roles.weight) return;
  const nn::Kind& kind = module_->kind();
  unreduced_ = module_->clone();
  kind.unreduce(*unreduced_);
  sums_each_row_ =
      args::OptionValues(kind.signature, module_->options()).symbol("reduce") == "batchmean";
}

Tensor Objective::target_weights(const Tensor& target) const {
  const auto weigh = module_ ? module_->kind().target_weights : nullptr;
  return weigh ? weigh(*module_, target) : Tensor();
}

BatchLoss Objective::of_part(const Tensor& output, const Tensor& target,
                             const Tensor& weights) const {
  const Tensors inputs{output, target};
  const Tensor value = own_ ? own_->function(output, target)
                            : (unreduced_ ? unreduced_ : module_)->forward(inputs).front();
  if (!value.is_floating_point() || value.is_sparse() || value.numel() == 0) {
    fail("the loss must give reals or floats");
  }
  const bool sums = module_ && module_->kind().sums && module_->kind().sums(*module_);
  const int64_t rows = output.size(0);
  if (!weights.defined()) {
    if (sums) return {value, std::nullopt};
    const Tensor mean = value.dim() > 0 ? value.mean() : value;
    return module_ ? BatchLoss::mean_by(*module_, mean, inputs, rows) : BatchLoss{mean, rows};
  }

  if (value.dim() == 0 || value.size(0) != rows) {
    fail("with the option weight, the loss must give a value for each row");
  }
  // The weighted losses are reduced as the loss itself would reduce them.
  const Tensor weighted = value.reshape({rows, -1}) * weights.to(value.options()).unsqueeze(1);
  if (sums) return {weighted.sum(), std::nullopt};
  if (const Tensor shares = target_weights(target); shares.defined()) {
    return BatchLoss::mean_by(*module_, weighted.sum() / shares.sum(), inputs, rows);
  }
  return {sums_each_row_ ? weighted.sum() / rows : weighted.mean(), rows};
}

// Each class target has its own stretch of the outputs. Any other targets are one part together.
std::vector<Objective::Part> Objective::parts_of(const Tensor& outputs,
                                                 const Tensor& targets) const {
  if (encoding_.output != data::Output::class_scores) {
    return {{outputs, targets.to(outputs.device(), outputs.scalar_type())}};
  }
  const Tensor classes = targets.to(outputs.device());
  if (classes.size(1) == 1) return {{outputs, classes.squeeze(1)}};
  std::vector<Part> parts;
  for (int64_t first = 0; const data::Field& target : encoding_.targets) {
    const Tensor scores = outputs.narrow(1, first, encoding_.outputs(target));
    first += scores.size(1);
    parts.push_back({scores, classes.select(1, std::ssize(parts))});
  }
  return parts;
}

BatchLoss Objective::operator()(const data::Batch& batch, const Tensor& outputs) const {
  const std::vector<Part> parts = parts_of(outputs, batch.targets[0]);
  if (parts.size() == 1) return of_part(parts[0].output, parts[0].target, batch.targets[1]);

  // Each part has an equal share of the loss. One that weighs nothing is 0%0, and adds nothing.
  BatchLoss whole{.weight = 0};
  Tensors values;
  for (const Part& part : parts) {
    const BatchLoss loss = of_part(part.output, part.target, batch.targets[1]);
    values.push_back(loss.weight == 0 ? part.output.sum() * 0 : loss.value);
    if (loss.weight != 0) whole = loss;
  }
  whole.value = at::stack(values).mean();
  return whole;
}

bool Objective::has_weightless_part(const data::Batch& batch) const {
  if (batch.targets.empty() || encoding_.output != data::Output::class_scores) return false;
  const Tensor shares = target_weights(batch.targets[0]);
  return shares.defined() && !shares.any(0).all().item<bool>();
}

void Objective::add_to(std::vector<LossSum>& sums, const data::Batch& batch, const Tensor& outputs,
                       const BatchLoss& loss) const {
  const Tensor& weights = batch.targets[1];
  const auto add = [&](LossSum& sum, const BatchLoss& part, const Tensor& target) {
    if (part.weight == 0) return;
    sum.total += part.value.item<double>() * part.weight.value_or(1);
    if (!weights.defined()) {
      sum.weight += part.weight.value_or(static_cast<double>(batch.rows));
      return;
    }
    const Tensor shares = target_weights(target);
    sum.weight +=
        (shares.defined() ? weights * shares.cpu().flatten() : weights).sum().item<double>();
  };
  if (sums.size() == 1) return add(sums[0], loss, batch.targets[0]);
  const at::NoGradGuard no_grad;
  for (size_t i = 0; const Part& part : parts_of(outputs, batch.targets[0])) {
    add(sums[i++], of_part(part.output, part.target, weights), part.target);
  }
}

size_t Objective::sum_count() const {
  return module_ && module_->kind().target_weights ? encoding_.targets.size() : 1;
}

uint64_t Objective::fingerprint() const {
  if (own_) return kiln::fingerprint(own_->source);
  std::vector<std::string> lines{module_->kind().name};
  for (const args::Field& field : module_->kind().signature.fields()) {
    // Class weights are among the tensors.
    if (field.name != "weight") lines.push_back(args::option_text(field, module_->options()));
  }
  return Hasher(fingerprint_of_tensors(*module_)).add(joined(lines, ";")).result();
}

data::Output output_of_loss(const nn::Module& loss) {
  using data::Output;
  constexpr std::pair<std::string_view, Output> outputs[] = {
      {"mse", Output::value},          {"l1", Output::value},
      {"huber", Output::value},        {"smoothl1", Output::value},
      {"quantileloss", Output::value}, {"ce", Output::class_scores},
      {"nll", Output::class_scores},   {"multimargin", Output::class_scores},
      {"bcelogits", Output::logit},    {"multisoft", Output::logit},
      {"bce", Output::probability},    {"kl", Output::log_value},
  };
  const nn::Kind& kind = loss.kind();
  if (kind.name == "quantileloss") {
    const args::Value quantiles = kind.signature.field("quantiles").write(loss.options());
    if (quantiles.view().count() > 1) {
      fail("quantileloss must have one quantile here, got ", quantiles.view().count(),
           ": fit a model for each");
    }
  }
  for (const auto& [name, output] : outputs) {
    if (name == kind.name) return output;
  }
  const bool is_log =
      kind.name == "poissonloss" && args::OptionValues(kind.signature, loss.options()).flag("log");
  return is_log ? Output::log_value : Output::raw_value;
}

Tensor outputs_for(nn::Module& module, const data::Encoding& encoding, Tensors inputs) {
  const int64_t rows = inputs.front().size(0);
  const int64_t width = encoding.output_width();
  if (inputs.size() > module.most_inputs()) {
    fail("the columns encoded as index are a second input, and the network takes only one: ",
         "make it a seqjoin");
  }
  const Tensor output = nn::run(module, std::move(inputs)).at(0);
  if (!output.defined() || !output.is_floating_point() || output.is_sparse()) {
    fail("the network must give reals or floats");
  }
  const bool fits = output.dim() > 0 && output.size(0) == rows && output.numel() == rows * width;
  // A window that is as long as the targets are many is not to be taken for them.
  if (fits && (output.dim() <= 2 || output.size(-1) == width || !encoding.roles.window)) {
    return output.dim() == 2 ? output : output.reshape({rows, width});
  }
  const bool has_steps = output.dim() == 3 && output.size(1) == encoding.roles.window;
  fail("the targets need ", counted(width, "output"), " a row, and for ", counted(rows, "row"),
       " the network gives ", tensor::shape_text(output.sizes()),
       has_steps ? ": flatten the window, or take its last step with `laststep" : "");
}

at::ScalarType input_dtype(const nn::Module& module) {
  const Tensor sample = module.sample_tensor();
  return sample.defined() && sample.scalar_type() == at::kDouble ? at::kDouble : at::kFloat;
}

}  // namespace kiln::train
