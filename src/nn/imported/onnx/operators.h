// ONNX's operators. Each is one entry in the file of its family, such as reductions.cpp. The
// entry's function is either the kernel itself, or reads a node's attributes once and returns the
// kernel.
#pragma once

#include "nn/imported/kernel.h"

namespace kiln::nn::imported {

inline constexpr int64_t newest_opset = 29;

// A kernel for each node. `last_reader` is negative for a value that nothing reads.
std::vector<Kernel> prepare_onnx(const Program& program, const Longs& last_reader);

// The dtype with this number in TensorProto.DataType. Fails for a dtype that Kiln does not support.
at::ScalarType onnx_type(int64_t number);

// Reads a node's attributes while a model loads. A node is unsupported if it has an attribute that
// its operator never reads.
class OnnxNode {
 public:
  OnnxNode(const Operation& node, int64_t opset, const Longs& last_reader)
      : node_(node), opset_(opset), last_reader_(last_reader), asked_(node.attributes.size()) {}

  int64_t opset() const { return opset_; }
  bool has_input(size_t i) const { return i < node_.inputs.size() && node_.inputs[i] != absent; }
  size_t outputs() const { return node_.outputs.size(); }
  bool wants_output(size_t i) const;

  std::optional<int64_t> integer(std::string_view name);
  int64_t integer(std::string_view name, int64_t usual) { return integer(name).value_or(usual); }
  int64_t required_integer(std::string_view name);
  bool flag(std::string_view name, bool usual = false) { return integer(name, usual) != 0; }
  std::optional<double> number(std::string_view name);
  double number(std::string_view name, double usual) { return number(name).value_or(usual); }
  std::string word(std::string_view name);
  // The attribute's value, which must be among `choices`. The first choice is the default.
  std::string choice(std::string_view name, std::initializer_list<std::string_view> choices);
  // These are empty if the attribute is absent.
  Longs integers(std::string_view name);
  std::vector<double> numbers(std::string_view name);
  std::vector<std::string> words(std::string_view name);

  // Rejects any value but the default, `usual`, for an attribute that is not otherwise implemented.
  void only(std::string_view name, int64_t usual);
  // Accepts an attribute that cannot change a result in the dtypes that Kiln supports.
  void ignore(std::string_view name) { find(name); }
  void check_all_asked() const;

 private:
  const Attribute* find(std::string_view name);
  template <class Type>
  std::vector<Type> items(std::string_view name, bool is_list);

  const Operation& node_;
  int64_t opset_;
  const Longs& last_reader_;
  std::vector<bool> asked_;
};

struct Arity {
  size_t least_inputs = 1;
  size_t most_inputs = 1;
  size_t most_outputs = 1;
};

inline constexpr size_t any_number = max_values;

struct OnnxOperator {
  OnnxOperator(std::string_view called, Tensor (*unary)(const Tensor&));
  // The operands are broadcast together.
  OnnxOperator(std::string_view called, Tensor (*binary)(const Tensor&, const Tensor&));
  OnnxOperator(std::string_view called, Arity counts, Tensor (*kernel)(const Frame&));
  OnnxOperator(std::string_view called, Arity counts, Kernel (*preparation)(OnnxNode&));

  std::string_view name;
  Arity arity;
  std::function<Kernel(OnnxNode&)> prepare;
};

using OnnxOperators = std::vector<OnnxOperator>;

OnnxOperators onnx_activations();
OnnxOperators onnx_arithmetic();
OnnxOperators onnx_creation();
OnnxOperators onnx_indexing();
OnnxOperators onnx_machine_learning();
OnnxOperators onnx_normalizations();
OnnxOperators onnx_products();
OnnxOperators onnx_recurrent();
OnnxOperators onnx_reductions();
OnnxOperators onnx_resampling();
OnnxOperators onnx_shapes();
OnnxOperators onnx_windows();

// Turns a negative axis into one counted from the start. Unlike ATen, ONNX gives a scalar no axis.
int64_t axis_among(int64_t axis, int64_t rank);
// The axes are an attribute in older opsets, and an input in newer ones.
Longs axes_of(const Frame& in, size_t input, const Longs& attribute);
// Casts x, or returns x itself if it already has the dtype, so that a tracer sees no call.
Tensor as_type(const Tensor& x, at::ScalarType type);
// An int64 tensor of these items, on the device.
Tensor long_tensor(const Longs& items, at::Device device);
void check_broadcast(std::initializer_list<Tensor> operands);

}  // namespace kiln::nn::imported
