#include "io/torch_export.h"

#include <map>

#include "io/torch_export_weights.h"
#include "tensor/dtype.h"

namespace kiln::io {
namespace {

using nn::imported::absent;
using nn::imported::Attribute;
using nn::imported::Item;
using nn::imported::Operation;
using nn::imported::printable;
using nn::imported::Terminal;

// The schema writes each of its unions as an object with one key.
struct Alternative {
  const std::string& tag;
  const Json& value;
};

Alternative alternative_of(const Json& choice) {
  if (!choice.is_object() || choice.size() != 1)
    fail("expected one alternative, got ", excerpt(choice));
  const auto& [tag, value] = *choice.get_ref<const Json::object_t&>().begin();
  return {tag, value};
}

std::string text_at(const Json& object, std::string_view key) {
  return text_from_json(member_of(object, key));
}

double exported_number(const Json& number) {
  if (number == "Infinity") return HUGE_VAL;
  if (number == "-Infinity") return -HUGE_VAL;
  return number == "NaN" ? std::nan("") : number_from_json(number);
}

// The name of the value that an argument stands for. Empty if it is a literal.
std::string value_name_in(const Json& argument) {
  const auto [tag, value] = alternative_of(argument);
  if (tag == "as_tensor") return text_at(value, "name");
  if (tag == "as_name") return text_from_json(value);
  const bool is_wrapped = tag.starts_with("as_sym_") || tag == "as_optional_tensor";
  return is_wrapped && value.is_object() ? value_name_in(value) : "";
}

// An argument's items, each as an argument in its own right.
std::vector<Json> list_items(const std::string& tag, const Json& list) {
  const std::string singular = tag.substr(0, tag.size() - 1);
  std::vector<Json> items;
  for (const Json& item : items_of(list)) items.push_back(Json::object({{singular, item}}));
  return items;
}

class ExportReader {
 public:
  ExportReader(const Json& root, ExportedWeights& weights) : root_(root), weights_(weights) {}

  nn::imported::Network read() && {
    constexpr int64_t known_schema = 8;
    const int64_t schema =
        integer_from_json(member_of(member_of(root_, "schema_version"), "major"));
    if (schema != known_schema)
      fail("its schema is version ", schema, ", and this Kiln reads ", known_schema);
    network_.program.dialect = "aten";
    const Json& module = member_of(root_, "graph_module");
    const Json &graph = member_of(module, "graph"), &signature = member_of(module, "signature");
    for (const Json& input : items_of(member_of(signature, "input_specs")))
      read_input(graph, input);
    read_nodes(graph);
    for (const Json& output : items_of(member_of(signature, "output_specs")))
      read_output(graph, output);
    return std::move(network_);
  }

 private:
  int64_t define(const std::string& name) {
    return name.empty() ? absent : scope_[name] = values_++;
  }

  int64_t value_named(const std::string& name) const {
    const auto found = scope_.find(name);
    if (found == scope_.end()) fail("`", printable(name), " is read before it is set");
    return found->second;
  }

  static const Json& tensor_meta(const Json& graph, const std::string& name) {
    return member_of(member_of(graph, "tensor_values"), name);
  }

  static Terminal terminal_for(const Json& graph, const std::string& name, int64_t value) {
    const Json& meta = tensor_meta(graph, name);
    Terminal terminal{.port = {name, exported_type(member_of(meta, "dtype")), {}}, .value = value};
    for (const Json& size : items_of(member_of(meta, "sizes"))) {
      terminal.port.sizes.push_back(size.contains("as_int") ? integer_from_json(size["as_int"])
                                                            : -1);
    }
    return terminal;
  }

  // A size that is left open is an expression, and is usually one symbol: Symbol('s0', ..).
  void add_size_rule(const std::string& expression, int64_t dim) {
    constexpr std::string_view opening = "Symbol('";
    const size_t end = expression.find('\'', opening.size());
    const std::string symbol = expression.starts_with(opening)
                                   ? expression.substr(opening.size(), end - opening.size())
                                   : expression;
    nn::imported::SizeRule rule{std::ssize(network_.program.inputs), dim, 0, INT64_MAX, symbol};
    if (const Json& ranges = member_of(root_, "range_constraints"); ranges.contains(symbol)) {
      const Json &least = member_of(ranges[symbol], "min_val"),
                 &most = member_of(ranges[symbol], "max_val");
      // The exporter takes any open size to be at least 2, and PyTorch itself then allows 0 and 1.
      if (!least.is_null() && integer_from_json(least) > 2) rule.least = integer_from_json(least);
      if (!most.is_null()) rule.most = integer_from_json(most);
    }
    network_.program.size_rules.push_back(std::move(rule));
  }

