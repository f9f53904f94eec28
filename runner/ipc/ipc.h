// The runner as a client: handles, the messages that arrive on them, the timer and log replay.
#pragma once

#include "core/value.h"

namespace q {

// handles.cpp

Value open_handle(const Value& target);
Value close_handle(const Value& handle);

// `h x` and `neg[h] x`, for a handle that `hopen` gave.
Value apply_open_handle(const Value& handle, const Value& x);

// `` `:host:port query `` and `` `::[(address;timeout);query] ``.
Value one_shot_request(const Value& name, Arguments arguments);

// .z.W: for each connection, the number of bytes that wait to be sent.
Value queued_bytes_by_handle();

// dispatch.cpp

// .z.w
int32_t calling_handle();

// Gives a message to .z.ps, or to `value` if that is not defined.
Value evaluate_async(const Value& message);

// events.cpp

// `\t`, in milliseconds. Zero is off.
int32_t timer_interval();
void set_timer_interval(int32_t milliseconds);

// Each of these serves connections and the timer, and exits the process after a SIGTERM.
// Serves what is ready now, without waiting.
void serve_pending();
// Returns true when standard input can be read, and false on Ctrl-C.
bool serve_until_input();
// Returns when no connection is open and the timer is off.
void serve_until_idle();

// replay.cpp

// -11!
Value replay_log(const Value& x);

}  // namespace q
