#include "train/fit/objective.h"

#include "args/option_text.h"
#include "nn/kind.h"
#include "tensor/dtype.h"
#include "train/fit/progress.h"

namespace kiln::train {
namespace {

// See data::Targets::is_known.
Tensor known_targets(const Tensor& target) {
  return target.is_floating_point() ? target.isnan().logical_not() : target >= 0;
}

}  // namespace

Objective::Objective(const data::Encoding& encoding, nn::ModulePointer module,
                     std::optional<CustomLoss> own)
    : encoding_(encoding), module_(own ? nullptr : std::move(module)), own_(std::move(own)) {
  if (!module_ || !(encoding.roles.weight || encoding.roles.partial) || compares_rows()) return;
  const nn::Kind& kind = module_->kind();
  unreduced_ = module_->clone();
  kind.unreduce(*unreduced_);
  sums_each_row_ =
      args::OptionValues(kind.signature, module_->options()).symbol("reduce") == "batchmean";
}

bool Objective::compares_rows() const { return module_ && module_->kind().compares_rows; }

Tensor Objective::target_weights(const Tensor& target) const {
  const auto weigh = module_ ? module_->kind().target_weights : nullptr;
  return weigh ? weigh(*module_, target) : Tensor();
}

Tensor Objective::value_of(const Tensors& inputs) const {
  Tensor value = own_ ? own_->function(inputs[0], inputs[1])
                      : (unreduced_ ? unreduced_ : module_)->forward(inputs).front();
  if (!value.is_floating_point() || value.is_sparse() || value.numel() == 0) {
    fail("the loss must give reals or floats");
  }
  return value;
}

// For the option `partial`. The loss is given zeros for the null targets, and its values for those
// targets are left out of the mean.
BatchLoss Objective::of_known(const Tensor& output, const Tensor& target,
                              const Tensor& weights) const {
  const int64_t rows = output.size(0);
  const Tensor is_known = known_targets(target);
  const Tensor filled = at::where(is_known, target, 0);
  Tensor shares = is_known.reshape({rows, -1}).to(output.scalar_type());
  const Tensor classes = target_weights(filled);
  const Tensor counts = classes.defined() ? shares * classes.reshape({rows, -1}) : shares;
  if (weights.defined()) shares = shares * weights.to(shares.options()).unsqueeze(1);
  if (compares_rows()) {
    return BatchLoss::mean_by(*module_, value_of({output, filled, shares}), {output}, rows);
  }
  const Tensor value = value_of({output, filled});
  if (value.dim() == 0 || value.size(0) != rows || value.numel() % shares.numel() != 0) {
    fail("with the option partial, the loss must give a value for each target of each row");
  }
  const Tensor total = (value.reshape({rows, shares.size(1), -1}).mean(2) * shares).sum();
  if (module_ && module_->kind().sums && module_->kind().sums(*module_))
    return {total, std::nullopt};
  const double known = counts.sum().item<double>();
  return {total / known, known / static_cast<double>(shares.size(1))};
}

BatchLoss Objective::of_part(const Tensor& output, const Tensor& target,
                             const Tensor& weights) const {
  if (encoding_.roles.partial) return of_known(output, target, weights);
  Tensors inputs{output, target};
  if (compares_rows() && weights.defined()) inputs.push_back(weights);
  const Tensor value = value_of(inputs);
  const bool sums = module_ && module_->kind().sums && module_->kind().sums(*module_);
  const int64_t rows = output.size(0);
  if (!weights.defined() || compares_rows()) {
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

// Each class target has its own slice of the outputs. All other targets together are one part.
std::vector<Objective::Part> Objective::parts_of(const Tensor& outputs,
                                                 const Tensor& targets) const {
  if (!encoding_.has_only_classes()) {
    return {
        {encoding_.predicts_distribution() ? outputs.unflatten(1, {targets.size(1), -1}) : outputs,
         targets.to(outputs.device(), outputs.scalar_type())}};
  }
  const Tensor classes = targets.to(outputs.device());
  if (classes.size(1) == 1) return {{outputs, classes.squeeze(1)}};
  if (encoding_.output == data::Output::free) return {{outputs, classes}};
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

  // Each part has an equal share of the loss. A part of weight 0 has a loss of 0%0, and adds
  // nothing.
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

BatchLoss Objective::of_members(const data::Batch& batch, const Tensor& outputs) const {
  const int64_t members = outputs.size(1);
  // A loss that treats each row alone takes all the members in one call, which is quicker.
  if (module_ && !compares_rows()) {
    data::Batch repeated{.targets = {batch.targets[0], batch.targets[1]}};
    for (Tensor& part : repeated.targets) {
      if (!part.defined()) continue;
      at::DimVector sizes(part.sizes());
      sizes.insert(sizes.begin() + 1, members);
      part = part.unsqueeze(1).expand(sizes).flatten(0, 1);
    }
    BatchLoss all = (*this)(repeated, outputs.flatten(0, 1));
    if (!all.weight) return {all.value / members};
    if (!all.unread_weight.defined())
      return {all.value, *all.weight / static_cast<double>(members)};
    return {all.value, all.weight, all.unread_weight / members};
  }
  BatchLoss whole;
  Tensors values;
  for (const Tensor& own : outputs.unbind(1)) {
    whole = (*this)(batch, own);
    values.push_back(whole.value);
  }
  whole.value = at::stack(values).mean();
  return whole;
}

bool Objective::has_weightless_part(const data::Batch& batch) const {
  // The count of known targets is read on the host, which a replayed CUDA graph would not do.
  if (encoding_.roles.partial) return true;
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
    if (!weights.defined() || compares_rows()) {
      sum.weight += part.weight.value_or(static_cast<double>(batch.rows));
      return;
    }
    Tensor shares = target_weights(encoding_.roles.partial ? target.clamp_min(0) : target);
    if (encoding_.roles.partial && part.weight) {
      const Tensor is_known = known_targets(target);
      const Tensor known = is_known.reshape({batch.rows, -1}).to(at::kDouble).mean(1);
      shares = shares.defined() ? shares.flatten() * known : known;
    }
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
  const bool has_parts = encoding_.output == data::Output::class_scores && encoding_.roles.partial;
  return has_parts || (module_ && module_->kind().target_weights) ? encoding_.targets.size() : 1;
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

nn::Loss loss_named(std::string_view name, const args::NamedValues& options) {
  const nn::Kind& kind = find_named(nn::loss_kinds(), "loss", name);
  return {nn::Module::create(kind, args::options_from(kind.signature, options))};
}

std::vector<double> quantiles_of_loss(const nn::Module& loss) {
  if (!loss.kind().quantiles) return {};
  std::vector<double> quantiles = loss.kind().quantiles(loss);
  if (std::ranges::adjacent_find(quantiles, std::greater_equal()) != quantiles.end()) {
    fail("the quantiles must ascend");
  }
  if (quantiles.size() == 1) quantiles.clear();
  return quantiles;
}

data::Output output_of_loss(const nn::Module& loss) {
  return quantiles_of_loss(loss).empty() ? loss.kind().output(loss) : data::Output::quantiles;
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
  // A time dimension must not be mistaken for the targets when the two have the same length.
  const bool is_by_target = encoding.predicts_distribution() && output.dim() == 3 &&
                            output.size(2) == encoding.outputs_per_number();
  if (fits &&
      (output.dim() <= 2 || output.size(-1) == width || is_by_target || !encoding.roles.window)) {
    return output.dim() == 2 ? output : output.reshape({rows, width});
  }
  const bool has_steps = output.dim() == 3 && output.size(1) == encoding.roles.window;
  fail("the targets need ", counted(width, "output"), " a row, and for ", counted(rows, "row"),
       " the network gives ", tensor::shape_text(output.sizes()),
       has_steps ? ": flatten the window, or take its last step with `laststep" : "");
}

Tensors training_outputs_for(nn::Module& module, const data::Encoding& encoding, Tensors inputs) {
  const nn::Kind& kind = module.kind();
  if (!kind.member_outputs) return {outputs_for(module, encoding, std::move(inputs))};
  const Tensor all = kind.member_outputs(module, nn::inputs_for(module, std::move(inputs)));
  const Tensor members = all.reshape({all.size(0), all.size(1), encoding.output_width()});
  return {kind.average(module, members.detach()), members};
}

at::ScalarType input_dtype(const nn::Module& module) {
  const Tensor sample = module.sample_tensor();
  return sample.defined() && sample.scalar_type() == at::kDouble ? at::kDouble : at::kFloat;
}

}  // namespace kiln::train
