// The field numbers are those of onnx.proto.
#include "io/onnx_export/writer.h"

#include "io/protobuf_writer.h"

namespace kiln::io {
namespace {

using Fields = ProtobufFields;

Fields described_value(const std::string& name, OnnxWriter::Type type,
                       const OnnxWriter::Longs& sizes) {
  Fields shape;
  shape.add(1, Fields().add(2, std::string("batch")));
  for (const int64_t size : sizes) shape.add(1, Fields().add(1, size));
  return Fields().add(1, name).add(2,
                                   Fields().add(1, Fields().add(1, int64_t{type}).add(2, shape)));
}

Fields attribute_fields(const OnnxWriter::Attribute& attribute) {
  // For each alternative of the value: its AttributeType, and its field.
  constexpr std::pair<int64_t, int> kinds[] = {{2, 3}, {1, 2}, {3, 4}, {7, 8}, {6, 7}, {8, 9}};
  const std::pair<int64_t, int> kind = kinds[attribute.value.index()];
  Fields fields;
  fields.add(1, std::string(attribute.name)).add(20, kind.first);
  std::visit([&](const auto& value) { fields.add(kind.second, value); }, attribute.value);
  return fields;
}

OnnxWriter::Type onnx_type_of(at::ScalarType type) {
  if (type == at::kFloat) return OnnxWriter::real;
  if (type == at::kDouble) return OnnxWriter::float64;
  return type == at::kInt ? OnnxWriter::int32 : OnnxWriter::int64;
}

}  // namespace

OnnxWriter::Name OnnxWriter::new_name(std::string stem, const char* suffix) {
  while (!names_.insert(stem).second) stem += suffix;
  return stem;
}

OnnxWriter::Name OnnxWriter::input(const std::string& name, Type type, const Longs& sizes) {
  names_.insert(name);
  graph_ += Fields().add(11, described_value(name, type, sizes)).bytes;
  return name;
}

void OnnxWriter::output(std::string name, const Name& value, Type type, const Longs& sizes) {
  name = new_name(std::move(name), "_prediction");
  const Fields node = Fields().add(1, value).add(2, name).add(4, std::string("Identity"));
  graph_ += Fields().add(1, node).add(12, described_value(name, type, sizes)).bytes;
}

OnnxWriter::Name OnnxWriter::constant(const Tensor& values) {
  const Tensor flat = values.contiguous();
  Name name = internal_name();
  Fields tensor;
  tensor.add(1, flat.sizes().vec()).add(2, int64_t{onnx_type_of(flat.scalar_type())}).add(8, name);
  tensor.add(9, std::string(static_cast<const char*>(flat.const_data_ptr()), flat.nbytes()));
  graph_ += Fields().add(5, tensor).bytes;
  return name;
}

OnnxWriter::Name OnnxWriter::constant(const Strings& values) {
  Name name = internal_name();
  Fields tensor;
  tensor.add(1, int64_t{std::ssize(values)}).add(2, int64_t{string}).add(6, values).add(8, name);
  graph_ += Fields().add(5, tensor).bytes;
  return name;
}

OnnxWriter::Name OnnxWriter::op(const char* type, const std::vector<Name>& inputs,
                                const std::vector<Attribute>& attributes, size_t result) {
  std::vector<Name> results;
  const size_t last = type == std::string_view("TopK") ? 1 : result;  // it has no optional result
  while (results.size() <= last) results.push_back(internal_name());
  Fields node;
  node.add(1, inputs).add(2, results).add(4, std::string(type));
  for (const Attribute& attribute : attributes) node.add(5, attribute_fields(attribute));
  if (type == std::string_view("LabelEncoder")) node.add(7, std::string("ai.onnx.ml"));
  graph_ += Fields().add(1, node).bytes;
  return results[result];
}

std::string OnnxWriter::finish() const {
  constexpr int64_t ir_version = 8, opset = 17, ml_opset = 2;
  Fields model;
  model.add(1, ir_version).add(2, std::string("Kiln"));
  model.add(7, Fields().add(2, std::string("model")).bytes + graph_);
  model.add(8, Fields().add(2, opset));
  model.add(8, Fields().add(1, std::string("ai.onnx.ml")).add(2, ml_opset));
  return std::move(model.bytes);
}

}  // namespace kiln::io
