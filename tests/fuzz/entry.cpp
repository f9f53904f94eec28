// What libFuzzer and replay.cpp call. It is compiled for each target, which KILN_FUZZ_TARGET names.
#include <cstddef>
#include <cstdint>
#include <string_view>

void KILN_FUZZ_TARGET(std::string_view input);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  KILN_FUZZ_TARGET({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
