// The reader of torch.save's files: the zip, the pickle, and the tensors that they describe.
#include "io/pytorch.h"

#include <ATen/EmptyTensor.h>
#include <caffe2/serialize/inline_container.h>

#include "fuzz.h"

namespace {

// The records are a pickle and then its storages. seeds.py has the same separator.
std::string zip_of(std::string_view records) {
  constexpr std::string_view separator = "<record>";
  constexpr int most_storages = 32;
  std::string zip;
  caffe2::serialize::PyTorchStreamWriter writer([&](const void* bytes, size_t count) {
    zip.append(static_cast<const char*>(bytes), count);
    return count;
  });
  for (int storage = -1; storage < most_storages; ++storage) {
    const std::string_view record = records.substr(0, records.find(separator));
    writer.writeRecord(storage < 0 ? "data.pkl" : kiln::text("data/", storage), record.data(),
                       record.size());
    if (record.size() == records.size()) break;
    records.remove_prefix(record.size() + separator.size());
  }
  writer.writeEndOfFile();
  return zip;
}

}  // namespace

// A whole file in either format, or records to be zipped with the right lengths and checksums.
void fuzz_pytorch(std::string_view input) {
  std::istringstream file(kiln::io::starts_as_pytorch(input.substr(0, 64)) ? std::string(input)
                                                                           : zip_of(input));
  kiln::io::PickledTensors saved;
  if (!accepts<kiln::Error>([&] { saved = kiln::io::read_pytorch(file); })) return;
  const auto* named = std::get_if<kiln::NamedTensors>(&saved);
  // libtorch is not instrumented, so reading past the end would go unseen.
  for (const at::Tensor& tensor : named ? named->tensors() : std::vector{std::get<1>(saved)}) {
    expect(at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize(),
                                            tensor.storage_offset()) <= tensor.storage().nbytes(),
           "a tensor lies within its storage");
  }
}
