// Tensor options as q writes them: symbols in any order, such as `cuda`float`grad.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

// What the user asked for. An empty member leaves that property as it is.
struct Properties {
  std::optional<at::Device> device;
  std::optional<at::ScalarType> dtype;
  std::optional<at::Layout> layout;
  std::optional<bool> gradient;
  std::optional<bool> pinned;
  std::optional<at::MemoryFormat> memory;

  static Properties parse(const std::vector<std::string>& symbols);

  // The tensor with these properties. It is the same tensor if it has them already.
  Tensor apply(Tensor tensor) const { return flag(convert(std::move(tensor))); }
  // The two halves of `apply`. `convert` makes every check, and leaves its argument as it is.
  // `flag` then sets requires_grad.
  Tensor convert(Tensor tensor, bool async = false) const;
  Tensor flag(Tensor converted) const;
};

// Empty if the name is not a device's. Fails if this machine lacks the device.
std::optional<at::Device> device_named(const std::string& name);

at::MemoryFormat memory_named(std::string_view name);

const char* layout_name(at::Layout layout);
const char* memory_name(at::MemoryFormat format);
const char* gradient_name(bool gradient);
const char* pinned_name(bool pinned);

}  // namespace kiln::tensor
