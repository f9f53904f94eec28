// A plan's file: the magic bytes "KILNPLAN", the format's version in 8 bytes, the network, the
// state, and an 8-byte checksum of everything before it.
#pragma once

#include "os/files.h"
#include "plan/archive.h"
#include "plan/plan.h"

namespace kiln::plan {

inline constexpr std::string_view plan_file_mark = "KILNPLAN";

// Replaces the file atomically. The plan is locked while it is written, but not during the flush.
void save_plan(const Path& path, Plan& plan);

// Whether the file starts with the magic bytes. False too if it cannot be read.
bool is_plan_file(const Path& path);
PlanPointer load_plan(const Path& path, Intern intern);

// What lies between the version and the checksum.
void write_plan(Writer& writer, Plan& plan);
PlanPointer read_plan(Reader& reader, Intern intern);

}  // namespace kiln::plan
