// A file that `hopen` has opened for appending.
#pragma once

#include "ipc/descriptor.h"

namespace q {

class FileHandle {
 public:
  // Creates the file and its folders if they are missing.
  explicit FileHandle(std::string path);

  int32_t handle() const { return file_.number(); }

  // To a log, appends the items of a list. To any other file, appends text or bytes.
  void append(const Value& x, bool as_lines);

 private:
  std::string path_;
  Descriptor file_;
  std::optional<uint32_t> record_count_;  // only of a log
};

}  // namespace q
