#include "io/shards.h"

#include <map>
#include <nlohmann/json.hpp>

#include "base/json.h"

namespace kiln::io {
namespace {

constexpr uint64_t max_shard_index = 100'000'000;

// For each shard's file name, the tensors that it is to supply.
using ShardContents = std::map<Path, std::vector<std::string>>;

Path shard_file_name(const Json& entry) {
  const std::string written = entry.is_string() ? entry.get<std::string>() : "";
  Path name = written.starts_with("./") ? written.substr(2) : written;
  if (name.empty() || name.has_parent_path() || name == "." || name == ".." ||
      written.find('\0') != std::string::npos) {
    fail("an index may name only files in its own folder, got ", excerpt(entry));
  }
  return name;
}

ShardContents parse_shard_index(std::istream& stream) {
  const uint64_t size = stream_size(stream);
  if (size > max_shard_index) fail("it is past the limit of ", max_shard_index, " bytes");
  const Json index = parse_json(first_bytes(stream, size));
  const auto files = index.find("weight_map");
  if (files == index.end() || !files->is_object()) {
    fail("it is JSON, but no index of shards: it needs a weight_map from tensors to files");
  }
  ShardContents contents;
  for (const auto& [name, file] : files->items()) contents[shard_file_name(file)].push_back(name);
  return contents;
}

}  // namespace

bool starts_as_shard_index(std::string_view start) {
  // A safetensors file can start with any byte, but the length of its header ends in zeros.
  if (start.find('\0') != std::string_view::npos) return false;
  const size_t first = start.find_first_not_of("\xef\xbb\xbf \t\r\n");
  return first != std::string_view::npos && start[first] == '{';
}

NamedTensors read_shards(const Path& index,
                         c10::function_ref<NamedTensors(const Path&)> read_shard) {
  std::ifstream stream = open_regular_file(index);
  return reading(index, [&] {
    std::map<std::string, Tensor> listed;
    for (const auto& [file, names] : parse_shard_index(stream)) {
      std::map<std::string, Tensor> held;
      for (const auto& [name, tensor] : read_shard(index.parent_path() / file)) held[name] = tensor;
      for (const std::string& name : names) {
        if (!held.contains(name)) fail(file.string(), " lacks the tensor ", excerpt(name));
        listed.insert(held.extract(name));
      }
    }
    NamedTensors tensors;
    for (const auto& [name, tensor] : listed) tensors.add(name, tensor);
    return tensors;
  });
}

}  // namespace kiln::io
