#include "io/aotinductor.h"

#ifdef KILN_HAS_AOTINDUCTOR

#include <ATen/cpu/Utils.h>
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>

#include <map>
#include <set>

#include "tensor/messages.h"

namespace kiln::io {
namespace {

// Inductor, the compiler and libtorch differ in case and punctuation: AMX_TILE, amx-tile, amx_tile.
std::string feature_name(std::string_view spelling) {
  std::string name;
  for (const unsigned char letter : spelling) {
    if (letter != '_' && letter != '-') name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

// Some of Inductor's names stand for several features, all of which it lets the compiler use.
std::set<std::string> features_needed(const std::vector<std::string>& instruction_sets) {
  static const std::map<std::string, std::vector<std::string>> groups = {
      {"invalidvecisa", {}},
      {"asimd", {"neon"}},
      {"avx2", {"avx2", "fma3", "f16c"}},
      {"avx512", {"avx512f", "avx512dq", "avx512vl", "avx512bw", "fma3"}},
      {"amxtile", {"amxtile", "amxbf16", "amxint8"}},
  };
  std::set<std::string> features;
  for (const std::string& spelling : instruction_sets) {
    const std::string name = feature_name(spelling);
    if (const auto group = groups.find(name); group != groups.end()) {
      features.insert(group->second.begin(), group->second.end());
    } else {
      features.insert(name);
    }
  }
  return features;
}

void prepare_processor(const std::set<std::string>& needed) {
  std::map<std::string, bool> is_present;
  for (const auto& [name, value] : at::cpu::get_cpu_capabilities()) {
    if (value.isBool()) is_present[feature_name(name)] = value.toBool();
  }
  std::vector<std::string> absent;
  for (const std::string& feature : needed) {
    const auto found = is_present.find(feature);
    if (found == is_present.end()) {
      fail("it was compiled for ", feature.substr(0, 40),
           ", which Kiln does not know on this processor; compile it on this machine");
    }
    if (!found->second) absent.push_back(feature);
  }
  if (!absent.empty()) {
    fail("it was compiled for ", joined(absent, ", "),
         ", which this processor lacks; compile it on this machine");
  }
  // Linux ends a process that uses AMX without having asked for it.
  const auto is_amx = [](const std::string& feature) { return feature.starts_with("amx"); };
  if (std::ranges::any_of(needed, is_amx) && !at::cpu::init_amx()) {
    fail("it was compiled for AMX, which the operating system does not allow this process");
  }
}

}  // namespace

CompiledModel load_compiled_model(const Path& package,
                                  const std::vector<std::string>& instruction_sets) {
  prepare_processor(features_needed(instruction_sets));
  try {
    const auto loader = std::make_shared<torch::inductor::AOTIModelPackageLoader>(package.string());
    return
        [loader](std::vector<at::Tensor> inputs) { return loader->boxed_run(std::move(inputs)); };
  } catch (const std::exception& error) {
    fail(first_line_of(error));
  }
}

}  // namespace kiln::io

#else

kiln::io::CompiledModel kiln::io::load_compiled_model(const Path&,
                                                      const std::vector<std::string>&) {
  fail("this build has no AOTInductor loader: build Kiln with a PyTorch that has one");
}

#endif
