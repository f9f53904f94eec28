#include "io/checkpoint/tensor_records.h"

#include "io/safetensors.h"
#include "nn/module.h"
#include "nn/slots.h"
#include "tensor/dimension_names.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

Tensor sparse_from_parts(const Tensor& indices, const Tensor& values, const Json& details) {
  const std::vector<int64_t> sizes = integers_from_json(member_of(details, "shape"));
  tensor::check_sizes(sizes);
  if (indices.scalar_type() != at::kLong) fail("the indices of a sparse tensor must be longs");
  at::_validate_sparse_coo_tensor_args(indices, values, sizes);
  const Tensor sparse =
      at::_sparse_coo_tensor_unsafe(indices, values, sizes, values.options().layout(at::kSparse));
  return boolean_from_json(member_of(details, "coalesced")) ? sparse.coalesce() : sparse;
}

}  // namespace

Json TensorRecorder::add(const std::string& name, const Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  if (!known_.contains(tensor.unsafeGetTensorImpl())) store(reserved_key(name), tensor);
  return known_.at(tensor.unsafeGetTensorImpl()).key;
}

Json TensorRecorder::publish(const std::string& name, const Tensor& tensor) {
  // A sparse tensor is not published: another program would mistake its values for the whole
  // tensor.
  if (tensor.defined() && !tensor.is_sparse() && is_utf8(name) &&
      !name.starts_with(reserved_key_prefix) && keys_.insert(name).second) {
    store(name, tensor);
  }
  return add(name, tensor);
}

Json TensorRecorder::add(const std::string& key_prefix, const NamedTensors& tensors) {
  Json list = Json::array();
  for (const auto& [name, tensor] : tensors) {
    list.push_back(Json::array({text_to_json(name), add(nn::dotted(key_prefix, name), tensor)}));
  }
  return list;
}

std::string TensorRecorder::reserved_key(const std::string& name) {
  std::string key = text(reserved_key_prefix, is_utf8(name) ? name : "");
  while (!keys_.insert(key).second) key += text("#", keys_.size());
  return key;
}

void TensorRecorder::store(const std::string& key, const Tensor& tensor) {
  known_.try_emplace(tensor.unsafeGetTensorImpl(), Known{tensor, key});
  Json details;
  Tensor values = tensor.detach();
  if (tensor.requires_grad()) details["gradient"] = true;
  if (tensor.is_sparse()) {
    const std::string indices = reserved_key(key.substr(reserved_key_prefix.size()) + ".indices");
    stored_.add(indices, values._indices());
    details["sparse"] = {{"indices", indices},
                         {"shape", tensor.sizes().vec()},
                         {"coalesced", tensor.is_coalesced()}};
    values = values._values();
  } else if (!tensor.is_contiguous() && (tensor.is_contiguous(at::MemoryFormat::ChannelsLast) ||
                                         tensor.is_contiguous(at::MemoryFormat::ChannelsLast3d))) {
    details["channels_last"] = true;  // the layout decides the kernels, and so the rounding
  }
  if (values.is_complex() && !safetensors_holds(values.scalar_type())) {
    details["pairs"] = true;
    values = at::view_as_real(values.resolve_conj());
  }
  stored_.add(key, values);
  const auto& [blocking, scale] = tensor::annotations_of(tensor);
  if (blocking)
    details["blocking"] = {{"format", blocking->layout.name()}, {"sizes", blocking->sizes}};
  if (scale) {
    const size_t prefix = key.starts_with(reserved_key_prefix) ? reserved_key_prefix.size() : 0;
    const std::string factors = reserved_key(key.substr(prefix) + ".scale");
    stored_.add(factors, scale->factors);
    details["scale"]["factors"] = factors;
    if (scale->dim) details["scale"]["dim"] = *scale->dim;
  }
  for (const std::string& name : tensor::names_of(tensor)) {
    details["dimnames"].push_back(text_to_json(name));
  }
  if (!details.is_null()) details_[key] = std::move(details);
}

TensorLoader::TensorLoader(const NamedTensors& stored, Json details)
    : details_(std::move(details)) {
  for (const auto& [key, tensor] : stored) {
    stored_.emplace(key, tensor);
    stored_elements_ += static_cast<double>(tensor.numel());
  }
}

Tensor TensorLoader::get(const Json& key) {
  if (key.is_null()) return {};
  const std::string name = text_from_json(key);
  if (!loaded_.contains(name)) loaded_.emplace(name, assemble(name));
  return loaded_.at(name);
}

NamedTensors TensorLoader::get_named(const Json& list) {
  NamedTensors tensors;
  std::unordered_set<std::string> names;
  for (const Json& pair : items_of(list)) {
    if (items_of(pair).size() != 2) fail("expected a name and a key, got ", excerpt(pair));
    std::string name = symbol_from_json(pair[0]);
    if (!names.insert(name).second) fail("the name `", name, " comes twice");
    tensors.add(std::move(name), get(pair[1]));
  }
  return tensors;
}

// Each stored tensor is taken only once, so that a small file cannot fill memory with copies.
Tensor TensorLoader::take_stored(const Json& key) {
  const auto entry = stored_.extract(text_from_json(key));
  if (!entry) fail("the tensor ", excerpt(key), " is missing");
  return entry.mapped();
}

tensor::Annotations TensorLoader::take_annotations(const Json& details) {
  tensor::Annotations annotations;
  if (details.contains("blocking")) {
    const Json& blocking = details["blocking"];
    annotations.blocking = {tensor::Layout(symbol_from_json(member_of(blocking, "format"))),
                            integers_from_json(member_of(blocking, "sizes"))};
  }
  if (details.contains("scale")) {
    const Json& scale = details["scale"];
    std::optional<int64_t> dim;
    if (scale.contains("dim")) dim = integer_from_json(scale["dim"]);
    annotations.scale = {take_stored(member_of(scale, "factors")), dim};
  }
  return annotations;
}

Tensor TensorLoader::assemble(const std::string& key) {
  const Json details = details_.contains(key) ? details_[key] : Json();
  const auto says = [&](const char* flag) {
    return details.contains(flag) && boolean_from_json(details[flag]);
  };
  Tensor values = take_stored(key);
  if (says("pairs")) values = at::view_as_complex(values).clone();
  if (says("channels_last")) {
    values = values.contiguous(values.dim() == 4 ? at::MemoryFormat::ChannelsLast
                                                 : at::MemoryFormat::ChannelsLast3d);
  }
  if (details.contains("sparse")) {
    const Json& sparse = details["sparse"];
    values = sparse_from_parts(take_stored(member_of(sparse, "indices")), values, sparse);
  }
  if (says("gradient") && !nn::can_have_gradient(values)) {
    fail("the tensor ", excerpt(key), " cannot have a gradient");
  }
  if (details.contains("dimnames")) {
    tensor::Names names;
    for (const Json& name : items_of(details["dimnames"])) names.push_back(symbol_from_json(name));
    tensor::check_names(values, names);
    tensor::with_names(values, names);
  }
  return tensor::annotated(values.set_requires_grad(says("gradient")), take_annotations(details));
}

}  // namespace kiln::io
