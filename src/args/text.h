// An option that q gives as a string. (The codec for std::string uses symbols, which q never
// frees.)
#pragma once

#include "args/codec.h"

namespace kiln::args {

struct Text {
  std::string chars;
};

template <>
struct Codec<Text> {
  static std::string expected() { return "a string"; }
  static std::optional<Text> read(View value, Objects&) {
    auto chars = value.string();
    return chars ? std::optional(Text{std::move(*chars)}) : std::nullopt;
  }
  static Value write(const Text& text) { return k::string(text.chars); }
};

}  // namespace kiln::args
