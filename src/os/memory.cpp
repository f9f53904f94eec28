#include "os/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <utility>

#include "base/error.h"

namespace kiln {
namespace {

thread_local double file_budget = HUGE_VAL;

// A line of /proc/self/cgroup is "number:controllers:path", with no controllers in version 2.
// Every group above the process's own binds it too.
double control_group_limit() {
  double least = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path folder = "/sys/fs/cgroup/" + controllers;
    const char* file = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    for (const auto& part : std::filesystem::path(path)) {
      folder /= part.relative_path();
      if (double bytes = 0; std::ifstream(folder / file) >> bytes) least = std::min(least, bytes);
    }
  }
  return least;
}

}  // namespace

const MemoryLimit& memory_limit() {
  static const MemoryLimit least = [] {
    MemoryLimit limit{static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize(),
                      "this machine's memory"};
    const auto lower_to = [&](double bytes, const char* source) {
      if (bytes < limit.bytes) limit = {bytes, source};
    };
    lower_to(control_group_limit(), "this container's memory");
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit own{}; getrlimit(resource, &own) == 0) {
        lower_to(static_cast<double>(own.rlim_cur), "this process's memory");
      }
    }
    return limit;
  }();
  return least;
}

FileMemoryBudget::FileMemoryBudget(double bytes) : previous_(std::exchange(file_budget, bytes)) {}

FileMemoryBudget::~FileMemoryBudget() { file_budget = previous_; }

void check_fits_in_memory(double bytes, std::string_view what) {
  const MemoryLimit& limit = memory_limit();
  if (bytes > file_budget) fail(what, " would take far more than the file holds");
  if (bytes <= limit.bytes) return;
  fail(what, " would take ", std::ceil(bytes / 1e8) / 10, " GB; the limit is ", limit.source, ", ",
       std::floor(limit.bytes / 1e8) / 10, " GB");
}

void prefer_huge_pages(void* block, size_t bytes) {
  constexpr size_t page = huge_page_bytes;
  if (bytes < 2 * page || !std::align(page, page, block, bytes)) return;
  use_huge_pages(block, bytes - bytes % page);
}

void use_huge_pages(void* block, size_t bytes) {
  madvise(block, bytes, MADV_HUGEPAGE);  // only a hint: failure costs speed
}

size_t allocated_size(void* block) { return malloc_usable_size(block); }

size_t level_2_cache_bytes() { return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L); }

}  // namespace kiln
