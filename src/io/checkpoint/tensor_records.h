// Tensors in a checkpoint. The JSON records refer to a tensor by its key in the file, or by null if
// it is undefined. Properties that safetensors cannot store are in a table of details, by key.
#pragma once

#include <nlohmann/json.hpp>
#include <unordered_map>
#include <unordered_set>

#include "base/json.h"
#include "tensor/annotations.h"
#include "tensor/named_tensors.h"

namespace kiln::io {

// The prefix of every key that is not a name in PyTorch's state_dict.
inline constexpr std::string_view reserved_key_prefix = "__kiln__.";

class TensorRecorder {
 public:
  // Stores a tensor under the reserved prefix, unless it is stored already.
  Json add(const std::string& name, const Tensor& tensor);
  // Stores a tensor under exactly `name` if possible, for other programs to read. A shared tensor
  // is stored again under each name that it is published with.
  Json publish(const std::string& name, const Tensor& tensor);
  // Stores the tensors, and returns a list of their names and keys. `key_prefix` goes before each
  // name in a new key.
  Json add(const std::string& key_prefix, const NamedTensors& tensors);

  // Raises the file's format version, for a record that earlier versions do not have.
  void need_version(int version) { version_ = std::max(version_, version); }

  int version() const { return version_; }
  const NamedTensors& stored() const { return stored_; }
  const Json& details() const { return details_; }

 private:
  struct Known {
    Tensor tensor;  // held, so that no other can take its address
    std::string key;
  };

  std::string reserved_key(const std::string& name);
  void store(const std::string& key, const Tensor& tensor);

  int version_ = 1;
  NamedTensors stored_;
  Json details_ = Json::object();
  std::unordered_map<const void*, Known> known_;
  std::unordered_set<std::string> keys_{"__metadata__"};
};

class TensorLoader {
 public:
  TensorLoader(const NamedTensors& stored, Json details);

  // One key always gives the same tensor.
  Tensor get(const Json& key);
  NamedTensors get_named(const Json& list);
  double stored_elements() const { return stored_elements_; }

 private:
  Tensor take_stored(const Json& key);
  tensor::Annotations take_annotations(const Json& details);
  Tensor assemble(const std::string& key);

  std::unordered_map<std::string, Tensor> stored_;
  std::unordered_map<std::string, Tensor> loaded_;
  Json details_;
  double stored_elements_ = 0;
};

template <class Items, class Write>
Json record_each(const Items& items, Write write) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(write(item));
  return list;
}

template <class Read>
auto load_each(const Json& record, const char* key, Read read) {
  const auto items = items_of(member_of(record, key)) | std::views::transform(read);
  return std::vector(items.begin(), items.end());
}

}  // namespace kiln::io
