#include "nn/layers/shortcuts.h"

#include <ATen/EmptyTensor.h>
#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <ATen/autocast_mode.h>
#include <c10/core/CPUAllocator.h>
#include <torch/csrc/autograd/custom_function.h>

#include "kernels/kernels.h"
#include "tensor/tracing.h"

namespace kiln::nn {

bool is_plain_reals(const Tensor& x) {
  return !tensor::TraceListener::current() && x.is_cpu() && x.layout() == at::kStrided &&
         x.scalar_type() == at::kFloat && x.is_contiguous() && x.numel() > 0 && !x.is_neg() &&
         !x._is_zerotensor();
}

namespace {

// Past these sizes the operands leave the cache, or a BLAS gains from its threads. The gain is on
// AVX-512, which MKL leaves unused on AMD's processors.
bool suits_small_products(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  static const bool has_avx512 = at::get_cpu_capability() == "AVX512";
  if (!has_avx512 || x.dim() != 2 || weight.dim() != 2 || x.size(1) != weight.size(1) ||
      !is_plain_reals(x) || !is_plain_reals(weight) ||
      at::autocast::is_autocast_enabled(at::kCPU)) {
    return false;
  }
  if (bias.defined() && !(is_plain_reals(bias) && bias.sizes() == weight.size(0))) return false;
  const int64_t most_work = at::get_num_threads() == 1 ? 1 << 26 : 1 << 22;
  return x.size(0) >= 8 && std::max({x.size(0), x.size(1), weight.size(0)}) <= 512 &&
         x.size(0) * weight.numel() <= most_work;
}

using runtime::MatrixView;

MatrixView matrix_view(const Tensor& contiguous) {
  return {contiguous.const_data_ptr<float>(), contiguous.size(1), 1};
}

MatrixView transposed_view(const Tensor& contiguous) {
  return {contiguous.const_data_ptr<float>(), 1, contiguous.size(1)};
}

Tensor small_product_of(MatrixView left, MatrixView right, const float* bias, int64_t rows,
                        int64_t depth, int64_t columns) {
  Tensor result = at::detail::empty_cpu({rows, columns}, at::kFloat);
  // On the heap, since the host's threads may have small stacks.
  const c10::DataPtr scratch = c10::GetCPUAllocator()->allocate(
      right.column_stride == 1 ? 0 : runtime::product_scratch(depth) * sizeof(float));
  runtime::kernels().product(left, right, bias, rows, depth, columns,
                             result.mutable_data_ptr<float>(), static_cast<float*>(scratch.get()));
  return result;
}

// A product with a row of ones, which costs less than setting up ATen's reduction.
Tensor column_sums(const Tensor& matrix) {
  static constexpr float one = 1;
  Tensor sums = at::detail::empty_cpu({matrix.size(1)}, at::kFloat);
  runtime::kernels().product({&one, 0, 0}, matrix_view(matrix), nullptr, 1, matrix.size(0),
                             matrix.size(1), sums.mutable_data_ptr<float>(), nullptr);
  return sums;
}

// One node of the autograd graph, where ATen has a transposition and a product.
struct SmallLinear : torch::autograd::Function<SmallLinear> {
  static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& x,
                        const Tensor& weight, const std::optional<Tensor>& bias) {
    // Only the tensors that a gradient needs are saved, so the others may be overwritten, as in
    // ATen.
    context->save_for_backward(
        {weight.requires_grad() ? x : Tensor(), x.requires_grad() ? weight : Tensor()});
    context->saved_data["offsets"] = bias && bias->requires_grad();
    return small_product_of(matrix_view(x), transposed_view(weight),
                            bias ? bias->const_data_ptr<float>() : nullptr, x.size(0), x.size(1),
                            weight.size(0));
  }