  void read_user_input(const Json& graph, const Json& argument) {
    if (!argument.contains("as_tensor")) fail("an input is not a tensor: ", excerpt(argument));
    const std::string name = value_name_in(argument);
    int64_t dim = 0;
    for (const Json& size : items_of(member_of(tensor_meta(graph, name), "sizes"))) {
      if (size.contains("as_expr")) add_size_rule(text_at(size["as_expr"], "expr_str"), dim);
      ++dim;
    }
    network_.program.inputs.push_back(terminal_for(graph, name, define(name)));
    if (network_.program.inputs.size() > nn::imported::max_ports) {
      fail("it is past the limit of ", nn::imported::max_ports, " inputs");
    }
  }

  void read_input(const Json& graph, const Json& specification) {
    const auto [role, details] = alternative_of(specification);
    // A number or a string that was given to forward is already in the nodes that use it.
    if (role == "constant_input") return;
    if (role == "user_input") return read_user_input(graph, member_of(details, "arg"));
    if (role != "parameter" && role != "buffer" && role != "tensor_constant") {
      fail("an input of the kind ", printable(role), " is not supported");
    }
    const std::string name = text_at(details, role + "_name");
    const auto [tied, is_new] = tied_.emplace(weights_.identity(name), values_);
    scope_[text_at(member_of(details, "arg"), "name")] = tied->second;
    if (!is_new) return;
    if (network_.weights.size() == nn::imported::max_weights) {
      fail("it is past the limit of ", nn::imported::max_weights, " weights");
    }
    const Tensor& values = network_.weights.emplace_back(weights_.read(name));
    const bool is_parameter = role == "parameter" && values.is_floating_point();
    if (!is_parameter) values.set_requires_grad(false);
    network_.program.weights.push_back(
        {{name, values.scalar_type(), values.sizes().vec()}, is_parameter, values_++});
  }

  void read_output(const Json& graph, const Json& specification) {
    const auto [role, details] = alternative_of(specification);
    if (role == "user_input_mutation") return;
    if (role != "user_output") {
      fail("it has a ", printable(role), "; call eval() on the network before exporting it");
    }
    const Json& argument = member_of(details, "arg");
    if (argument.contains("as_none")) return;
    if (!argument.contains("as_tensor")) fail("an output is not a tensor: ", excerpt(argument));
    const std::string name = value_name_in(argument);
    network_.program.outputs.push_back(terminal_for(graph, name, value_named(name)));
    if (network_.program.outputs.size() > nn::imported::max_ports) {
      fail("it is past the limit of ", nn::imported::max_ports, " outputs");
    }
  }

  // Empty for a kind of argument that no allowed operator takes.
  std::optional<Item> item_from(const Json& argument, Operation& node) const {
    if (const std::string name = value_name_in(argument); !name.empty()) {
      node.inputs.push_back(value_named(name));
      return nn::imported::InputPosition{std::ssize(node.inputs) - 1};
    }
    const auto [tag, value] = alternative_of(argument);
    if (tag.starts_with("as_sym_") || tag == "as_optional_tensor") return item_from(value, node);
    if (tag == "as_none") return std::monostate();
    if (tag == "as_bool") return boolean_from_json(value);
    if (tag == "as_int") return integer_from_json(value);
    if (tag == "as_float") return exported_number(value);
    if (tag == "as_string") return text_from_json(value);
    if (tag == "as_scalar_type") return std::string(tensor::dtype_of(exported_type(value)).name);
    return std::nullopt;
  }

  void add_argument(Operation& node, const std::string& name, const Json& argument) const {
    constexpr int64_t strided = 7;
    const auto [tag, value] = alternative_of(argument);
    // The module, and not the file, decides a tensor's device and layout.
    if (tag == "as_device" || tag == "as_memory_format" || name == "pin_memory" ||
        (tag == "as_layout" && value == strided)) {
      return;
    }
    Attribute attribute{.name = name, .is_list = value.is_array()};
    for (const Json& each :
         attribute.is_list ? list_items(tag, value) : std::vector<Json>(1, argument)) {
      std::optional<Item> item = item_from(each, node);
      if (!item) {
        // No schema has an argument of such a name, so the operator is listed as unsupported.
        attribute.name = text(printable(name), " ", printable(tag));
        break;
      }
      attribute.items.push_back(std::move(*item));
    }
    node.attributes.push_back(std::move(attribute));
  }

