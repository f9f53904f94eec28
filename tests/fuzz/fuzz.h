// What every target shares. NAME.cpp defines `fuzz_NAME`, and lets an exception out only for a
// fault. The targets are also compiled as one batch, so their local names must differ.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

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
