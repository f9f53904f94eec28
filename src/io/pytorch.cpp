#include "io/pytorch.h"

#include "io/pytorch_legacy.h"
#include "io/pytorch_zip.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::io {

Tensor widened_for_q(const Tensor& tensor) {
  const at::ScalarType type = tensor.scalar_type();
  if (std::ranges::count(tensor::dtypes(), type, &tensor::Dtype::type) > 0) return tensor;
  const at::ScalarType wider = tensor.is_floating_point() ? at::kFloat : at::kLong;
  tensor::check_dense_fits(tensor.sizes(), wider);
  Tensor widened = tensor.to(wider);
  if (type == at::kUInt64 && widened.lt(0).any().item<bool>()) {
    fail("q has no type for unsigned 64-bit integers that are past the largest long");
  }
  return widened;
}

bool starts_as_pytorch(std::string_view start) {
  return start.starts_with("PK\3\4") || starts_as_legacy_pytorch(start);
}

PickledTensors read_pytorch(std::istream& stream) {
  if (starts_as_legacy_pytorch(first_bytes(stream))) return read_legacy_pytorch(stream);
  const uint64_t file_size = stream_size(stream);
  PytorchZip zip(stream);
  switch (zip.content()) {
    case PytorchZip::Content::compiled:
      fail("it is an AOTInductor package, which is code; if you trust it, use .kiln.exported");
    case PytorchZip::Content::program:
      fail("it is a torch.export program, and not a file of torch.save");
    case PytorchZip::Content::script:
      fail("it is a TorchScript archive, which is code; in a PyTorch that has ",
           "torch.jit.load, use torch.save(torch.jit.load(file).state_dict(), other)");
    case PytorchZip::Content::saved:
      break;
  }
  if (zip.has("byteorder") && zip.string("byteorder") != "little") {
    fail("it was saved on a big-endian machine");
  }
  const std::string bytes = zip.string("data.pkl");
  const auto read_storage = [&](std::string_view key) { return zip.bytes(text("data/", key)); };
  return pickled_tensors(Pickle(bytes), read_storage, file_size);
}

PickledTensors read_pytorch(const Path& path) {
  std::ifstream stream = open_regular_file(path);
  return reading(path, [&] { return read_pytorch(stream); });
}

}  // namespace kiln::io
