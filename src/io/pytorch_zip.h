// The zip files that PyTorch writes: torch.save files, TorchScript archives and .pt2 packages.
#pragma once

#include "os/files.h"
#include "tensor/aten.h"

namespace caffe2::serialize {
class PyTorchStreamReader;
}

namespace kiln::io {

// The limit in bytes on the zip's directory, and on a pickle.
inline constexpr size_t max_zip_description = 100'000'000;

// Errors do not include the file's name: `reading` in os/files.h adds it.
class PytorchZip {
 public:
  enum class Content { saved, script, program, compiled };

  // The stream must outlive this.
  explicit PytorchZip(std::istream& stream);
  ~PytorchZip();

  Content content() const;
  const std::vector<std::string>& names() const { return names_; }
  bool has(std::string_view name) const { return std::ranges::binary_search(names_, name); }
  // A record's bytes, checked against its CRC.
  Tensor bytes(const std::string& name) { return record(name, false); }
  // As `bytes`, for a record of metadata, which is limited to max_zip_description.
  std::string string(const std::string& name);

 private:
  class Source;
  Tensor record(const std::string& name, bool is_description);
  uint32_t recorded_crc(const std::string& name, size_t size);

  std::shared_ptr<Source> source_;
  std::unique_ptr<caffe2::serialize::PyTorchStreamReader> reader_;
  std::vector<std::string> names_;
};

// Guards against a zip bomb: fails if `amount` bytes or elements are far more than the file's size.
void check_expansion(double amount, std::string_view unit, uint64_t file_size);

}  // namespace kiln::io
