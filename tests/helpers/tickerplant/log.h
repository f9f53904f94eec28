// One day's log, in kdb+'s format: a general list whose items are appended one by one.
#pragma once

#include <filesystem>
#include <fstream>

#include "object.h"

namespace tick {

class Log {
 public:
  // Creates the file, or goes on from its last record. Like tick.q, it refuses a damaged one.
  explicit Log(std::filesystem::path path);

  void append(const Object& record);
  int64_t count() const { return count_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::fstream file_;
  uint32_t count_ = 0;
};

std::string read_file(const std::filesystem::path& path);

}  // namespace tick
