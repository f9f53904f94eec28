// A program's text is words with spaces between them. A list is its length and then its items.
#include "nn/imported/program.h"

#include <charconv>
#include <iomanip>

#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::nn::imported {
namespace {

constexpr size_t max_list_items = max_values;

class ProgramWriter {
 public:
  void label(const char* name) { text_ << '\n' << name; }
  void field(const bool& flag) { text_ << (flag ? " 1" : " 0"); }
  void field(const int64_t& integer) { text_ << ' ' << std::to_string(integer); }
  void field(const std::string& name) { text_ << ' ' << std::quoted(name); }
  void field(const at::ScalarType& type) { text_ << ' ' << tensor::dtype_of(type).name; }

  void field(const double& number) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    text_ << ' ' << std::string_view(digits.data(), end - digits.data());
  }

  std::string finish() const { return text_.str().substr(1); }

 private:
  std::ostringstream text_;
};

class ProgramReader {
 public:
  explicit ProgramReader(const std::string& source) : text_(source) {}

  [[noreturn]] static void fail_damaged() { fail("the program is damaged"); }

  void label(const char* name) {
    if (word() != name) fail_damaged();
  }

  void field(bool& flag) { flag = number<int64_t>() != 0; }
  void field(int64_t& integer) { integer = number<int64_t>(); }
  void field(double& real) { real = number<double>(); }

  void field(std::string& name) {
    if (!(text_ >> std::quoted(name))) fail_damaged();
    if (name.size() > max_name_bytes)
      fail("a name is past the limit of ", max_name_bytes, " bytes");
    if (name.find('\0') != std::string::npos) fail("a name has a zero byte in it");
  }

  void field(at::ScalarType& type) {
    const auto named = tensor::dtype_named(word());
    if (!named || at::isComplexType(*named)) fail_damaged();
    type = *named;
  }

  void finish() {
    if (!word().empty()) fail_damaged();
  }

 private:
  std::string word() {
    std::string next;
    text_ >> next;
    return next;
  }

  template <class Number>
  Number number() {
    const std::string digits = word();
    Number value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) fail_damaged();
    return value;
  }

  std::istringstream text_;
};

// Each function writes its part to a ProgramWriter, or reads it from a ProgramReader.
template <class Text>
class ProgramLayout {
 public:
  explicit ProgramLayout(Text& text) : text_(text) {}

  void part(Program& program) {
    text_.label("program");
    parts(program.dialect, program.opset);
    section("inputs", "input", program.inputs, max_ports);
    section("outputs", "output", program.outputs, max_ports);
    section("rules", "rule", program.size_rules, max_list_items);
    section("weights", "weight", program.weights, max_weights);
    section("constants", "constant", program.constants, max_nodes);
    section("nodes", "node", program.nodes, max_nodes);
  }

 private:
  static constexpr bool is_reading = std::is_same_v<Text, ProgramReader>;

  void parts(auto&... each) { (part(each), ...); }

  template <class Field>
  void part(Field& field) {
    text_.field(field);
  }

  template <class Entry>
  void list(std::vector<Entry>& entries, size_t most, const char* what, const char* label) {
    auto count = std::ssize(entries);
    part(count);
    if (static_cast<size_t>(count) > most)
      fail("the program is past the limit of ", most, " ", what);
    for (int64_t i = 0; i < count; ++i) {
      if (label) text_.label(label);
      part(is_reading ? entries.emplace_back() : entries[i]);
    }
  }

  template <class Entry>
  void section(const char* name, const char* label, std::vector<Entry>& entries, size_t most) {
    text_.label(name);
    list(entries, most, name, label);
  }

  template <class Entry>
  void part(std::vector<Entry>& entries) {
    list(entries, max_list_items, "items in a list", nullptr);
  }

  void part(Port& port) { parts(port.name, port.type, port.sizes); }
  void part(Terminal& terminal) { parts(terminal.port, terminal.has_rank, terminal.value); }
  void part(SizeRule& rule) { parts(rule.input, rule.dim, rule.least, rule.most, rule.symbol); }
  void part(Weight& weight) { parts(weight.port, weight.is_parameter, weight.value); }
  void part(Attribute& attribute) { parts(attribute.name, attribute.is_list, attribute.items); }
  void part(InputPosition& input) { part(input.position); }
  void part(std::monostate&) {}

  void part(Operation& node) {
    parts(node.name, node.inputs, node.outputs, node.attributes, node.condition, node.branch);
  }

  void part(Item& item) {
    static const Item blanks[] = {std::monostate(), false,          int64_t{0}, 0.0,
                                  std::string(),    InputPosition()};
    auto alternative = static_cast<int64_t>(item.index());
    part(alternative);
    if (alternative < 0 || alternative >= std::ssize(blanks)) ProgramReader::fail_damaged();
    if (is_reading) item = blanks[alternative];
    std::visit([this](auto& held) { this->part(held); }, item);
  }

  void part(Constant& constant) {
    Tensor& values = constant.tensor;
    at::ScalarType type = is_reading ? at::kFloat : values.scalar_type();
    Longs sizes = is_reading ? Longs() : values.sizes().vec();
    parts(constant.value, type, sizes);
    tensor::check_dense_fits(sizes, type);
    const Tensor flat =
        at::isFloatingType(type) ? items_as<double>(values) : items_as<int64_t>(values);
    values = flat.view(sizes).to(type);
  }

  template <class Number>
  Tensor items_as(const Tensor& values) {
    std::vector<Number> items;
    if (!is_reading) {
      const Tensor wide = values.to(c10::CppTypeToScalarType<Number>::value).contiguous();
      items.assign(wide.const_data_ptr<Number>(), wide.const_data_ptr<Number>() + wide.numel());
    }
    part(items);
    return at::tensor(at::ArrayRef(items), c10::CppTypeToScalarType<Number>::value);
  }

  Text& text_;
};

}  // namespace

std::string program_text(Program program) {
  ProgramWriter writer;
  ProgramLayout(writer).part(program);
  return writer.finish();
}

Program parse_program(const std::string& source) {
  if (source.size() > max_program_bytes) {
    fail("the program, without its weights, is past the limit of ", max_program_bytes, " bytes");
  }
  Program program;
  ProgramReader reader(source);
  try {
    ProgramLayout(reader).part(program);
  } catch (const c10::Error&) {
    ProgramReader::fail_damaged();
  }
  reader.finish();
  return program;
}

std::string printable(std::string_view name) {
  constexpr size_t longest = 100;
  std::string shown(name.substr(0, longest));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return name.size() > longest ? shown + ".." : shown;
}

}  // namespace kiln::nn::imported
