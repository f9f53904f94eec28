// A plan's file: the mark "KILNPLAN", the format's version in 8 bytes, the network, the state, and
// a checksum of all those in 8 bytes.
#pragma once

#include "os/files.h"
#include "plan/archive.h"
#include "plan/plan.h"

namespace kiln::plan {

inline constexpr std::string_view plan_file_mark = "KILNPLAN";

// Atomically. Other threads wait for the plan while it is written, but not while it is flushed.
void save_plan(const Path& path, Plan& plan);

// By its mark. False too if it cannot be read.
bool is_plan_file(const Path& path);
PlanPointer load_plan(const Path& path, Intern intern);

// What lies between the version and the checksum.
void write_plan(Writer& writer, Plan& plan);
PlanPointer read_plan(Reader& reader, Intern intern);

}  // namespace kiln::plan
