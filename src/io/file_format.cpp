#include "io/file_format.h"

#include "io/onnx.h"
#include "io/pytorch.h"
#include "io/pytorch_zip.h"
#include "io/shards.h"
#include "plan/file.h"

namespace kiln::io {
namespace {

struct ForeignFormat {
  size_t offset;
  std::string_view mark;
  const char* description;
};

constexpr ForeignFormat foreign_formats[] = {
    {0, "version https://git-lfs", "a Git LFS pointer; fetch it with git lfs pull"},
    {0, "tree\nversion=", "a LightGBM model, and Kiln runs only neural networks"},
    {0, "tree\r\nversion=", "a LightGBM model, and Kiln runs only neural networks"},
    {0, "{\"learner\"", "an XGBoost model, and Kiln runs only neural networks"},
    {9, "\7learner", "an XGBoost model, and Kiln runs only neural networks"},
    {0, plan::plan_file_mark, "a compiled plan, which only load reads"},
    {0, "CBM1", "a CatBoost model, and Kiln runs only neural networks"},
    {0, "\211HDF", "an HDF5 file, as Keras writes; export the network to ONNX"},
    {4, "TFL3", "a TensorFlow Lite model; convert it to ONNX"},
    {4, "ORTM", "in ONNX Runtime's own format; load the .onnx file that it was made from"},
    {4, "ET12", "an ExecuTorch program; save the network with torch.export.save"},
    {0, "GGUF", "a GGUF file; load the model's safetensors or ONNX files"},
    {0, "\223NUMPY", "a NumPy array; save it as a tensor, with torch.save"},
};

// The length of a header is below 2^32, and the header is a JSON object.
bool starts_as_safetensors(std::string_view start) {
  return start.size() > 8 && start.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

bool starts_as_pickle(std::string_view start) {
  return start.size() > 1 && start[0] == '\200' && start[1] >= 2 && start[1] <= 5;
}

FileFormat format_of_stream(std::istream& stream) {
  const std::string start = first_bytes(stream);
  if (start.starts_with("PK\3\4") && PytorchZip(stream).content() == PytorchZip::Content::program) {
    return FileFormat::torch_export;
  }
  if (starts_as_pytorch(start)) return FileFormat::pytorch;
  if (starts_as_safetensors(start)) return FileFormat::safetensors;
  for (const auto& [offset, mark, description] : foreign_formats) {
    if (start.size() > offset && start.compare(offset, mark.size(), mark) == 0) {
      fail("it is ", description);
    }
  }
  if (starts_as_pickle(start)) {
    fail("it is a Python pickle, as joblib writes, which is code; export the network to ONNX");
  }
  if (starts_as_onnx(start)) return FileFormat::onnx;
  return starts_as_shard_index(start) ? FileFormat::shard_index : FileFormat::safetensors;
}

}  // namespace

FileFormat file_format(const Path& path) {
  std::ifstream stream = open_regular_file(path);
  return reading(path, [&] { return format_of_stream(stream); });
}

}  // namespace kiln::io
