#include "io/file_format.h"

#include "io/pytorch.h"
#include "io/shards.h"

namespace kiln::io {

FileFormat file_format(const Path& path) {
  std::ifstream stream = open_regular_file(path);
  const std::string start = first_bytes(stream);
  if (start.starts_with("version https://git-lfs")) {
    fail("cannot load ", path.string(), ": it is a Git LFS pointer; fetch it with git lfs pull");
  }
  if (starts_as_pytorch(start)) return FileFormat::pytorch;
  return starts_as_shard_index(start) ? FileFormat::shard_index : FileFormat::safetensors;
}

}  // namespace kiln::io
