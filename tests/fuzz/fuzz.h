// What every target shares. A target defines `fuzz`, and lets an exception out only for a fault.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

void fuzz(std::string_view input);

// NOLINTNEXTLINE(misc-definitions-in-headers): each program is one source file
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  fuzz({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

inline void expect(bool holds, std::string_view claim) {
  if (holds) return;
  std::cerr << "expected that " << claim << '\n';
  std::abort();
}

// Runs code that may refuse its input with a `Refusal`, and says whether it did not.
template <class Refusal, class Code>
bool accepts(Code code) {
  try {
    code();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}
