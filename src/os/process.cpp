#include "os/process.h"

#include <dlfcn.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "base/error.h"

namespace kiln {

int allowed_cpus() {
  static const int count = [] {
    std::array<cpu_set_t, 8> mask{};  // Linux takes at most 8,192 CPUs
    if (sched_getaffinity(getpid(), sizeof mask, mask.data()) != 0) {
      fail("the process's CPU affinity cannot be read");
    }
    return CPU_COUNT_S(sizeof mask, mask.data());
  }();
  return count;
}

bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

bool prints_to_terminal() { return isatty(STDOUT_FILENO) == 1; }

int64_t console_width() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void* host_function(const char* name) { return dlsym(RTLD_DEFAULT, name); }

}  // namespace kiln