  static std::vector<std::string> value_names(const Json& arguments) {
    std::vector<std::string> names;
    for (const Json& argument : items_of(arguments)) {
      const auto [tag, value] = alternative_of(argument);
      for (const Json& each :
           value.is_array() ? list_items(tag, value) : std::vector<Json>(1, argument)) {
        names.push_back(value_name_in(each));
      }
    }
    return names;
  }

  // A block under torch.no_grad is a subgraph. Its nodes are inlined.
  void read_gradient_block(const Json& node) {
    const std::vector<Json>& inputs = items_of(member_of(node, "inputs"));
    if (inputs.size() < 2) fail("a block lacks its graph");
    const bool has_gradients = boolean_from_json(member_of(member_of(inputs[0], "arg"), "as_bool"));
    const Json& graph = member_of(member_of(member_of(inputs[1], "arg"), "as_graph"), "graph");
    const std::vector<std::string> own_inputs = value_names(member_of(graph, "inputs"));
    const std::vector<std::string> own_outputs = value_names(member_of(graph, "outputs"));
    const std::vector<std::string> outputs = value_names(member_of(node, "outputs"));
    if (own_inputs.size() != inputs.size() - 2 || own_outputs.size() < outputs.size()) {
      fail("a block has the wrong number of inputs or outputs");
    }
    std::map<std::string, int64_t> other_scope;
    for (size_t i = 0; i < own_inputs.size(); ++i) {
      other_scope[own_inputs[i]] = value_named(value_name_in(member_of(inputs[i + 2], "arg")));
    }
    scope_.swap(other_scope);
    read_nodes(graph);
    std::vector<int64_t> results(outputs.size(), absent);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].empty()) continue;
      results[i] = value_named(own_outputs[i]);
      if (has_gradients || !member_of(graph, "tensor_values").contains(own_outputs[i])) continue;
      add_node({"aten.detach.default",
                {results[i]},
                {values_},
                {{"self", false, {nn::imported::InputPosition{0}}}}});
      results[i] = values_++;
    }
    scope_.swap(other_scope);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!outputs[i].empty()) scope_[outputs[i]] = results[i];
    }
  }

  void add_node(Operation node) {
    if (network_.program.nodes.size() == nn::imported::max_nodes) {
      fail("it is past the limit of ", nn::imported::max_nodes, " nodes");
    }
    network_.program.nodes.push_back(std::move(node));
  }

  void read_nodes(const Json& graph) {
    constexpr std::string_view prefix = "torch.ops.";
    for (const Json& source : items_of(member_of(graph, "nodes"))) {
      Operation node{.name = text_at(source, "target")};
      if (node.name.starts_with(prefix)) node.name.erase(0, prefix.size());
      if (node.name == "higher_order.wrap_with_set_grad_enabled") {
        read_gradient_block(source);
        continue;
      }
      for (const Json& input : items_of(member_of(source, "inputs"))) {
        add_argument(node, text_at(input, "name"), member_of(input, "arg"));
      }
      for (const std::string& name : value_names(member_of(source, "outputs"))) {
        node.outputs.push_back(define(name));
      }
      add_node(std::move(node));
    }
  }

  const Json& root_;
  ExportedWeights& weights_;
  nn::imported::Network network_;
  std::map<std::string, int64_t> scope_;
  std::map<std::string, int64_t> tied_;  // the value of each weight, by its identity
  int64_t values_ = 0;
};

std::string only_model_in(const PytorchZip& zip) {
  constexpr std::string_view folder = "models/", extension = ".json";
  std::vector<std::string> models;
  for (const std::string& name : zip.names()) {
    if (!name.starts_with(folder) || !name.ends_with(extension)) continue;
    models.push_back(name.substr(folder.size(), name.size() - folder.size() - extension.size()));
  }
  if (models.size() != 1)
    fail("it holds ", counted(std::ssize(models), "program"), ", and must hold one");
  return models.front();
}

}  // namespace

nn::imported::Network read_torch_export(std::istream& stream) {
  const uint64_t file_size = stream_size(stream);
  PytorchZip zip(stream);
  if (zip.has("byteorder") && zip.string("byteorder") != "little") {
    fail("it was saved on a big-endian machine");
  }
  const std::string model = only_model_in(zip);
  ExportedWeights weights(zip, model, file_size);
  const Json root = parse_json(zip.string(text("models/", model, ".json")));
  return ExportReader(root, weights).read();
}

}  // namespace kiln::io
