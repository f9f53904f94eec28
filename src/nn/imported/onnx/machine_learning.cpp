// The operators of the domain ai.onnx.ml that skl2onnx writes for scalers and around an MLP.
#include "nn/imported/onnx/operators.h"

namespace kiln::nn::imported {
namespace {

Tensor numbers_of(OnnxNode& node, const char* name, double usual) {
  const std::vector<double> numbers = node.numbers(name);
  return numbers.empty() ? at::scalar_tensor(usual, at::kDouble)
                         : at::tensor(at::ArrayRef(numbers), at::kDouble);
}

// One number for all columns, or one for each.
Tensor for_columns_of(const Tensor& x, const Tensor& numbers) {
  if (numbers.numel() != 1 && (x.dim() == 0 || x.size(-1) != numbers.numel())) {
    fail("the input must have ", counted(numbers.numel(), "column"));
  }
  return numbers.to(x.options());
}

Tensor as_features(const Frame& in) {
  return in[0].is_floating_point() ? in[0] : in[0].to(in.settings().type_for(at::kFloat));
}

Kernel scaler(OnnxNode& node) {
  return [offset = numbers_of(node, "offset", 0),
          scale = numbers_of(node, "scale", 1)](const Frame& in) {
    const Tensor x = as_features(in);
    const Tensor scaled = (x - for_columns_of(x, offset)) * for_columns_of(x, scale);
    return as_type(scaled, in.settings().type_for(at::kFloat));
  };
}

// MAX divides by the greatest value, and not by the greatest magnitude.
Kernel normalizer(OnnxNode& node) {
  return [norm = node.choice("norm", {"MAX", "L1", "L2"})](const Frame& in) {
    const Tensor x = as_features(in);
    const Tensor size = norm == "MAX" ? x.amax(-1, true)
                                      : at::linalg_vector_norm(x, norm == "L1" ? 1 : 2, -1, true);
    return as_type(x / size.masked_fill(size == 0, 1), in.settings().type_for(at::kFloat));
  };
}

Kernel imputer(OnnxNode& node) {
  const double replaced = node.number("replaced_value_float", 0);
  return [=, values = numbers_of(node, "imputed_value_floats", 0)](const Frame& in) {
    const Tensor x = in[0];
    return at::where(std::isnan(replaced) ? x.isnan() : x == replaced, for_columns_of(x, values),
                     x);
  };
}

Kernel binarizer(OnnxNode& node) {
  return [threshold = node.number("threshold", 0)](const Frame& in) {
    return (in[0] > threshold).to(in[0].scalar_type());
  };
}

// The probabilities stay a matrix, with a column for each class, in place of a list of maps.
Kernel zip_map(OnnxNode& node) {
  node.ignore("classlabels_int64s");
  node.ignore("classlabels_strings");
  return [](const Frame& in) { return in[0]; };
}

}  // namespace

OnnxOperators onnx_machine_learning() {
  return {
      {"ai.onnx.ml.Binarizer", {}, binarizer},   {"ai.onnx.ml.Imputer", {}, imputer},
      {"ai.onnx.ml.Normalizer", {}, normalizer}, {"ai.onnx.ml.Scaler", {}, scaler},
      {"ai.onnx.ml.ZipMap", {}, zip_map},
  };
}

}  // namespace kiln::nn::imported
