// The zip files that PyTorch writes: torch.save files, TorchScript archives and .pt2 packages.
#pragma once

#include <fstream>

#include "io/files.h"
#include "tensor/aten.h"

namespace caffe2::serialize {
class PyTorchStreamReader;
}

namespace kiln::io {

// Its errors leave the naming of the file to `reading`.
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
  Tensor bytes(const std::string& name);
  std::string string(const std::string& name);

 private:
  class Source;
  uint32_t recorded_crc(const std::string& name, size_t size);

  std::shared_ptr<Source> source_;
  std::unique_ptr<caffe2::serialize::PyTorchStreamReader> reader_;
  std::vector<std::string> names_;
  double bytes_read_ = 0;
};

// Fails unless it is a regular file, since a pipe would never end.
std::ifstream open_regular_file(const Path& path);

// Runs `read`, and puts the file's name in its errors.
template <class Read>
auto reading(const Path& path, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    fail("cannot load ", path.string(), ": ", error.what());
  }
}

}  // namespace kiln::io
