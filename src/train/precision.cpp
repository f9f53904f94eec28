#include "train/precision.h"

#include <ATen/autocast_mode.h>
#include <c10/util/ScopeExit.h>

namespace kiln::train {

Precision::Precision(std::string_view name, at::Device device)
    : device_(device.type()), uses_tf32_(name == "tf32" && device.is_cuda()) {
  if (name == "bfloat16") narrow_ = at::kBFloat16;
  if (name == "half") narrow_ = at::kHalf;
}

Tensors Precision::forward(c10::function_ref<Tensors()> run) const {
  if (!narrow_) return run();
  namespace autocast = at::autocast;
  const auto put_back = c10::make_scope_exit([this, was_on = autocast::is_autocast_enabled(device_),
                                              type = autocast::get_autocast_dtype(device_)] {
    autocast::set_autocast_enabled(device_, was_on);
    autocast::set_autocast_dtype(device_, type);
    // The cache holds low-precision copies of weights that are about to change.
    autocast::clear_cache();
  });
  autocast::set_autocast_enabled(device_, true);
  autocast::set_autocast_dtype(device_, *narrow_);
  Tensors outputs = run();
  for (Tensor& output : outputs) {
    if (output.scalar_type() == narrow_) output = output.to(at::kFloat);
  }
  return outputs;
}

void Precision::with_kernels(c10::function_ref<void()> run) const {
  if (!uses_tf32_) return run();
  // cuDNN has a setting of its own, which allows TF32 from the start.
  constexpr auto cuda = at::Float32Backend::CUDA;
  constexpr auto products = at::Float32Op::MATMUL;
  at::Context& context = at::globalContext();
  const auto put_back = c10::make_scope_exit([&, was = context.float32Precision(cuda, products)] {
    context.setFloat32Precision(cuda, products, was);
  });
  context.setFloat32Precision(cuda, products, at::Float32Precision::TF32);
  run();
}

void LossScale::update(bool overflowed) {
  constexpr int64_t growth_interval = 2000;
  good_steps = overflowed ? 0 : good_steps + 1;
  if (overflowed) factor /= 2;
  if (good_steps < growth_interval) return;
  good_steps = 0;
  if (factor * 2 <= std::numeric_limits<float>::max()) factor *= 2;
}

}  // namespace kiln::train
