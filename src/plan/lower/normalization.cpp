#include <numeric>

#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

Tensor doubles_or(const Tensor& parameter, int64_t count, double absent) {
  return parameter.defined() ? parameter.detach().to(at::kDouble).flatten()
                             : at::full({count}, absent, at::kDouble);
}

// In evaluation it is a scale and a shift, which the weights before it can take in.
Lowered lower_batch_norm(const Layer& layer) {
  const nn::Module& module = layer.module;
  if (!layer.options.flag("track")) return {};
  auto x = along(layer, {1});
  if (!x) return {};
  const int64_t channels = x->sizes[1];
  const Tensor deviation = (module.buffers[1].to(at::kDouble) + layer.options.number("eps")).sqrt();
  const Tensor scale = doubles_or(module.parameters[0], channels, 1) / deviation;
  const Tensor shift = doubles_or(module.parameters[1], channels, 0) - module.buffers[0] * scale;
  Linear* linear = layer.plan.open_linear(*x);
  if (!linear || linear->addend >= 0 || linear->weight.size(0) != channels) {
    return layer.plan.scaled(module.kind().name, *x, frozen(scale), frozen(shift));
  }
  linear->weight = linear->weight * scale.unsqueeze(1);
  linear->bias = linear->bias * scale + shift;
  layer.plan.note_fused(module.kind().name);
  return x;
}

std::optional<Value> along_last(const Layer& layer, const Dims& shape) {
  Dims dimensions(shape.size());
  std::iota(dimensions.begin(), dimensions.end(), layer.x.rank() - std::ssize(shape));
  return along(layer, dimensions);
}

Lowered lower_rms_norm(const Layer& layer) {
  const Dims shape = layer.options.integers("shape");
  const auto x = along_last(layer, shape);
  if (!x) return {};
  const int64_t width = c10::multiply_integers(shape);
  const Tensor weight = frozen(doubles_or(layer.module.parameters[0], width, 1));
  const Value y = layer.plan.fresh(*x);
  return layer.plan.emit("rmsnorm", {*x}, y,
                         [weight, scale = weight.const_data_ptr<float>(), width,
                          eps = static_cast<float>(layer.options.number("eps")), from = x->buffer,
                          to = y.buffer, rows = x->count() / width](const Frame& frame) {
                           kernels().rms_norm(frame.at(from), rows * frame.batch, width, eps, scale,
                                              frame.at(to));
                         });
}

Lowered lower_layer_norm(const Layer& layer) {
  const Dims shape = layer.options.integers("shape");
  const auto x = along_last(layer, shape);
  if (!x) return {};
  const int64_t width = c10::multiply_integers(shape);
  const Tensor both = frozen(at::cat({doubles_or(layer.module.parameters[0], width, 1),
                                      doubles_or(layer.module.parameters[1], width, 0)}));
  const Value y = layer.plan.fresh(*x);
  return layer.plan.emit("layernorm", {*x}, y,
                         [both, scale = both.const_data_ptr<float>(), width,
                          eps = static_cast<float>(layer.options.number("eps")), from = x->buffer,
                          to = y.buffer, rows = x->count() / width](const Frame& frame) {
                           kernels().layer_norm(frame.at(from), rows * frame.batch, width, eps,
                                                scale, scale + width, frame.at(to));
                         });
}

}  // namespace

Value Lowering::scaled(std::string operation, const Value& x, const Tensor& scale,
                       const Tensor& shift) {
  const Value y = fresh(x);
  return emit(
      std::move(operation), {x}, y,
      [scale, shift, scales = scale.const_data_ptr<float>(),
       shifts = shift.defined() ? shift.const_data_ptr<float>() : nullptr, width = scale.numel(),
       from = x.buffer, to = y.buffer, rows = x.count() / scale.numel()](const Frame& frame) {
        kernels().scale_rows(frame.at(from), rows * frame.batch, width, scales, shifts,
                             frame.at(to));
      });
}

void add_normalization_rules(Rules& rules) {
  for (const char* name : {"batchnorm1d", "batchnorm2d", "batchnorm3d"})
    rules[name] = lower_batch_norm;
  rules["layernorm"] = lower_layer_norm;
  rules["rmsnorm"] = lower_rms_norm;
}

}  // namespace kiln::plan
