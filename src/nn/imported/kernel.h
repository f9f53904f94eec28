// Kernel, the function that runs one node of an imported program, and Frame, its inputs.
#pragma once

#include "nn/imported/program.h"

namespace kiln::nn::imported {

using Stack = std::vector<c10::IValue>;

// The settings that all nodes share during one run of a program.
struct RunSettings {
  at::Device device = at::kCPU;
  // The dtype of the floating-point weights in the file, and their dtype now, after any `to`.
  at::ScalarType file_precision = at::kFloat;
  at::ScalarType precision = at::kFloat;
  bool training = false;

  at::ScalarType type_for(at::ScalarType in_file) const {
    return in_file == file_precision ? precision : in_file;
  }
};

// A node's inputs. A value is *known* if it comes only from sizes and constants. Known values are
// computed on the CPU, and can be read without waiting for a device or disturbing a tracer.
class Frame {
 public:
  Frame(const RunSettings& settings, const Stack& values, const std::vector<bool>& known,
        const Longs& inputs, bool gives_known)
      : settings_(settings),
        values_(values),
        known_(known),
        inputs_(inputs),
        device_(gives_known ? at::Device(at::kCPU) : settings.device) {}

  const RunSettings& settings() const { return settings_; }
  // The device for the node's results.
  at::Device device() const { return device_; }

  size_t count() const { return inputs_.size(); }
  bool has(size_t i) const { return i < count() && inputs_[i] != absent; }
  bool is_known(size_t i) const { return has(i) && known_[inputs_[i]]; }

  const c10::IValue& value(size_t i) const;
  // Input i, as a tensor on the node's device.
  Tensor operator[](size_t i) const;
  // Undefined if the input is left out.
  Tensor optional(size_t i) const { return has(i) ? (*this)[i] : Tensor(); }
  Tensors tensors() const;

  // These read the elements of input i.
  Longs integers(size_t i) const;
  std::vector<double> numbers(size_t i) const;
  at::Scalar scalar(size_t i) const;
  int64_t integer(size_t i) const { return scalar(i).toLong(); }

 private:
  const RunSettings& settings_;
  const Stack& values_;
  const std::vector<bool>& known_;
  const Longs& inputs_;
  at::Device device_;
};

// A value for each output. The constructors are implicit, so that a kernel can return a tensor, a
// list of tensors or a stack.
struct Results {
  Results(Tensor only);
  Results(const Tensors& several);
  Results(Stack any) : values(std::move(any)) {}

  Stack values;
};

using Kernel = std::function<Results(const Frame&)>;

// Collects the operators and features of a program that Kiln does not support, so that one error
// can list them all.
class UnsupportedFeatures {
 public:
  // Runs `prepare`. If `prepare` fails, records the node's operator and the reason.
  Kernel attempt(const Operation& node, c10::function_ref<Kernel()> prepare);
  void add(const std::string& description);
  void fail_if_any() const;

 private:
  std::vector<std::string> descriptions_;
};

}  // namespace kiln::nn::imported
