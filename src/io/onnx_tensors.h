// ONNX's TensorProto, with its values in the message or in a file beside the model.
#pragma once

#include <map>

#include "io/protobuf.h"
#include "os/files.h"
#include "tensor/aten.h"

namespace kiln::io {

class OnnxTensors {
 public:
  explicit OnnxTensors(Path model) : model_(std::move(model)) {}

  // The result is contiguous, and on the CPU.
  Tensor read(const ProtobufMessage& message);

 private:
  Tensor external_bytes(const ProtobufMessage& message, size_t size);
  Path data_file(std::string_view location) const;

  Path model_;
  // The size of each data file that has been opened, and the bytes read from them all.
  std::map<Path, uint64_t> file_sizes_;
  uint64_t external_size_ = 0;
  double external_bytes_read_ = 0;
};

}  // namespace kiln::io
