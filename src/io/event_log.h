// Scalars for TensorBoard: its Event messages, in TFRecord framing.
#pragma once

#include <cstdio>
#include <memory>

#include "io/progress.h"
#include "os/files.h"

namespace kiln::io {

class EventLog {
 public:
  // Starts a new file in the folder, which is made if need be. TensorBoard reads the files of a
  // folder as one run, so resumed training carries on its curves.
  explicit EventLog(const Path& folder);

  // The figures are in the file when this returns.
  void add(int64_t step, const Figures& figures);

 private:
  void write(const std::string& record);

  Path path_;
  uint64_t size_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace kiln::io
