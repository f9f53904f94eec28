// AOTInductor through libtorch's loader, on the package STEM.aoti.pt2. Each line of STEM.shapes has
// the sizes of an input of floats. See native_peer.h.
#include <ATen/Parallel.h>
#include <ATen/ops/zeros.h>
#include <c10/core/InferenceMode.h>
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>

#include <iterator>
#include <sstream>

#include "native_peer.h"

namespace {

std::span<float> floats_of(const at::Tensor& tensor) {
  return {tensor.mutable_data_ptr<float>(), static_cast<size_t>(tensor.numel())};
}

class Inductor {
 public:
  explicit Inductor(const std::string& stem)
      : loader_(stem + ".aoti.pt2", "model", /*run_single_threaded=*/true) {
    at::set_num_threads(1);
    std::ifstream shapes(stem + ".shapes");
    for (std::string line; std::getline(shapes, line);) {
      std::istringstream numbers(line);
      const std::vector<int64_t> sizes(std::istream_iterator<int64_t>(numbers), {});
      float_inputs.push_back(floats_of(inputs_.emplace_back(at::zeros(sizes))));
    }
  }

  void run() { outputs_ = loader_.run(inputs_); }
  std::span<float> output(size_t i) { return floats_of(outputs_[i] = outputs_[i].contiguous()); }

  std::vector<std::span<float>> float_inputs;

 private:
  c10::InferenceMode mode_;
  torch::inductor::AOTIModelPackageLoader loader_;
  std::vector<at::Tensor> inputs_, outputs_;
};

}  // namespace

int main(int count, char** arguments) { return bench::run_peer<Inductor>(count, arguments); }
