#include "io/onnx.h"

#include "io/onnx_tensors.h"
#include "io/onnx_weights.h"
#include "nn/imported/onnx/operators.h"
#include "tensor/convert.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

// The numbers of the fields in onnx.proto.
namespace model_proto {
constexpr int graph = 7, opset_import = 8;
}
namespace opset_proto {
constexpr int domain = 1, version = 2;
}
namespace graph_proto {
constexpr int node = 1, initializer = 5, input = 11, output = 12, sparse_initializer = 15;
constexpr int name_of_tensor = 8;
}  // namespace graph_proto
namespace node_proto {
constexpr int input = 1, output = 2, op_type = 4, attribute = 5, domain = 7;
}
namespace attribute_proto {
constexpr int name = 1, f = 2, i = 3, s = 4, t = 5, g = 6, floats = 7, ints = 8, strings = 9,
              type = 20;
enum Type : uint8_t { number = 1, integer = 2, word = 3, numbers = 6, integers = 7, words = 8 };
}  // namespace attribute_proto
namespace value_proto {
constexpr int name = 1, type = 2;
constexpr int tensor_type = 1, sequence_type = 4, map_type = 5;
constexpr int elem_type = 1, shape = 2, dim = 1, dim_value = 1;
}  // namespace value_proto

namespace program = nn::imported;

constexpr size_t max_onnx_attributes = 64;

