// Times ONNX Runtime at its best: through its C API, with every input and output allocated ahead.
// Usage: onnx_peer STEM SECONDS. Reads STEM.onnx and STEM.inputs, and writes STEM.outputs,
// STEM.times and STEM.clock. A model's further inputs start as zeros. If they are floats they are
// state, which its further outputs replace.
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

int64_t nanoseconds_since(Clock::time_point start) {
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

std::vector<float> read_floats(const std::string& path) {
  std::vector<float> items(std::filesystem::file_size(path) / sizeof(float));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(items.data()), std::span(items).size_bytes());
  return items;
}

template <class T>
void write_items(const std::string& path, const std::vector<T>& items) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
}

std::span<float> floats_of(Ort::Value& tensor) {
  return {tensor.GetTensorMutableData<float>(),
          tensor.GetTensorTypeAndShapeInfo().GetElementCount()};
}

Ort::Value zeros(const Ort::TypeInfo& type) {
  const auto info = type.GetTensorTypeAndShapeInfo();
  const auto shape = info.GetShape();
  Ort::AllocatorWithDefaultOptions allocator;
  auto tensor =
      Ort::Value::CreateTensor(allocator, shape.data(), shape.size(), info.GetElementType());
  const size_t item = info.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 ? 8 : 4;
  std::fill_n(tensor.GetTensorMutableData<char>(), info.GetElementCount() * item, 0);
  return tensor;
}

std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
  std::vector<const char*> pointers(names.size());
  std::ranges::transform(names, pointers.begin(), [](const auto& name) { return name.c_str(); });
  return pointers;
}

std::vector<Ort::Value> read_inputs(const std::string& path, const Ort::TypeInfo& type) {
  const auto floats = read_floats(path);
  const size_t size = type.GetTensorTypeAndShapeInfo().GetElementCount();
  std::vector<Ort::Value> inputs;
  for (size_t start = 0; start + size <= floats.size(); start += size) {
    std::copy_n(&floats[start], size, floats_of(inputs.emplace_back(zeros(type))).begin());
  }
  return inputs;
}

void measure(const std::string& stem, double seconds) {
  setenv("ORT_DISABLE_TELEMETRY", "1", 1);
  const Ort::Env environment;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetGraphOptimizationLevel(ORT_ENABLE_ALL);
  Ort::Session session(environment, (stem + ".onnx").c_str(), options);
  const auto input_names = session.GetInputNames(), output_names = session.GetOutputNames();
  const auto given_names = pointers_to(input_names), result_names = pointers_to(output_names);

  auto inputs = read_inputs(stem + ".inputs", session.GetInputTypeInfo(0));
  std::vector<Ort::Value> given, results;
  for (size_t i = 0; i < input_names.size(); ++i) {
    given.push_back(zeros(session.GetInputTypeInfo(i)));
    results.push_back(zeros(session.GetOutputTypeInfo(i)));
  }
  const bool carries = given.back().GetTensorTypeAndShapeInfo().GetElementType() ==
                       ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;

  const Ort::RunOptions run_options;
  const auto time_call = [&](Ort::Value& input) {
    std::swap(given[0], input);
    const auto start = Clock::now();
    session.Run(run_options, given_names.data(), given.data(), given.size(), result_names.data(),
                results.data(), results.size());
    const int64_t time = nanoseconds_since(start);
    std::swap(given[0], input);
    if (carries) std::swap_ranges(given.begin() + 1, given.end(), results.begin() + 1);
    return time;
  };

  std::vector<float> outputs;
  for (auto& input : inputs) {
    time_call(input);
    std::ranges::copy(floats_of(results[0]), std::back_inserter(outputs));
  }
  std::vector<int64_t> times, clock(1000);
  for (const auto start = Clock::now(); nanoseconds_since(start) < seconds * 1e9;) {
    for (auto& input : inputs) times.push_back(time_call(input));
  }
  std::ranges::generate(clock, [] { return nanoseconds_since(Clock::now()); });
  write_items(stem + ".outputs", outputs);
  write_items(stem + ".times", times);
  write_items(stem + ".clock", clock);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: onnx_peer STEM SECONDS");
  measure(arguments[1], std::stod(arguments[2]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
