#include "tensor/options.h"

#include <charconv>

#include "base/error.h"
#include "tensor/annotations.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

template <class T>
struct Choice {
  const char* name;
  T value;
};

constexpr Choice<at::Layout> layouts[] = {{"strided", at::kStrided}, {"sparse", at::kSparse}};
constexpr Choice<bool> gradients[] = {{"grad", true}, {"nograd", false}};
constexpr Choice<bool> pinnings[] = {{"pinned", true}, {"unpinned", false}};
constexpr Choice<at::MemoryFormat> memory_formats[] = {
    {"contiguous", at::MemoryFormat::Contiguous},
    {"preserve", at::MemoryFormat::Preserve},
    {"channel2d", at::MemoryFormat::ChannelsLast},
    {"channel3d", at::MemoryFormat::ChannelsLast3d},
};

template <class T, size_t N>
std::optional<T> choice_named(const Choice<T> (&choices)[N], const std::string& name) {
  for (const auto& choice : choices) {
    if (choice.name == name) return choice.value;
  }
  return std::nullopt;
}

template <class T, size_t N>
const char* choice_name(const Choice<T> (&choices)[N], T value) {
  const auto* found = std::ranges::find(choices, value, &Choice<T>::value);
  return found == std::end(choices) ? "" : found->name;
}

template <class T>
bool set_once(std::optional<T>& property, std::optional<T> value, const std::string& name) {
  if (!value) return false;
  if (property && property != value) fail("the option `", name, " contradicts an earlier one");
  property = value;
  return true;
}

[[noreturn]] void fail_unknown_option(const std::string& name) {
  std::vector<std::string> known{"cpu", "cuda"};
  const auto add = [&](const auto& choices) {
    for (const auto& choice : choices) known.emplace_back(choice.name);
  };
  add(dtypes());
  add(layouts);
  add(gradients);
  add(pinnings);
  add(memory_formats);
  fail_unknown("tensor option", name, known);
}

}  // namespace

std::optional<at::Device> device_named(const std::string& name) {
  if (name == "cpu") return at::Device(at::kCPU);
  const size_t colon = name.find(':');
  const std::string family = name.substr(0, colon);
  if (family != "cuda" && family != "mps") return std::nullopt;
  int index = -1;
  if (colon != std::string::npos) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + colon + 1, end, index);
    if (parsed.ec != std::errc() || parsed.ptr != end || index < 0) return std::nullopt;
  }
  const int count = family == "cuda" ? at::detail::getCUDAHooks().deviceCount() : at::hasMPS();
  if (std::max(index, 0) >= count) {
    fail("there is no device `", name, ": libtorch finds ", counted(count, family + " device"));
  }
  return at::Device(family == "cuda" ? at::kCUDA : at::kMPS, static_cast<at::DeviceIndex>(index));
}

Properties Properties::parse(const std::vector<std::string>& symbols) {
  Properties result;
  for (const std::string& name : symbols) {
    const bool known = name.empty() || set_once(result.dtype, dtype_named(name), name) ||
                       set_once(result.gradient, choice_named(gradients, name), name) ||
                       set_once(result.device, device_named(name), name) ||
                       set_once(result.layout, choice_named(layouts, name), name) ||
                       set_once(result.pinned, choice_named(pinnings, name), name) ||
                       set_once(result.memory, choice_named(memory_formats, name), name);
    if (!known) fail_unknown_option(name);
  }
  return result;
}

Tensor Properties::convert(Tensor tensor, bool async) const {
  if (!tensor.defined()) return tensor;
  const at::ScalarType type = dtype.value_or(tensor.scalar_type());
  if (gradient == true && !at::isFloatingType(type) && !at::isComplexType(type)) {
    fail("`grad needs a floating-point tensor, got ", dtype_of(type).name);
  }
  if (!tensor.is_sparse() || layout == at::kStrided) check_dense_fits(tensor.sizes(), type);
  const Tensor original = std::exchange(tensor, cast(tensor, type));
  if (device) tensor = tensor.to(*device, type, async);
  if (layout == at::kSparse && !tensor.is_sparse()) tensor = tensor.to_sparse();
  if (layout == at::kStrided && tensor.is_sparse()) tensor = tensor.to_dense();
  if (memory && memory != at::MemoryFormat::Preserve &&
      !(tensor.is_sparse() && memory == at::MemoryFormat::Contiguous)) {
    tensor = tensor.contiguous(*memory);
  }
  if (pinned == true) {
    if (!at::hasCUDA()) fail("pinned memory needs a CUDA device");
    tensor = tensor.pin_memory();
  }
  if (pinned == false && tensor.is_pinned()) tensor = tensor.clone();
  return annotated_like(std::move(tensor), original);
}

Tensor Properties::flag(Tensor converted) const {
  if (!converted.defined() || !gradient || *gradient == converted.requires_grad()) return converted;
  if (!converted.is_leaf()) converted = annotated_like(converted.detach(), converted);
  converted.set_requires_grad(*gradient);
  return converted;
}

at::MemoryFormat memory_named(std::string_view name) {
  return find_named(memory_formats, "memory format", name).value;
}

const char* layout_name(at::Layout layout) { return choice_name(layouts, layout); }
const char* memory_name(at::MemoryFormat format) { return choice_name(memory_formats, format); }
const char* gradient_name(bool gradient) { return choice_name(gradients, gradient); }
const char* pinned_name(bool pinned) { return choice_name(pinnings, pinned); }

}  // namespace kiln::tensor
