#include "train/fit/objective.h"

#include "nn/kind.h"
#include "tensor/dtype.h"

namespace kiln::train {

BatchLoss Objective::of_part(const Tensor& output, const Tensor& target,
                             const Tensor& weights) const {
  const Tensors inputs{output, target};
  const Tensor value = function ? function(output, target) : module->forward(inputs).front();
  if (!value.is_floating_point() || value.is_sparse() || value.numel() == 0) {
    fail("the loss must give reals or floats");
  }
  const bool sums = module && module->kind().sums && module->kind().sums(*module);
  const auto rows = static_cast<double>(output.size(0));
  if (weights.defined()) {
    if (value.dim() == 0 || value.size(0) != output.size(0)) {
      fail("with the option weight, the loss must give a value for each row");
    }
    const Tensor weighted =
        value.reshape({output.size(0), -1}) * weights.to(value.options()).unsqueeze(1);
    return sums ? BatchLoss{weighted.sum(), std::nullopt} : BatchLoss{weighted.mean(), rows};
  }
  if (sums) return {value, std::nullopt};
  const Tensor mean = value.dim() > 0 ? value.mean() : value;
  return module ? BatchLoss::mean_by(*module, mean, inputs, output.size(0)) : BatchLoss{mean, rows};
}

BatchLoss Objective::operator()(const Tensor& outputs, const Tensor& targets,
                                const Tensor& weights) const {
  if (encoding.output != data::Output::class_scores) {
    return of_part(outputs, targets.to(outputs.device(), outputs.scalar_type()), weights);
  }
  const Tensor classes = targets.to(outputs.device());
  if (classes.size(1) == 1) return of_part(outputs, classes.squeeze(1), weights);

  // Each target has its own stretch of the outputs, and an equal share of the loss.
  BatchLoss whole{};
  Tensors values;
  int64_t first = 0;
  for (const data::Field& target : encoding.targets) {
    const Tensor scores = outputs.narrow(1, first, encoding.outputs(target));
    first += scores.size(1);
    whole = of_part(scores, classes.select(1, std::ssize(values)), weights);
    values.push_back(whole.value);
  }
  whole.value = at::stack(values).mean();
  return whole;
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
