// Weights that are split among several files, as Hugging Face saves large models. An index, in
// JSON, has a "weight_map" from each tensor's name to the name of its file.
#pragma once

#include "os/files.h"
#include "tensor/named_tensors.h"

namespace kiln::io {

// Whether a file's first bytes are those of a JSON object.
bool starts_as_shard_index(std::string_view start);

// The tensors that the index lists, in the order of their names. Each shard is read once, and must
// be in the index's own folder. It may be a link, as in Hugging Face's cache.
NamedTensors read_shards(const Path& index,
                         c10::function_ref<NamedTensors(const Path&)> read_shard);

}  // namespace kiln::io
