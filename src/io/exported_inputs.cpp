#include "io/exported_inputs.h"

#include <map>
#include <regex>

#include "base/error.h"
#include "io/pytorch.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

using ExportedDimension = ExportedInput::Dimension;

[[noreturn]] void fail_uncheckable(std::string_view reason) {
  fail("its inputs cannot be checked, since ", reason);
}

// Reads the generated source line by line.
class WrapperSource {
 public:
  void read(const std::string& line) {
    static const std::regex start(R"(ConstantHandle (\w+) = ConstantHandle\(input_handles\[)");
    static const std::regex type(R"((\w+)_expected_dtype = aoti_torch_dtype_(\w+)\()");
    static const std::regex fixed(R"(if \((\d{1,18}) != (\w+)_(size|stride)\[(\d\d?)\]\))");
    static const std::regex bound(R"(if \((\w+)_size\[(\d\d?)\] ([<>]) (\d{1,19})\))");
    static const std::regex symbol(R"(int64_t (\w+) = (\w+)_size\[(\d\d?)\];)");
    static const std::regex shape(R"(assert_size_stride\((\w+), \{([^}]*)\})");
    static const std::regex count(R"(raii_handles\(input_handles, (\d{1,9})\))");
    std::smatch found;
    const auto is = [&](const std::regex& form) { return std::regex_search(line, found, form); };
    if (is(start)) {
      positions_[found[1]] = inputs_.size();
      inputs_.emplace_back();
    } else if (is(count)) {
      count_ = std::stoul(found[1]);
    } else if (is(type) && input(found[1])) {
      const auto named = pytorch_dtype_named("torch." + found.str(2));
      if (!named) fail_uncheckable("one has the dtype " + found.str(2));
      input(found[1])->type = *named;
      ++typed_;
    } else if (is(fixed) && input(found[2])) {
      ExportedDimension& own = dimension(found[2], std::stoul(found[4]));
      if (found[3] == "stride") {
        own.stride = std::stoll(found[1]);
      } else {
        own.least = own.most = std::stoll(found[1]);
      }
    } else if (is(bound) && input(found[1])) {
      ExportedDimension& own = dimension(found[1], std::stoul(found[2]));
      (found[3] == "<" ? own.least : own.most) = std::stoll(found[4]);
    } else if (is(symbol) && input(found[2])) {
      dimension(found[2], std::stoul(found[3])).symbol = found[1];
    } else if (is(shape) && input(found[1])) {
      read_shape(found[1], found[2]);
    }
  }

  std::vector<ExportedInput> finish() && {
    if (count_ != inputs_.size() || typed_ != inputs_.size()) {
      fail_uncheckable("its source is not as PyTorch 2.11 to 2.14 write it");
    }
    std::map<std::string, ExportedDimension> symbols;
    for (const ExportedInput& input : inputs_) {
      for (const ExportedDimension& own : input.dimensions) {
        if (!own.symbol.empty()) symbols.emplace(own.symbol, own);
      }
    }
    for (ExportedInput& input : inputs_) {
      for (ExportedDimension& own : input.dimensions) {
        if (own.least == own.most) continue;
        if (own.symbol.empty()) own.symbol = only_symbol_like(own, symbols);
        // torch.export writes 2 for a size that has no minimum, and itself allows 1.
        if (own.least == 2) own.least = 1;
      }
    }
    return std::move(inputs_);
  }

 private:
  ExportedInput* input(const std::string& name) {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &inputs_[found->second];
  }

  ExportedDimension& dimension(const std::string& name, size_t index) {
    auto& dimensions = inputs_[positions_.at(name)].dimensions;
    dimensions.resize(std::max(dimensions.size(), index + 1));
    return dimensions[index];
  }

  // "s58, 3L"
  void read_shape(const std::string& name, const std::string& sizes) {
    static const std::regex plain(R"( *(?:([a-z]\w*)|\d+L*)? *)");
    std::istringstream list(sizes);
    std::string size;
    for (size_t i = 0; std::getline(list, size, ','); ++i) {
      std::smatch found;
      if (!std::regex_match(size, found, plain)) {
        fail_uncheckable("one dynamic size is computed from another");
      }
      if (found[1].matched) dimension(name, i).symbol = found[1];
    }
  }

  // Some PyTorch releases do not say which other size a size equals, but the two have the same
  // range.
  static std::string only_symbol_like(const ExportedDimension& own,
                                      const std::map<std::string, ExportedDimension>& symbols) {
    std::vector<std::string> alike;
    for (const auto& [name, other] : symbols) {
      if (other.least == own.least && other.most == own.most) alike.push_back(name);
    }
    if (alike.size() != 1) {
      fail_uncheckable("it does not say which dynamic sizes agree; give each Dim its own max");
    }
    return alike.front();
  }

