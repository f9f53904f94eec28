// ONNX Runtime through its C API, on STEM.onnx. See native_peer.h.
#include <onnxruntime_cxx_api.h>

#include "native_peer.h"

namespace {

std::span<float> floats_of(Ort::Value& tensor) {
  return {tensor.GetTensorMutableData<float>(),
          tensor.GetTensorTypeAndShapeInfo().GetElementCount()};
}

bool has_floats(const Ort::Value& tensor) {
  return tensor.GetTensorTypeAndShapeInfo().GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
}

Ort::Value zeros(const Ort::TypeInfo& type) {
  const auto info = type.GetTensorTypeAndShapeInfo();
  const auto shape = info.GetShape();
  Ort::AllocatorWithDefaultOptions allocator;
  auto tensor =
      Ort::Value::CreateTensor(allocator, shape.data(), shape.size(), info.GetElementType());
  const size_t item = has_floats(tensor) ? sizeof(float) : sizeof(int64_t);
  std::fill_n(tensor.GetTensorMutableData<char>(), info.GetElementCount() * item, 0);
  return tensor;
}

std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
  std::vector<const char*> pointers(names.size());
  std::ranges::transform(names, pointers.begin(), [](const auto& name) { return name.c_str(); });
  return pointers;
}

Ort::Session session_for(const Ort::Env& environment, const std::string& file) {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetGraphOptimizationLevel(ORT_ENABLE_ALL);
  return {environment, file.c_str(), options};
}

class Onnx {
 public:
  explicit Onnx(const std::string& stem) : session_(session_for(environment_, stem + ".onnx")) {
    for (size_t i = 0; i < input_names_.size(); ++i) {
      Ort::Value& input = inputs_.emplace_back(zeros(session_.GetInputTypeInfo(i)));
      if (has_floats(input)) float_inputs.push_back(floats_of(input));
    }
    for (size_t i = 0; i < output_names_.size(); ++i) {
      outputs_.push_back(zeros(session_.GetOutputTypeInfo(i)));
    }
  }

  void run() {
    session_.Run(options_, given_.data(), inputs_.data(), inputs_.size(), wanted_.data(),
                 outputs_.data(), outputs_.size());
  }
  std::span<float> output(size_t i) { return floats_of(outputs_[i]); }

  std::vector<std::span<float>> float_inputs;

 private:
  Ort::Env environment_;
  Ort::Session session_;
  Ort::RunOptions options_;
  std::vector<std::string> input_names_ = session_.GetInputNames();
  std::vector<std::string> output_names_ = session_.GetOutputNames();
  std::vector<const char*> given_ = pointers_to(input_names_), wanted_ = pointers_to(output_names_);
  std::vector<Ort::Value> inputs_, outputs_;
};

}  // namespace

int main(int count, char** arguments) { return bench::run_peer<Onnx>(count, arguments); }
