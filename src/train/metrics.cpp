#include "train/metrics.h"

#include "tensor/dtype.h"

namespace kiln::train {

struct Metric {
  const char* name;
  bool needs_loss;
  void (*add)(Gathered&, const BatchResult&);
  Tensor (*result)(const Gathered&);
};

namespace {

// The total stays on the device, so that no batch waits for it.
void add_to_total(Gathered& gathered, const Tensor& value, double factor) {
  if (!gathered.total.defined()) gathered.total = at::zeros({}, value.options().dtype(at::kDouble));
  // A batch whose targets are all ignored has a mean of 0%0.
  if (factor != 0) gathered.total.add_(value.to(gathered.total.device(), at::kDouble), factor);
}

void add_loss(Gathered& gathered, const BatchResult& batch) {
  add_to_total(gathered, batch.loss, batch.weight.value_or(1));
  if (batch.weight) gathered.weight = gathered.weight.value_or(0) + *batch.weight;
}

Tensor overall_loss(const Gathered& gathered) {
  return gathered.weight ? gathered.total / *gathered.weight : gathered.total;
}

template <Tensor (*of_batch)(const BatchResult&)>
void add_part(Gathered& gathered, const BatchResult& batch) {
  gathered.parts.push_back(of_batch(batch));
}

Tensor batch_loss(const BatchResult& batch) { return batch.loss.clone(); }

Tensor predictions(const BatchResult& batch) {
  const Tensor& output = batch.outputs.front();
  if (output.dim() < 2)
    fail("a prediction needs a score for each class, but a row gave one number");
  return output.argmax(-1);
}

void add_matches(Gathered& gathered, const BatchResult& batch) {
  if (batch.targets.empty()) fail("accuracy needs targets");
  const Tensor& target = batch.targets.front();
  const Tensor& output = batch.outputs.front();
  const bool has_scores = output.dim() >= 2 && output.size(-1) > 1;
  if (target.is_floating_point() || !has_scores ||
      target.sizes() != output.sizes().slice(0, output.dim() - 1)) {
    fail("accuracy is for classification, with a score for each class and an integer target; got ",
         "outputs of ", tensor::shape_text(output.sizes()), " and ",
         tensor::dtype_of(target.scalar_type()).name, " targets of ",
         tensor::shape_text(target.sizes()));
  }
  add_to_total(gathered, predictions(batch).eq(target.to(output.device())).sum(), 1);
  gathered.weight = gathered.weight.value_or(0) + static_cast<double>(target.numel());
}

// (correct; total)
Tensor matches(const Gathered& gathered) {
  return at::stack({gathered.total, at::full_like(gathered.total, gathered.weight.value_or(0))})
      .to(at::kLong);
}

Tensor percentage(const Gathered& gathered) {
  return (100 * gathered.total / gathered.weight.value_or(0)).to(at::kFloat);
}

// A copy, since a module may hand back its input, or a parameter that the next step changes.
template <size_t position>
Tensor output_at(const BatchResult& batch) {
  if (position >= batch.outputs.size()) {
    fail("the metrics need output ", position + 1, ", and the module gives ", batch.outputs.size());
  }
  return batch.outputs[position].clone();
}

Tensor joined_rows(const Gathered& gathered) {
  return gathered.parts.front().dim() == 0 ? at::stack(gathered.parts) : at::cat(gathered.parts);
}

constexpr Metric metric_table[] = {
    {"loss", true, add_loss, overall_loss},
    {"batchloss", true, add_part<batch_loss>, joined_rows},
    {"accuracy", false, add_matches, percentage},
    {"matches", false, add_matches, matches},
    {"predict", false, add_part<predictions>, joined_rows},
    {"output", false, add_part<output_at<0>>, joined_rows},
    {"hidden", false, add_part<output_at<1>>, joined_rows},
    {"hiddencell", false, add_part<output_at<2>>, joined_rows},
};

}  // namespace

std::vector<std::string> metric_names() {
  const auto names = metric_table | std::views::transform(&Metric::name);
  return {names.begin(), names.end()};
}

Metrics::Metrics(const std::vector<std::string>& names) : gathered_(names.size()) {
  for (const auto& name : names) metrics_.push_back(&find_named(metric_table, "metric", name));
}

bool Metrics::need_loss() const { return std::ranges::any_of(metrics_, &Metric::needs_loss); }

void Metrics::add(const BatchResult& batch) {
  const at::NoGradGuard no_grad;
  if (batch.loss.defined()) loss_type_ = batch.loss.scalar_type();
  for (size_t i = 0; i < metrics_.size(); ++i) metrics_[i]->add(gathered_[i], batch);
}

NamedTensors Metrics::finish() const {
  NamedTensors results;
  for (size_t i = 0; i < metrics_.size(); ++i) {
    const Tensor value = metrics_[i]->result(gathered_[i]);
    results.add(metrics_[i]->name, metrics_[i]->needs_loss ? value.to(loss_type_) : value);
  }
  return results;
}

}  // namespace kiln::train
