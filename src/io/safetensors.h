// The safetensors format: the length of a header, the header in JSON, and the tensors' bytes.
//
// The format has no checksum, so a file written here has one in its metadata, as "kiln.crc32":
// eight hex digits, the CRC-32 of the whole file with those digits as "00000000". A file with any
// key that starts "kiln." must have it. It is never among an Archive's metadata.
#pragma once

#include <map>

#include "os/files.h"
#include "tensor/named_tensors.h"

namespace kiln::io {

// In bytes, as in the reference implementation.
inline constexpr uint64_t max_safetensors_header = 100'000'000;

struct Archive {
  std::map<std::string, std::string> metadata;
  // In the header's order. Tensors that were read are contiguous, on the CPU, and may have a dtype
  // that q lacks.
  NamedTensors tensors;
};

Archive read_safetensors(const Path& path);
// As read_safetensors, for bytes in memory. Errors do not include a file's name.
Archive parse_safetensors(std::string_view bytes);

// Replaces the file atomically. Tensors must be dense, and names UTF-8.
void write_safetensors(const Path& path, const Archive& archive);

// Whether a tensor of this type can be written.
bool safetensors_holds(at::ScalarType type);

}  // namespace kiln::io
