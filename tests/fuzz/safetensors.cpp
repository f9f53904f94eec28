// The safetensors reader. Lengths and checksums are mended, so that mutations get past them.
#include "io/safetensors.h"

#include <zlib.h>

#include "fuzz.h"

namespace {

void read_archive(std::string_view file) {
  kiln::io::Archive archive;
  if (!accepts<kiln::Error>([&] { archive = kiln::io::parse_safetensors(file); })) return;
  size_t bytes = 0;
  for (const auto& [name, tensor] : archive.tensors) bytes += tensor.nbytes();
  expect(bytes < file.size(), "the tensors are no larger than their file");
}

void mend_checksum(std::string& file) {
  constexpr std::string_view opening = R"("kiln.crc32":")";
  constexpr size_t digits = 8;
  const size_t found = file.find(opening), place = found + opening.size();
  if (found == std::string::npos || place + digits > file.size()) return;
  file.replace(place, digits, digits, '0');
  uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), file.size());
  for (size_t i = digits; i-- > 0; sum /= 16) file[place + i] = "0123456789abcdef"[sum % 16];
}

}  // namespace

// A whole file or, if it starts with a brace, a header, a zero byte and the data.
void fuzz_safetensors(std::string_view input) {
  const uint64_t length = input.find('\0');
  if (!input.starts_with('{') || length == std::string_view::npos) return read_archive(input);
  std::string file(reinterpret_cast<const char*>(&length), sizeof length);
  file.append(input.substr(0, length)).append(input.substr(length + 1));
  mend_checksum(file);
  read_archive(file);
}
