// The tensors in a .pt2 file, which are raw bytes that JSON describes.
#pragma once

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "io/pytorch_zip.h"

namespace kiln::io {

// The type with this number in torch.export's schema.
at::ScalarType exported_type(const Json& number);

class ExportedWeights {
 public:
  ExportedWeights(PytorchZip& zip, const std::string& model, uint64_t file_size);

  // Tied weights have different names, but the same identity.
  std::string identity(const std::string& name) const;
  // A contiguous tensor on the CPU, with the requires_grad that it had when it was exported.
  Tensor read(const std::string& name);

 private:
  struct Entry {
    const char* folder;
    const Json& description;
  };

  Entry entry_of(const std::string& name) const;

  PytorchZip& zip_;
  Json weights_, constants_;
  uint64_t file_size_;
  double elements_ = 0;
  // A cache of the last zip record read, since tensors that are views of one record come in a row.
  std::string last_record_;
  Tensor last_bytes_;
};

}  // namespace kiln::io
