// Reading and replacing files. Errors always name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/error.h"

namespace kiln {

using Path = std::filesystem::path;

// "cannot write model.safetensors: No space left on device", from errno.
[[noreturn]] void fail_system(std::string_view action, const Path& path);

// Writing past `ulimit -f` raises a signal that would end the host, so it is refused beforehand.
void check_size_limit(const Path& path, uint64_t size);

// Runs `read`, and puts the file's name in its errors.
template <class Read>
auto reading(const Path& path, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    fail("cannot load ", path.string(), ": ", error.what());
  }
}

// Fails unless it is a regular file, since a pipe would never end.
std::ifstream open_regular_file(const Path& path);
uint64_t stream_size(std::istream& stream);
// The default is enough to tell a file's format.
std::string first_bytes(std::istream& stream, size_t most = 64);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

// A regular file. A pipe or a device is refused, since it could keep the host waiting. The file is
// not mapped, because one that shrank would then end the process.
class InputFile {
 public:
  explicit InputFile(Path path);

  uint64_t size() const { return size_; }
  // Fails unless all the bytes are there.
  void read(uint64_t offset, void* bytes, size_t count) const;

 private:
  Path path_;
  Descriptor file_;
  uint64_t size_ = 0;
};

// A file in memory, which needs no disk and cannot be left behind. `what` names it in an error.
class MemoryFile {
 public:
  MemoryFile(std::string_view bytes, std::string_view what);

  Path path() const;

 private:
  Descriptor file_;
};

// The next contents of a file, which stays as it is until `commit`. A link is followed, and an
// existing file keeps its permissions.
class Replacement {
 public:
  explicit Replacement(Path path);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void write(uint64_t offset, std::string_view bytes);
  void commit();

 private:
  Path path_;
  Path target_;
  Path temporary_;
  Descriptor file_;
};

}  // namespace kiln
