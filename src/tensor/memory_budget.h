#pragma once

namespace kiln::tensor {

// Has `check_fits_in_memory` refuse more than this on the calling thread. It is for sizes that a
// file asks for, which a small file could otherwise set to all the machine's memory.
class FileMemoryBudget {
 public:
  explicit FileMemoryBudget(double bytes);
  ~FileMemoryBudget();
  FileMemoryBudget(const FileMemoryBudget&) = delete;
  FileMemoryBudget& operator=(const FileMemoryBudget&) = delete;

 private:
  double previous_;
};

}  // namespace kiln::tensor
