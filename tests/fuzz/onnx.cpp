// The reader of ONNX files, and the operators that it prepares.
#include "io/onnx.h"

#include "imported.h"

// It is given no file, so it reads no external data.
void fuzz_onnx(std::string_view input) {
  fuzz_network([&] { return kiln::io::parse_onnx(input); });
}
