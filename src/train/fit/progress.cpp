#include "train/fit/progress.h"

#include "base/hash.h"

namespace kiln::train {

uint64_t fingerprint_of_tensors(nn::Module& module) {
  Hasher hasher;
  for (const auto& [name, tensor] : module.all_tensors()) {
    Tensor values = tensor.detach();
    if (values.is_sparse()) values = values.coalesce().values();
    values = values.cpu().resolve_conj().resolve_neg().contiguous();
    hasher.add(name).add(values.const_data_ptr(), values.nbytes());
  }
  return hasher.result();
}

}  // namespace kiln::train
