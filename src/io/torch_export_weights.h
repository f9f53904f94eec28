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

  // Two names that are tied have the same identity.
  std::string identity(const std::string& name) const;
  // A contiguous tensor on the CPU, which needs a gradient if it did when it was exported.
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
  // Several tensors can be views of one record, and they come one after another.
  std::string last_record_;
  Tensor last_bytes_;
};

}  // namespace kiln::io
