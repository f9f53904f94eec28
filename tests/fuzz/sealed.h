// An interpreter that can reach nothing outside itself, and has little memory.
#pragma once

#include "core/workspace.h"
#include "eval/evaluate.h"
#include "fuzz.h"
#include "host/host.h"

inline void start_sealed_interpreter() {
  [[maybe_unused]] static const bool started = [] {
    q::start_interpreter();
    q::session.sealed = true;
    q::set_workspace_limit(q::Count{4} << 20);
    return true;
  }();
}
