// OpenVINO through its C++ API, on STEM.onnx. See native_peer.h.
#include <openvino/openvino.hpp>

#include "native_peer.h"

namespace {

class OpenVino {
 public:
  // Without the hint it would compute in bfloat16 where the processor can.
  explicit OpenVino(const std::string& stem)
      : model_(core_.compile_model(stem + ".onnx", "CPU", ov::inference_num_threads(1),
                                   ov::hint::performance_mode(ov::hint::PerformanceMode::LATENCY),
                                   ov::hint::inference_precision(ov::element::f32))) {
    for (size_t i = 0; i < model_.inputs().size(); ++i) {
      ov::Tensor input = request_.get_input_tensor(i);
      std::fill_n(static_cast<char*>(input.data()), input.get_byte_size(), 0);
      if (input.get_element_type() != ov::element::f32) continue;
      float_inputs.emplace_back(input.data<float>(), input.get_size());
    }
  }

  void run() { request_.infer(); }
  std::span<float> output(size_t i) {
    ov::Tensor result = request_.get_output_tensor(i);
    return {result.data<float>(), result.get_size()};
  }

  std::vector<std::span<float>> float_inputs;

 private:
  ov::Core core_;
  ov::CompiledModel model_;
  ov::InferRequest request_ = model_.create_infer_request();
};

}  // namespace

int main(int count, char** arguments) { return bench::run_peer<OpenVino>(count, arguments); }