  std::vector<ExportedInput> inputs_;
  std::map<std::string, size_t> positions_;
  std::optional<size_t> count_;
  size_t typed_ = 0;
};

std::string exported_shape_text(const ExportedInput& input) {
  std::vector<std::string> parts;
  parts.reserve(input.dimensions.size());
  for (const auto& [least, most, symbol, stride] : input.dimensions) {
    const bool bounded = most < std::numeric_limits<int64_t>::max() - 1;
    parts.push_back(least == most ? text(least)
                    : bounded     ? text("(", least, " to ", most, ")")
                                  : text("(", least, " or more)"));
  }
  return parts.empty() ? "a scalar" : joined(parts, " x ");
}

void check_exported_shape(const ExportedInput& expected, const Tensor& input,
                          const std::string& name, std::map<std::string, int64_t>& symbols) {
  const auto fits = [](const auto& own, int64_t size) {
    return own.least <= size && size <= own.most;
  };
  const at::IntArrayRef sizes = input.sizes();
  if (!std::ranges::equal(expected.dimensions, sizes, fits)) {
    fail(name, " must be ", exported_shape_text(expected), ", got ", tensor::shape_text(sizes));
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    const std::string& symbol = expected.dimensions[i].symbol;
    if (symbol.empty()) continue;
    const int64_t agreed = symbols.emplace(symbol, sizes[i]).first->second;
    if (agreed != sizes[i]) {
      fail("dimension ", i, " of ", name, " must be ", agreed, ", like one before it, got ",
           sizes[i]);
    }
  }
}

// Always a copy, since the code may write to its inputs, and assumes that they are aligned.
Tensor copy_for_exported(const ExportedInput& expected, const Tensor& input,
                         const std::string& name, at::Device device) {
  const at::ScalarType from = input.scalar_type();
  const bool convertible =
      at::isFloatingType(expected.type)
          ? at::isFloatingType(from)
          : expected.type == at::kLong && (from == at::kInt || from == at::kShort);
  if (from != expected.type && !convertible) {
    const char* wanted =
        at::isFloatingType(expected.type) ? "floating-point" : tensor::dtype_of(expected.type).name;
    fail(name, " must hold ", wanted, " values, got ", tensor::dtype_of(from).name);
  }
  tensor::check_dense_fits(input.sizes(), expected.type);
  const auto has_strides = [&](const Tensor& copy) {
    for (int64_t i = 0; i < copy.dim(); ++i) {
      const auto stride = expected.dimensions[i].stride;
      if (copy.size(i) > 1 && stride && *stride != copy.stride(i)) return false;
    }
    return true;
  };
  Tensor copy = at::empty(input.sizes(), at::device(device).dtype(expected.type));
  if (!has_strides(copy) && copy.dim() == 4) {
    copy = at::empty_like(copy, at::MemoryFormat::ChannelsLast);
  }
  if (!has_strides(copy)) fail(name, " was not contiguous when the model was exported");
  return copy.copy_(tensor::cast(input.detach(), expected.type));
}

}  // namespace

std::vector<ExportedInput> read_exported_inputs(std::string_view source) {
  // std::regex recurses on each character, so long lines must not reach it.
  constexpr size_t longest_line = 1000;
  const size_t start = std::min(source.find("check_input_0("), source.find("::run_impl("));
  std::istringstream lines{std::string(source.substr(std::min(start, source.size())))};
  WrapperSource wrapper;
  for (std::string line; std::getline(lines, line);) {
    if (line.size() <= longest_line) wrapper.read(line);
  }
  return std::move(wrapper).finish();
}

Tensors conform_exported_inputs(const std::vector<ExportedInput>& expected, const Tensors& inputs,
                                at::Device device) {
  if (inputs.size() != expected.size()) {
    fail("the model takes ", counted(std::ssize(expected), "input"), ", got ", inputs.size());
  }
  std::map<std::string, int64_t> symbols;
  Tensors copies;
  copies.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string name = text("input ", i + 1);
    if (!inputs[i].defined() || inputs[i].layout() != at::kStrided) {
      fail(name, " must be an array or a dense tensor");
    }
    check_exported_shape(expected[i], inputs[i], name, symbols);
    copies.push_back(copy_for_exported(expected[i], inputs[i], name, device));
  }
  return copies;
}

}  // namespace kiln::io
