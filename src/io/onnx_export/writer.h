// Puts an ONNX model together, operator by operator, at opset 17.
#pragma once

#include <unordered_set>
#include <variant>

#include "tensor/aten.h"

namespace kiln::io {

class OnnxWriter {
 public:
  // The name of a value in the model.
  using Name = std::string;
  using Longs = std::vector<int64_t>;
  using Strings = std::vector<std::string>;

  // Numbered as in ONNX.
  enum Type { real = 1, int32 = 6, int64 = 7, string = 8, boolean = 9, float64 = 11 };

  struct Attribute {
    const char* name;
    std::variant<int64_t, float, std::string, Longs, std::vector<float>, Strings> value;
  };

  // Inputs and outputs have the batch, and then these sizes. Inputs are to be added first.
  Name input(const std::string& name, Type type, const Longs& sizes);
  // If an input already has this name, `_prediction` is appended to the output's name.
  void output(std::string name, const Name& value, Type type, const Longs& sizes);

  Name constant(const Tensor& values);
  Name constant(const Strings& values);
  Name longs(const Longs& values) { return constant(at::tensor(values, at::kLong)); }
  Name scalar(const at::Scalar& value, at::ScalarType type) {
    return constant(at::scalar_tensor(value, type));
  }

  // Gives the operator's result at the position `result`.
  Name op(const char* type, const std::vector<Name>& inputs,
          const std::vector<Attribute>& attributes = {}, size_t result = 0);
  Name cast(const Name& x, Type type) { return op("Cast", {x}, {{"to", int64_t{type}}}); }
  // As in ONNX's Reshape, a size of 0 keeps that dimension of x.
  Name reshaped(const Name& x, const Longs& sizes) { return op("Reshape", {x, longs(sizes)}); }
  Name sliced(const Name& x, int64_t axis, int64_t first, int64_t end) {
    return op("Slice", {x, longs({first}), longs({end}), longs({axis})});
  }
  Name joined(const std::vector<Name>& parts, int64_t axis) {
    return parts.size() == 1 ? parts[0] : op("Concat", parts, {{"axis", axis}});
  }

  // The bytes of the file.
  std::string finish() const;

 private:
  Name new_name(std::string stem, const char* suffix);
  Name internal_name() { return new_name("kiln_" + std::to_string(names_.size()), "_"); }

  std::unordered_set<std::string> names_;
  std::string graph_;  // a GraphProto so far
};

}  // namespace kiln::io
