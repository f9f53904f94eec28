#include "io/onnx_tensors.h"

#include <charconv>

#include "io/pytorch_zip.h"
#include "nn/imported/onnx/operators.h"
#include "tensor/convert.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

// The numbers of the fields in onnx.proto.
namespace tensor_proto {
constexpr int dims = 1, data_type = 2, segment = 3, float_data = 4, int32_data = 5, int64_data = 7,
              raw_data = 9, double_data = 10, external_data = 13, data_location = 14;
}
namespace entry_proto {
constexpr int key = 1, value = 2;
}

Tensor copy_of_bytes(std::string_view bytes, size_t expected) {
  if (bytes.size() != expected)
    fail("it has ", bytes.size(), " bytes, and its shape needs ", expected);
  Tensor copy = at::empty({static_cast<int64_t>(expected)}, at::kByte);
  bytes.copy(static_cast<char*>(copy.data_ptr()), expected);
  return copy;
}

// Narrow integers, booleans and the bits of narrow floats are each a varint.
Tensor bytes_of_varints(const ProtobufMessage& message, at::ScalarType type, size_t count) {
  const int field = type == at::kLong ? tensor_proto::int64_data : tensor_proto::int32_data;
  const std::vector<int64_t> items = message.integers(field, count);
  const size_t width = at::elementSize(type);
  std::string bytes;
  for (const int64_t& item : items) bytes.append(reinterpret_cast<const char*>(&item), width);
  return copy_of_bytes(bytes, count * width);
}

uint64_t decimal_in(std::string_view digits) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    fail("the offset or the length of its external data is not a number");
  }
  return number;
}

}  // namespace

Tensor OnnxTensors::read(const ProtobufMessage& message) {
  const at::ScalarType type = nn::imported::onnx_type(message.integer(tensor_proto::data_type));
  const std::vector<int64_t> sizes = message.integers(tensor_proto::dims, tensor::max_dimensions);
  if (message.has(tensor_proto::segment)) fail("it is in segments");
  tensor::check_dense_fits(sizes, type);
  if (std::ranges::count(sizes, 0) > 0) return at::empty(sizes, type);
  const size_t count = c10::multiply_integers(sizes), size = count * at::elementSize(type);
  Tensor bytes;
  if (message.integer(tensor_proto::data_location) != 0) {
    bytes = external_bytes(message, size);
  } else if (message.has(tensor_proto::raw_data)) {
    bytes = copy_of_bytes(message.bytes(tensor_proto::raw_data), size);
  } else if (type == at::kFloat || type == at::kDouble) {
    const int field = type == at::kFloat ? tensor_proto::float_data : tensor_proto::double_data;
    bytes = copy_of_bytes(message.fixed_width(field), size);
  } else {
    bytes = bytes_of_varints(message, type, count);
  }
  // Any byte but 0 or 1 in a bool is undefined behaviour.
  if (type == at::kBool) bytes.clamp_max_(1);
  return at::empty({0}, type).set_(bytes.storage(), 0, sizes);
}

// A link counts as the file that it leads to. The model may be a link itself, as it is in Hugging
// Face's cache, and its data may then lie beside the model's target.
Path OnnxTensors::data_file(std::string_view location) const {
  const Path relative(location);
  const std::string shown = nn::imported::printable(location);
  if (!model_.empty() && relative.is_relative() && std::ranges::count(relative, "..") == 0 &&
      location.find('\0') == std::string_view::npos) {
    std::error_code error;
    const Path folder = canonical(absolute(model_, error).parent_path(), error);
    const Path beside_target = canonical(model_, error).parent_path();
    Path target = canonical(folder / relative, error);
    if (error) fail("cannot read its external data, ", shown, ": ", error.message());
    const bool is_inside =
        !folder.empty() && std::ranges::mismatch(folder, target).in1 == folder.end();
    if (is_inside || target.parent_path() == beside_target) return target;
  }
  fail("its external data must be in the model's own folder, got ", shown);
}

Tensor OnnxTensors::external_bytes(const ProtobufMessage& message, size_t size) {
  constexpr size_t most_entries = 16;
  std::map<std::string_view, std::string_view> entries;
  for (const ProtobufMessage& entry : message.messages(tensor_proto::external_data, most_entries)) {
    entries[entry.bytes(entry_proto::key)] = entry.bytes(entry_proto::value);
  }
  const uint64_t offset = entries.contains("offset") ? decimal_in(entries["offset"]) : 0;
  if (entries.contains("length") && decimal_in(entries["length"]) != size) {
    fail("the length of its external data is not the ", size, " bytes that its shape needs");
  }
  const Path path = data_file(entries["location"]);
  const InputFile file(path);
  if (offset > file.size() || size > file.size() - offset) {
    fail("its external data, ", path.filename().string(), ", is truncated");
  }
  // Many tensors could name the same bytes.
  if (file_sizes_.emplace(path, file.size()).second) external_size_ += file.size();
  external_bytes_read_ += static_cast<double>(size);
  check_expansion(external_bytes_read_, "bytes", external_size_);
  check_fits_in_memory(external_bytes_read_, "the weights");
  Tensor bytes = at::empty({static_cast<int64_t>(size)}, at::kByte);
  file.read(offset, bytes.data_ptr(), size);
  return bytes;
}

}  // namespace kiln::io
