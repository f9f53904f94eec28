// Finds the tensors in a pickle that torch.save wrote, and rebuilds them over their storages.
#pragma once

#include <variant>

#include "io/pickle.h"
#include "tensor/named_tensors.h"

namespace kiln::io {

// Takes a dtype's name, such as "torch.float32", or the name of its storage class.
std::optional<at::ScalarType> pytorch_dtype_named(std::string_view name);

// Tensors by name, or one that was saved alone.
using PickledTensors = std::variant<NamedTensors, Tensor>;

// Gives the bytes of the storage that has this key.
using ReadStorage = std::function<Tensor(std::string_view key)>;

// Nested dictionaries and lists give dotted names. Any other object is skipped, with all that it
// holds. The tensors are on the CPU, and share storage as they did when they were saved.
PickledTensors pickled_tensors(const Pickle& pickle, const ReadStorage& read_storage,
                               uint64_t file_size);

}  // namespace kiln::io
