// ONNX's activations.
#include "nn/imported/onnx/operators.h"

namespace kiln::nn::imported {
namespace {

Kernel elu(OnnxNode& node) {
  return [alpha = node.number("alpha", 1)](const Frame& in) { return at::elu(in[0], alpha); };
}

Kernel celu(OnnxNode& node) {
  return [alpha = node.number("alpha", 1)](const Frame& in) { return at::celu(in[0], alpha); };
}

Kernel selu(OnnxNode& node) {
  const double alpha = node.number("alpha", 1.67326319217681884765625);
  const double gamma = node.number("gamma", 1.05070102214813232421875);
  return [=](const Frame& in) { return at::elu(in[0], alpha, gamma); };
}

Kernel leaky_relu(OnnxNode& node) {
  return [slope = node.number("alpha", 0.01)](const Frame& in) {
    return at::leaky_relu(in[0], slope);
  };
}

Kernel parametric_relu(OnnxNode& node) {
  if (node.opset() < 7) fail("before opset 7");
  return [](const Frame& in) {
    const Tensor x = in[0];
    check_broadcast({x, in[1]});
    return at::where(x < 0, x * in[1], x);
  };
}

Kernel thresholded_relu(OnnxNode& node) {
  return
      [alpha = node.number("alpha", 1)](const Frame& in) { return at::threshold(in[0], alpha, 0); };
}

Kernel hard_sigmoid(OnnxNode& node) {
  const double alpha = node.number("alpha", 0.2), beta = node.number("beta", 0.5);
  return [=](const Frame& in) { return at::clamp(in[0] * alpha + beta, 0, 1); };
}

Kernel shrink(OnnxNode& node) {
  const double bias = node.number("bias", 0), threshold = node.number("lambd", 0.5);
  return [=](const Frame& in) {
    const Tensor x = in[0];
    const Tensor above = at::where(x > threshold, x - bias, 0);
    return as_type(at::where(x < -threshold, x + bias, above), x.scalar_type());
  };
}

// With a second input, these two are the gated forms GeGLU and SwiGLU.
Kernel gelu(OnnxNode& node) {
  return [form = node.choice("approximate", {"none", "tanh"})](const Frame& in) {
    const Tensor x = in[0];
    // libtorch gives this case to oneDNN, which with AVX-512 misses ONNX's tolerance in the tail.
    const bool widens = form == "none" && x.is_cpu() && x.scalar_type() == at::kFloat;
    const Tensor gate = widens ? at::gelu(x.to(at::kDouble)).to(at::kFloat) : at::gelu(x, form);
    return in.has(1) ? gate * in[1].expand_as(gate) : gate;
  };
}

Kernel swish(OnnxNode& node) {
  return [alpha = node.number("alpha", 1)](const Frame& in) {
    const Tensor gate = alpha == 1 ? at::silu(in[0]) : in[0] * at::sigmoid(in[0] * alpha);
    return in.has(1) ? gate * in[1].expand_as(gate) : gate;
  };
}

// Before opset 13, these operators flatten the axis and all later axes into one.
Kernel along_axis(OnnxNode& node, Tensor (*apply)(const Tensor&, int64_t)) {
  const bool flattens = node.opset() < 13;
  return [=, given = node.integer("axis", flattens ? 1 : -1)](const Frame& in) {
    const Tensor x = in[0];
    const int64_t axis = axis_among(given, x.dim());
    if (!flattens || axis == x.dim() - 1) return apply(x, axis);
    return apply(x.flatten(axis), axis).reshape(x.sizes());
  };
}

Kernel softmax(OnnxNode& node) {
  return along_axis(node, [](const Tensor& x, int64_t axis) { return at::softmax(x, axis); });
}

Kernel log_softmax(OnnxNode& node) {
  return along_axis(node, [](const Tensor& x, int64_t axis) { return at::log_softmax(x, axis); });
}

Kernel hardmax(OnnxNode& node) {
  return along_axis(node, [](const Tensor& x, int64_t axis) {
    return at::zeros_like(x).scatter(axis, x.argmax(axis, true), 1);
  });
}

// Without its third input, training_mode, Dropout passes everything on.
Kernel idle_dropout(OnnxNode& node) {
  node.ignore("ratio");
  node.ignore("seed");
  return [has_mask = node.wants_output(1)](const Frame& in) {
    return has_mask ? Tensors{in[0], at::ones_like(in[0], at::kBool)} : Tensors{in[0]};
  };
}

}  // namespace

OnnxOperators onnx_activations() {
  return {
      {"Celu", {}, celu},
      {"Dropout", {1, 2, 2}, idle_dropout},
      {"Elu", {}, elu},
      {"GeGLU", {2, 2}, gelu},
      {"Gelu", {}, gelu},
      {"HardSigmoid", {}, hard_sigmoid},
      {"HardSwish", at::hardswish},
      {"Hardmax", {}, hardmax},
      {"LeakyRelu", {}, leaky_relu},
      {"LogSoftmax", {}, log_softmax},
      {"Mish", at::mish},
      {"PRelu", {2, 2}, parametric_relu},
      {"Relu", at::relu},
      {"Selu", {}, selu},
      {"Shrink", {}, shrink},
      {"Sigmoid", at::sigmoid},
      {"Softmax", {}, softmax},
      {"Softplus", [](const Tensor& x) { return at::softplus(x); }},
      {"Softsign", [](const Tensor& x) { return x / (x.abs() + 1); }},
      {"SwiGLU", {2, 2}, swish},
      {"Swish", {}, swish},
      {"Tanh", at::tanh},
      {"ThresholdedRelu", {}, thresholded_relu},
  };
}

}  // namespace kiln::nn::imported
