#include "nn/imported/kernel.h"

#include "tensor/dtype.h"
#include "tensor/messages.h"

namespace kiln::nn::imported {
namespace {

template <class Number>
std::vector<Number> items_on_host(const Tensor& values, bool is_known) {
  if (values.numel() > max_values) fail("a list is past the limit of ", max_values, " items");
  const Tensor flat = values.to(c10::CppTypeToScalarType<Number>::value).contiguous();
  if (is_known)
    return {flat.const_data_ptr<Number>(), flat.const_data_ptr<Number>() + flat.numel()};
  // A tracer sees `item`, and so learns that the result depends on more than sizes.
  std::vector<Number> items(flat.numel());
  for (int64_t i = 0; i < flat.numel(); ++i) items[i] = flat.view(-1)[i].item<Number>();
  return items;
}

}  // namespace

const c10::IValue& Frame::value(size_t i) const {
  if (!has(i) || values_[inputs_[i]].isNone()) fail("input ", i + 1, " is missing");
  return values_[inputs_[i]];
}

Tensor Frame::operator[](size_t i) const {
  const Tensor& given = value(i).toTensor();
  return given.device() == device_ ? given : given.to(device_);
}

Tensors Frame::tensors() const {
  Tensors all(count());
  for (size_t i = 0; i < count(); ++i) all[i] = (*this)[i];
  return all;
}

Longs Frame::integers(size_t i) const {
  const Tensor& given = value(i).toTensor();
  if (given.is_floating_point()) fail("input ", i + 1, " must hold integers");
  return items_on_host<int64_t>(given, is_known(i));
}

std::vector<double> Frame::numbers(size_t i) const {
  return items_on_host<double>(value(i).toTensor(), is_known(i));
}

at::Scalar Frame::scalar(size_t i) const {
  const Tensor& given = value(i).toTensor();
  if (given.numel() != 1) {
    fail("input ", i + 1, " must be one number, got ", tensor::shape_text(given.sizes()));
  }
  return given.item();
}

Results::Results(Tensor only) { values.emplace_back(std::move(only)); }

Results::Results(const Tensors& several) : values(several.begin(), several.end()) {}

Kernel UnsupportedFeatures::attempt(const Operation& node, c10::function_ref<Kernel()> prepare) {
  try {
    Kernel kernel = prepare();
    if (!kernel) add(printable(node.name));
    return kernel;
  } catch (const Error& error) {
    add(text(printable(node.name), " (", error.what(), ")"));
  } catch (const c10::Error& error) {
    add(text(printable(node.name), " (", first_line_of(error), ")"));
  }
  return {};
}

void UnsupportedFeatures::add(const std::string& description) {
  constexpr size_t most_listed = 100;
  if (descriptions_.size() < most_listed && std::ranges::count(descriptions_, description) == 0) {
    descriptions_.push_back(description);
  }
}

void UnsupportedFeatures::fail_if_any() const {
  if (!descriptions_.empty()) fail("it has unsupported operators: ", joined(descriptions_, ", "));
}

}  // namespace kiln::nn::imported
