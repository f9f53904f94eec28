// What the operating system can tell about the host process.
#pragma once

#include <cstdint>

namespace kiln {

// The CPUs in the process's affinity mask when this was first called.
int allowed_cpus();
bool on_main_thread();

// Whether standard output is a terminal, and its columns, or 80 if it is none.
bool prints_to_terminal();
int64_t console_width();

// The address of a function that the host exports, or null.
void* host_function(const char* name);

}  // namespace kiln
