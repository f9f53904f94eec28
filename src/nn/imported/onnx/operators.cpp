#include "nn/imported/onnx/operators.h"

#include <map>

#include "ops/limits.h"

namespace kiln::nn::imported {
namespace {

const OnnxOperator* find_onnx_operator(std::string_view name) {
  static const auto operators = [] {
    std::map<std::string_view, OnnxOperator> all;
    for (const auto family :
         {onnx_activations, onnx_arithmetic, onnx_creation, onnx_indexing, onnx_machine_learning,
          onnx_normalizations, onnx_products, onnx_recurrent, onnx_reductions, onnx_resampling,
          onnx_shapes, onnx_windows}) {
      for (const OnnxOperator& each : family()) all.emplace(each.name, each);
    }
    return all;
  }();
  const auto found = operators.find(name);
  return found == operators.end() ? nullptr : &found->second;
}

Kernel prepare_onnx_node(const Operation& operation, int64_t opset, const Longs& last_reader) {
  const OnnxOperator* known = find_onnx_operator(operation.name);
  if (!known) return {};
  OnnxNode node(operation, opset, last_reader);
  Kernel kernel = known->prepare(node);
  node.check_all_asked();
  const auto [least, most, outputs] = known->arity;
  for (size_t i = 0; i < std::max(least, operation.inputs.size()); ++i) {
    if (i < least && !node.has_input(i)) fail("without input ", i + 1);
    if (i >= most && node.has_input(i)) fail("with input ", i + 1);
  }
  for (size_t i = outputs; i < node.outputs(); ++i) {
    if (node.wants_output(i)) fail("with output ", i + 1);
  }
  return kernel;
}

}  // namespace

std::vector<Kernel> prepare_onnx(const Program& program, const Longs& last_reader) {
  if (program.opset > newest_opset) {
    fail("its opset is ", program.opset, ", and this Kiln reads up to ", newest_opset);
  }
  UnsupportedFeatures unsupported;
  std::vector<Kernel> kernels;
  kernels.reserve(program.nodes.size());
  for (const Operation& node : program.nodes) {
    kernels.push_back(unsupported.attempt(
        node, [&] { return prepare_onnx_node(node, program.opset, last_reader); }));
  }
  unsupported.fail_if_any();
  return kernels;
}

at::ScalarType onnx_type(int64_t number) {
  constexpr std::pair<int64_t, at::ScalarType> held[] = {
      {1, at::kFloat}, {2, at::kByte}, {3, at::kChar},  {5, at::kShort},   {6, at::kInt},
      {7, at::kLong},  {9, at::kBool}, {10, at::kHalf}, {11, at::kDouble}, {16, at::kBFloat16}};
  constexpr std::pair<int64_t, const char*> others[] = {{4, "uint16"},     {8, "string"},
                                                        {12, "uint32"},    {13, "uint64"},
                                                        {14, "complex64"}, {15, "complex128"}};
  for (const auto& [code, type] : held) {
    if (code == number) return type;
  }
  for (const auto& [code, name] : others) {
    if (code == number) fail("the type ", name, " is not supported");
  }
  fail("the type with ONNX's number ", number, " is not supported");
}

bool OnnxNode::wants_output(size_t i) const {
  return i < outputs() && node_.outputs[i] != absent && last_reader_[node_.outputs[i]] >= 0;
}

const Attribute* OnnxNode::find(std::string_view name) {
  const auto found = std::ranges::find(node_.attributes, name, &Attribute::name);
  if (found == node_.attributes.end()) return nullptr;
  asked_[found - node_.attributes.begin()] = true;
  return &*found;
}

template <class Type>
std::vector<Type> OnnxNode::items(std::string_view name, bool is_list) {
  const Attribute* attribute = find(name);
  if (!attribute) return {};
  std::vector<Type> values;
  for (const Item& item : attribute->items) {
    if (const Type* value = std::get_if<Type>(&item)) values.push_back(*value);
  }
  if (values.size() != attribute->items.size() || attribute->is_list != is_list ||
      (!is_list && values.size() != 1)) {
    fail("with ", name, " of the wrong type");
  }
  return values;
}

std::optional<int64_t> OnnxNode::integer(std::string_view name) {
  const Longs values = items<int64_t>(name, false);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

int64_t OnnxNode::required_integer(std::string_view name) {
  const auto value = integer(name);
  if (!value) fail("without ", name);
  return *value;
}

std::optional<double> OnnxNode::number(std::string_view name) {
  const auto values = items<double>(name, false);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::string OnnxNode::word(std::string_view name) {
  const auto values = items<std::string>(name, false);
  return values.empty() ? "" : values.front();
}

std::string OnnxNode::choice(std::string_view name,
                             std::initializer_list<std::string_view> choices) {
  std::string given = word(name);
  if (given.empty()) return std::string(*choices.begin());
  if (std::ranges::count(choices, given) == 0) fail("with ", name, " ", printable(given));
  return given;
}

Longs OnnxNode::integers(std::string_view name) { return items<int64_t>(name, true); }
std::vector<double> OnnxNode::numbers(std::string_view name) { return items<double>(name, true); }
std::vector<std::string> OnnxNode::words(std::string_view name) {
  return items<std::string>(name, true);
}

void OnnxNode::only(std::string_view name, int64_t usual) {
  if (const int64_t value = integer(name, usual); value != usual) fail("with ", name, " ", value);
}

void OnnxNode::check_all_asked() const {
  for (size_t i = 0; i < asked_.size(); ++i) {
    if (!asked_[i]) fail("with ", printable(node_.attributes[i].name));
  }
}

OnnxOperator::OnnxOperator(std::string_view called, Tensor (*unary)(const Tensor&))
    : name(called), prepare([unary](OnnxNode&) -> Kernel {
        return [unary](const Frame& in) { return unary(in[0]); };
      }) {}

OnnxOperator::OnnxOperator(std::string_view called, Tensor (*binary)(const Tensor&, const Tensor&))
    : name(called), arity{2, 2}, prepare([binary](OnnxNode&) -> Kernel {
        return [binary](const Frame& in) {
          const Tensor x = in[0], y = in[1];
          check_broadcast({x, y});
          return binary(x, y);
        };
      }) {}

OnnxOperator::OnnxOperator(std::string_view called, Arity counts, Tensor (*kernel)(const Frame&))
    : name(called), arity(counts), prepare([kernel](OnnxNode&) -> Kernel { return kernel; }) {}

OnnxOperator::OnnxOperator(std::string_view called, Arity counts, Kernel (*preparation)(OnnxNode&))
    : name(called), arity(counts), prepare(preparation) {}

int64_t axis_among(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) fail("there is no axis ", axis, " among ", rank);
  return axis < 0 ? axis + rank : axis;
}

Longs axes_of(const Frame& in, size_t input, const Longs& attribute) {
  return in.has(input) ? in.integers(input) : attribute;
}

Tensor as_type(const Tensor& x, at::ScalarType type) {
  return x.scalar_type() == type ? x : x.to(type);
}

Tensor long_tensor(const Longs& items, at::Device device) {
  return at::tensor(at::IntArrayRef(items), at::dtype(at::kLong).device(device));
}

void check_broadcast(std::initializer_list<Tensor> operands) {
  Stack stack(operands.begin(), operands.end());
  ops::check_broadcast_fits(stack);
}

}  // namespace kiln::nn::imported
