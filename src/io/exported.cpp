#include "io/exported.h"

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "io/pytorch.h"
#include "io/pytorch_zip.h"
#include "tensor/options.h"

namespace kiln::io {
namespace {

std::string package_record(const PytorchZip& zip, std::string_view ending) {
  for (const std::string& name : zip.names()) {
    if (name.starts_with("data/aotinductor/model/") && name.ends_with(ending)) return name;
  }
  fail("it lacks the ", ending, " file that aoti_compile_and_package writes for a model");
}

std::string metadata_field(const Json& metadata, const char* key) {
  const auto found = metadata.find(key);
  return found != metadata.end() && found->is_string() ? found->get<std::string>() : "";
}

at::Device package_device(const Json& metadata) {
  const auto device = tensor::device_named(metadata_field(metadata, "AOTI_DEVICE_KEY"));
  if (!device) fail("its metadata names no known device");
  return *device;
}

// The metadata names the main sets. Others, such as avx512bf16, appear only in the compiler's
// command, which ends each source file as a comment.
std::vector<std::string> package_instruction_sets(PytorchZip& zip, const Json& metadata) {
  std::vector<std::string> sets;
  std::istringstream recorded(metadata_field(metadata, "AOTI_CPU_ISA"));
  for (std::string set; recorded >> set;) sets.push_back(set);
  for (const std::string& name : zip.names()) {
    if (!name.starts_with("data/aotinductor/model/") || !name.ends_with(".cpp")) continue;
    const std::string source = zip.string(name);
    const size_t command = source.rfind("// Compile cmd");
    std::istringstream options(command == std::string::npos ? "" : source.substr(command));
    for (std::string option; options >> option;) {
      if (option.starts_with("-mavx") || option.starts_with("-mamx")) {
        sets.push_back(option.substr(2));
      }
    }
  }
  return sets;
}

}  // namespace

Exported::Exported(const Path& path) {
  std::ifstream stream = open_regular_file(path);
  reading(path, [&] {
    PytorchZip zip(stream);
    if (zip.content() != PytorchZip::Content::compiled) {
      fail("it is not a package from torch._inductor.aoti_compile_and_package");
    }
    // libtorch would run damaged code, and would start a compiler if there were no library.
    for (const std::string& name : zip.names()) zip.bytes(name);
    package_record(zip, ".so");
    const Json metadata = parse_json(zip.string(package_record(zip, "wrapper_metadata.json")));
    device_ = package_device(metadata);
    inputs_ = read_exported_inputs(zip.string(package_record(zip, "wrapper.cpp")));
    model_ = load_compiled_model(path, package_instruction_sets(zip, metadata));
  });
}

Tensors Exported::run(const Tensors& inputs) const {
  const at::NoGradGuard no_gradients;
  Tensors results = model_(conform_exported_inputs(inputs_, inputs, device_));
  for (Tensor& result : results) {
    // A result can be one of the model's constants, whose memory goes when the model does.
    if (result.defined()) result = widened_for_q(result).clone();
  }
  return results;
}

}  // namespace kiln::io