bool is_default_domain(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

std::string onnx_name(std::string_view name) {
  if (name.size() > program::max_name_bytes) {
    fail("a name is past the limit of ", program::max_name_bytes, " bytes");
  }
  return std::string(name);
}

std::vector<float> floats_in(const ProtobufMessage& attribute, int field) {
  const std::string bytes = attribute.fixed_width(field);
  std::vector<float> numbers(bytes.size() / sizeof(float));
  if (bytes.size() % sizeof(float) != 0) fail("it is truncated or corrupt");
  bytes.copy(reinterpret_cast<char*>(numbers.data()), bytes.size());
  return numbers;
}

program::Terminal onnx_terminal(const ProtobufMessage& info) try {
  program::Terminal terminal{.port = {onnx_name(info.bytes(value_proto::name)), at::kFloat, {}}};
  const ProtobufMessage type = info.message(value_proto::type);
  // ZipMap's list of maps is given as a matrix.
  if (type.message(value_proto::sequence_type)
          .message(value_proto::elem_type)
          .has(value_proto::map_type)) {
    terminal.port.sizes = {-1, -1};
    return terminal;
  }
  if (!type.has(value_proto::tensor_type)) fail("it is not a tensor");
  const ProtobufMessage declared = type.message(value_proto::tensor_type);
  terminal.port.type = program::onnx_type(declared.integer(value_proto::elem_type));
  terminal.has_rank = declared.has(value_proto::shape);
  const ProtobufMessage shape = declared.message(value_proto::shape);
  for (const ProtobufMessage& dim : shape.messages(value_proto::dim, tensor::max_dimensions)) {
    const int64_t size = dim.has(value_proto::dim_value) ? dim.integer(value_proto::dim_value) : -1;
    terminal.port.sizes.push_back(std::max<int64_t>(size, -1));
  }
  return terminal;
} catch (const Error& error) {
  fail("in `", program::printable(info.bytes(value_proto::name)), ", ", error.what());
}

class OnnxReader {
 public:
  explicit OnnxReader(const Path& file) : tensors_(file) {}

  program::Network read(const ProtobufMessage& model) && {
    network_.program.dialect = "onnx";
    if (!model.has(model_proto::graph) || !model.has(model_proto::opset_import)) {
      fail("it is truncated, or is not an ONNX model: it lacks a graph or an opset");
    }
    for (const ProtobufMessage& opset :
         model.messages(model_proto::opset_import, program::max_ports)) {
      if (!is_default_domain(opset.bytes(opset_proto::domain))) continue;
      network_.program.opset = opset.integer(opset_proto::version);
    }
    const ProtobufMessage graph = model.message(model_proto::graph);
    open_scope(graph);
    for (const ProtobufMessage& input : graph.messages(graph_proto::input, program::max_nodes)) {
      // Older files list their initializers among the inputs too.
      if (scopes_.back().contains(input.bytes(value_proto::name))) continue;
      network_.program.inputs.push_back(onnx_terminal(input));
      network_.program.inputs.back().value = define(input.bytes(value_proto::name));
    }
    read_nodes(graph, program::absent, true);
    for (const ProtobufMessage& output : graph.messages(graph_proto::output, program::max_ports)) {
      network_.program.outputs.push_back(onnx_terminal(output));
      network_.program.outputs.back().value = value_named(output.bytes(value_proto::name));
    }
    add_onnx_tensors(network_, stored_, values_);
    return std::move(network_);
  }

 private:
  // Every name, attribute and item that is kept counts, so that a file cannot fill memory.
  void spend(size_t bytes) {
    spent_ += bytes + 2;
    if (spent_ <= program::max_program_bytes) return;
    fail("the program, without its weights, is past the limit of ", program::max_program_bytes,
         " bytes");
  }

  int64_t new_value() {
    if (values_ == program::max_values)
      fail("it is past the limit of ", program::max_values, " values");
    return values_++;
  }

  int64_t define(std::string_view name) {
    spend(0);
    if (name.empty()) return program::absent;
    if (!scopes_.back().emplace(name, values_).second)
      fail("`", program::printable(name), " is set twice");
    return new_value();
  }

  int64_t value_named(std::string_view name) {
    spend(0);
    if (name.empty()) return program::absent;
    for (const auto& scope : std::views::reverse(scopes_)) {
      if (const auto found = scope.find(name); found != scope.end()) return found->second;
    }
    fail("`", program::printable(name), " is read before it is set");
  }

  Tensor named_tensor(std::string_view name, const ProtobufMessage& message) try {
    return tensors_.read(message);
  } catch (const Error& error) {
    fail("in the tensor `", program::printable(name), ", ", error.what());
  }

  void store(std::string_view name, Tensor values, int64_t value, bool is_initializer) {
    if (stored_.size() == program::max_nodes)
      fail("it is past the limit of ", program::max_nodes, " tensors");
    if (value != program::absent)
      stored_.push_back({onnx_name(name), std::move(values), value, is_initializer});
  }

  void open_scope(const ProtobufMessage& graph) {
    if (scopes_.size() > max_onnx_depth)
      fail("its branches nest past the limit of ", max_onnx_depth);
    if (graph.has(graph_proto::sparse_initializer)) fail("sparse initializers are not supported");
    scopes_.emplace_back();
    for (const ProtobufMessage& each :
         graph.messages(graph_proto::initializer, program::max_nodes)) {
      const std::string_view name = each.bytes(graph_proto::name_of_tensor);
      store(name, named_tensor(name, each), define(name), true);
    }
  }

  // An attribute of a type that no supported operator takes is left with no items.
  program::Attribute attribute_from(const ProtobufMessage& message) {
    namespace field = attribute_proto;
    const int64_t type = message.integer(field::type);
    program::Attribute attribute{.name = onnx_name(message.bytes(field::name)),
                                 .is_list = type >= field::numbers && type <= field::words};
    spend(attribute.name.size());
    const auto add = [&](auto item, size_t bytes = 0) {
      spend(bytes);
      attribute.items.emplace_back(std::move(item));
    };
    if (type == field::integer) add(message.integer(field::i));
    if (type == field::word)
      add(onnx_name(message.bytes(field::s)), message.bytes(field::s).size());
    if (type == field::number && !message.has(field::f)) add(0.0);
    if (type == field::number || type == field::numbers) {
      for (const float each : floats_in(message, attribute.is_list ? field::floats : field::f))
        add(double{each});
    }
    for (const int64_t each : message.integers(field::ints, program::max_values)) add(each);
    for (const std::string_view each : message.strings(field::strings, program::max_values)) {
      add(onnx_name(each), each.size());
    }
    return attribute;
  }

  // Undefined for the forms that hold strings or a sparse tensor.
  Tensor constant_from(std::string_view name, const ProtobufMessage& attribute) {
    namespace field = attribute_proto;
    const std::string_view form = attribute.bytes(field::name);
    if (form == "value") return named_tensor(name, attribute.message(field::t));
    if (form == "value_int") return at::scalar_tensor(attribute.integer(field::i), at::kLong);
    if (form == "value_ints") {
      return program::long_tensor(attribute.integers(field::ints, program::max_values), at::kCPU);
    }
    if (form != "value_float" && form != "value_floats") return {};
    std::vector<float> numbers =
        floats_in(attribute, form == "value_float" ? field::f : field::floats);
    if (form == "value_floats") return at::tensor(at::ArrayRef(numbers), at::kFloat);
    numbers.resize(1);
    return at::scalar_tensor(numbers.front(), at::kFloat);
  }

  // Inlines a branch's nodes, and adds its results to the inputs of its If.
  void read_branch(program::Operation& node, const ProtobufMessage& graph, bool branch,
                   size_t results) {
    // The copy of the condition is set only if the If is reached, so a nested branch is skipped
    // otherwise.
    const int64_t condition = new_value();
    add_node({"Identity", {node.inputs.front()}, {condition}, {}, node.condition, node.branch});
    open_scope(graph);
    read_nodes(graph, condition, branch);
    const std::vector<ProtobufMessage> outputs =
        graph.messages(graph_proto::output, program::max_ports);
    if (outputs.size() != results) fail("a branch of If has the wrong number of outputs");
    for (const ProtobufMessage& each : outputs)
      node.inputs.push_back(value_named(each.bytes(value_proto::name)));
    scopes_.pop_back();
  }

  void read_branches(program::Operation& node, const std::vector<ProtobufMessage>& attributes,
                     size_t results) {
    for (const std::string_view name : {"then_branch", "else_branch"}) {
      const auto found = std::ranges::find(attributes, name, [](const ProtobufMessage& attribute) {
        return attribute.bytes(attribute_proto::name);
      });
      if (found == attributes.end()) fail("an If lacks its ", name);
      read_branch(node, found->message(attribute_proto::g), name == "then_branch", results);
    }
  }

  void add_node(program::Operation node) {
    std::vector<program::Operation>& nodes = network_.program.nodes;
    if (nodes.size() == program::max_nodes)
      fail("it is past the limit of ", program::max_nodes, " nodes");
    spend(node.name.size());
    nodes.push_back(std::move(node));
  }

  void read_node(const ProtobufMessage& message, int64_t condition, bool branch) {
    program::Operation node{.name = onnx_name(message.bytes(node_proto::op_type)),
                            .condition = condition,
                            .branch = branch};
    if (const std::string_view domain = message.bytes(node_proto::domain);
        !is_default_domain(domain)) {
      node.name = onnx_name(domain) + "." + node.name;
    }
    for (const std::string_view name : message.strings(node_proto::input, program::max_values)) {
      node.inputs.push_back(value_named(name));
    }
    const auto outputs = message.strings(node_proto::output, program::max_values);
    const auto attributes = message.messages(node_proto::attribute, max_onnx_attributes);
    const bool holds_tensor = attributes.size() == 1 && outputs.size() == 1 &&
                              (node.name == "Constant" || node.name == "ConstantOfShape");
    const Tensor held = holds_tensor ? constant_from(outputs[0], attributes[0]) : Tensor();
    if (held.defined() && node.name == "Constant")
      return store(outputs[0], held, define(outputs[0]), false);
    if (held.defined()) {
      store(outputs[0], held, node.inputs.emplace_back(new_value()), false);
    } else if (node.name == "If") {
      if (node.inputs.size() != 1) fail("an If must have one input");
      read_branches(node, attributes, outputs.size());
    } else {
      for (const ProtobufMessage& attribute : attributes)
        node.attributes.push_back(attribute_from(attribute));
    }
    for (const std::string_view name : outputs) node.outputs.push_back(define(name));
    add_node(std::move(node));
  }

  void read_nodes(const ProtobufMessage& graph, int64_t condition, bool branch) {
    for (const ProtobufMessage& node : graph.messages(graph_proto::node, program::max_nodes)) {
      read_node(node, condition, branch);
    }
  }

  OnnxTensors tensors_;
  program::Network network_;
  std::vector<OnnxStored> stored_;
  std::vector<std::map<std::string_view, int64_t>> scopes_;
  int64_t values_ = 0;
  size_t spent_ = 0;
};

}  // namespace

// A model starts with a small ir_version, and then the tag of one of its next fields.
bool starts_as_onnx(std::string_view start) {
  constexpr std::string_view next_tags = "\x12\x1a\x22\x28\x32\x3a\x42";
  return start.size() > 2 && start[0] == '\x08' && start[1] > 0 && start[1] < 64 &&
         next_tags.find(start[2]) != std::string_view::npos;
}

nn::imported::Network parse_onnx(std::string_view bytes, const Path& file) {
  return OnnxReader(file).read(ProtobufMessage(bytes));
}

nn::imported::Network read_onnx(const Path& file) {
  const InputFile input(file);
  if (input.size() > max_protobuf_bytes) {
    fail("it is past ONNX's limit of ", max_protobuf_bytes, " bytes; save it with external data");
  }
  // The file and its tensors are in memory together.
  check_fits_in_memory(2 * static_cast<double>(input.size()), "reading it");
  std::string bytes(input.size(), '\0');
  input.read(0, bytes.data(), bytes.size());
  return parse_onnx(bytes, file);
}

}  // namespace kiln::io
