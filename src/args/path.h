// A file or folder, as a symbol with or without its leading colon, or as a string.
#pragma once

#include <filesystem>

#include "args/codec.h"

namespace kiln::args {

template <>
struct Codec<std::filesystem::path> {
  static std::string expected() { return "a file symbol or a string"; }
  static std::optional<std::filesystem::path> read(View value, Objects&) {
    std::string name = value.symbol().value_or(value.string().value_or(""));
    if (name.starts_with(':')) name.erase(0, 1);
    if (name.empty() || name.find('\0') != std::string::npos) return std::nullopt;
    return name;
  }
  static Value write(const std::filesystem::path& item) { return k::symbol(":" + item.string()); }
  static Value absent() { return k::symbol(""); }
};

}  // namespace kiln::args
