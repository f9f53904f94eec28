#include "io/exported.h"

#include <torch/csrc/inductor/aoti_package/model_package_loader.h>

#include <nlohmann/json.hpp>

#include "io/json.h"
#include "io/pytorch.h"
#include "io/pytorch_zip.h"
#include "tensor/messages.h"
#include "tensor/options.h"

namespace kiln::io {
namespace {

std::string package_record(const PytorchZip& zip, std::string_view ending) {
  for (const std::string& name : zip.names()) {
    if (name.starts_with("data/aotinductor/model/") && name.ends_with(ending)) return name;
  }
  fail("it lacks the ", ending, " file that aoti_compile_and_package writes for a model");
}

// An instruction that the processor lacks would end the process.
void check_package_instructions([[maybe_unused]] const std::string& sets) {
#ifdef __x86_64__
  if ((sets.find("AVX512") != std::string::npos && !__builtin_cpu_supports("avx512f")) ||
      (sets.find("AVX2") != std::string::npos && !__builtin_cpu_supports("avx2"))) {
    fail("it was compiled for ", sets, ", which this processor lacks");
  }
#endif
}

at::Device package_device(PytorchZip& zip) {
  const Json metadata = parse_json(zip.string(package_record(zip, "wrapper_metadata.json")));
  const auto field = [&](const char* key) {
    const auto found = metadata.find(key);
    return found != metadata.end() && found->is_string() ? found->get<std::string>() : "";
  };
  check_package_instructions(field("AOTI_CPU_ISA"));
  const auto device = tensor::device_named(field("AOTI_DEVICE_KEY"));
  if (!device) fail("its metadata names no known device");
  return *device;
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
    device_ = package_device(zip);
    inputs_ = read_exported_inputs(zip.string(package_record(zip, "wrapper.cpp")));
    try {
      loader_ = std::make_unique<torch::inductor::AOTIModelPackageLoader>(path.string());
    } catch (const std::exception& error) {
      fail(first_line_of(error));
    }
  });
}

Exported::~Exported() = default;

Tensors Exported::run(const Tensors& inputs) const {
  const at::NoGradGuard no_gradients;
  Tensors results = loader_->boxed_run(conform_exported_inputs(inputs_, inputs, device_));
  for (Tensor& result : results) {
    // A result can be one of the model's constants, whose memory goes when the model does.
    if (result.defined()) result = widened_for_q(result).clone();
  }
  return results;
}

}  // namespace kiln::io
