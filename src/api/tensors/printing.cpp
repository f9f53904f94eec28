// `str`: tensors and modules in libtorch's printed layout.
#include "api/tensors/catalog.h"
#include "nn/kind.h"
#include "tensor/dimension_names.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

// A null long where the field must have a value is a size that is yet to be inferred.
std::string printed_option(View value, const args::Field& field) {
  if (const auto flag = value.boolean()) return *flag ? "true" : "false";
  if (const auto integer = value.integer())
    return *integer == kdb::null_long ? (field.is_required ? "0N" : "None") : text(*integer);
  if (const auto number = value.number()) return std::isnan(*number) ? "None" : text(*number);
  if (const auto symbol = value.symbol()) return symbol->empty() ? "None" : *symbol;
  if (const auto string = value.string()) return *string;
  if (value.is_nothing()) return "None";
  constexpr int64_t longest = 16;
  if (!value.is_simple_list() || value.count() > longest) return "...";
  std::vector<std::string> items;
  for (const View item : k::Items(value))
    items.push_back(item.is_atom() ? printed_option(item, field) : "...");
  return "[" + joined(items, ", ") + "]";
}

void print_module(std::ostream& stream, const nn::Module& module, const std::string& indent) {
  const nn::Kind& kind = module.kind();
  for (const char letter : kind.pytorch.empty() ? kind.name : kind.pytorch) {
    stream << (letter == '.' ? std::string("::") : std::string(1, letter));
  }
  const Value dumped = kind.signature.dump(module.options(), true);
  std::vector<std::string> options;
  for (const auto& [name, value] : k::Entries(dumped))
    options.push_back(name + "=" + printed_option(value, kind.signature.field(name)));
  if (!options.empty() || module.children().empty()) stream << '(' << joined(options, ", ") << ')';
  if (module.children().empty()) return;
  stream << "(\n";
  for (const auto& [name, child] : module.children()) {
    stream << indent << "  (" << name << "): ";
    print_module(stream, *child, indent + "  ");
    stream << '\n';
  }
  stream << indent << ')';
}

void print_tensor(std::ostream& stream, const Tensor& tensor) {
  constexpr double bytes_per_element = 64;  // a double, and its text in three copies
  const int64_t elements = tensor.is_sparse() ? tensor._values().numel() : tensor.numel();
  check_fits_in_memory(static_cast<double>(elements) * bytes_per_element, "the text");
  // libtorch would print only the real part.
  const bool complex = tensor.defined() && tensor.is_complex();
  stream << (complex ? at::view_as_real(tensor.resolve_conj()) : tensor);
  const tensor::Names& names = tensor::names_of(tensor);
  if (!names.empty()) stream << "\n[ dimnames: " << tensor::names_text(names) << " ]";
}

Value printed_form(Call& call, View x) {
  std::ostringstream stream;
  const Object& object = call.need_object(x, "the argument");
  if (const auto* tensor = std::get_if<Tensor>(&object)) {
    print_tensor(stream, *tensor);
  } else if (const nn::ModulePointer module = module_of(object)) {
    print_module(stream, *module, "");
  } else {
    call.mismatch("the argument", "a tensor, a module, a loss or a model", x);
  }
  return k::string(stream.view());
}

}  // namespace

void add_printing_functions(Functions& functions) {
  add(functions, {{"str", "t | module | loss | model", "The printed form, as one string.",
                   printed_form, Access::reads}});
}

}  // namespace kiln::api