  static Tensors backward(torch::autograd::AutogradContext* context, const Tensors& gradients) {
    const Tensors saved = context->get_saved_variables();
    const Tensor& x = saved[0];
    const Tensor& weight = saved[1];
    const Tensor given = gradients[0].contiguous();
    const int64_t rows = given.size(0);
    const int64_t out = given.size(1);
    // Higher derivatives need a graph of this pass, and a saved tensor may have been given new
    // data.
    const auto is_quick_with = [&](const Tensor& other, int64_t depth) {
      return !at::GradMode::is_enabled() && is_plain_reals(given) && is_plain_reals(other) &&
             other.dim() == 2 && other.size(0) == depth;
    };
    Tensors result(3);
    if (weight.defined() && context->needs_input_grad(0)) {
      result[0] = is_quick_with(weight, out)
                      ? small_product_of(matrix_view(given), matrix_view(weight), nullptr, rows,
                                         out, weight.size(1))
                      : given.mm(weight);
    }
    if (x.defined() && context->needs_input_grad(1)) {
      result[1] = is_quick_with(x, rows) ? small_product_of(transposed_view(given), matrix_view(x),
                                                            nullptr, out, rows, x.size(1))
                                         : given.t().mm(x);
    }
    if (context->saved_data["offsets"].toBool()) {
      result[2] = is_quick_with(given, rows) ? column_sums(given) : given.sum(0);
    }
    return result;
  }
};

// The result is positive exactly where the gradient passes, so no mask is saved.
struct ReluDropout : torch::autograd::Function<ReluDropout> {
  static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& x, double p) {
    const auto seed = at::empty({}, at::kLong).random_().item<int64_t>();
    Tensor y = at::detail::empty_cpu(x.sizes(), at::kFloat);
    runtime::kernels().relu_and_drop(x.const_data_ptr<float>(), x.numel(), static_cast<float>(p),
                                     seed, y.mutable_data_ptr<float>());
    context->save_for_backward({y});
    context->saved_data["scale"] = 1 / (1 - p);
    return y;
  }

  static Tensors backward(torch::autograd::AutogradContext* context, const Tensors& gradients) {
    const Tensor y = context->get_saved_variables()[0];
    const Tensor given = gradients[0].contiguous();
    const double scale = context->saved_data["scale"].toDouble();
    if (at::GradMode::is_enabled() || !is_plain_reals(given) || !is_plain_reals(y) ||
        y.sizes() != given.sizes()) {
      return {at::threshold_backward(given, y, 0) * scale, {}};
    }
    Tensor of_x = at::detail::empty_cpu(y.sizes(), at::kFloat);
    runtime::kernels().pass_where_positive(y.const_data_ptr<float>(), given.const_data_ptr<float>(),
                                           y.numel(), static_cast<float>(scale),
                                           of_x.mutable_data_ptr<float>());
    return {of_x, {}};
  }
};

// ATen's loop branches on each comparison, and so spends most of its time on mispredictions. As in
// ATen, the first of equal values wins, and so does the last NaN.
void find_window_maxima(const float* plane, int64_t width, at::IntArrayRef size,
                        at::IntArrayRef stride, at::IntArrayRef pooled, int64_t* places) {
  for (int64_t row = 0; row < pooled[0]; ++row) {
    for (int64_t column = 0; column < pooled[1]; ++column) {
      const int64_t corner = row * stride[0] * width + column * stride[1];
      int64_t best = corner;
      for (int64_t line = corner; line < corner + size[0] * width; line += width) {
        for (int64_t place = line; place < line + size[1]; ++place) {
          const int wins = int{plane[place] > plane[best]} | int{std::isnan(plane[place])};
          best += (place - best) * wins;
        }
      }
      *places++ = best;
    }
  }
}

}  // namespace

Tensor quick_linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  if (!suits_small_products(x, weight, bias)) return at::linear(x, weight, bias);
  return SmallLinear::apply(x, weight, bias.defined() ? std::optional(bias) : std::nullopt);
}

Tensor quick_relu_dropout(const Tensor& x, double p) {
  const bool is_quick = is_plain_reals(x) && static_cast<float>(p) < 1;
  return is_quick ? ReluDropout::apply(x, p) : at::dropout(x.relu(), p, /*train=*/true);
}

Tensor quick_max_pool2d(const Tensor& x, at::IntArrayRef size, at::IntArrayRef stride) {
  if (!is_plain_reals(x) || x.dim() != 4 || x.size(2) < size[0] || x.size(3) < size[1] ||
      x.suggest_memory_format() != at::MemoryFormat::Contiguous) {
    return at::max_pool2d(x, size, stride);
  }
  const std::array pooled{(x.size(2) - size[0]) / stride[0] + 1,
                          (x.size(3) - size[1]) / stride[1] + 1};
  const int64_t planes = x.size(0) * x.size(1);
  const int64_t area = x.size(2) * x.size(3);
  const Tensor places = at::empty({planes, pooled[0] * pooled[1]}, at::kLong);
  const float* values = x.const_data_ptr<float>();
  auto* found = places.mutable_data_ptr<int64_t>();
  at::parallel_for(0, planes, at::internal::GRAIN_SIZE / area, [&](int64_t first, int64_t end) {
    for (int64_t plane = first; plane < end; ++plane) {
      find_window_maxima(values + plane * area, x.size(3), size, stride, pooled,
                         found + plane * pooled[0] * pooled[1]);
    }
  });
  // Not a view, which an in-place layer would have to copy its gradient back through.
  return at::_unsafe_view(x.view({planes, area}).gather(1, places),
                          {x.size(0), x.size(1), pooled[0], pooled[1]});
}

}  // namespace kiln::nn
