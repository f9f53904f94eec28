// Running q code for a connection's events. An error in that code is printed, not signalled.
#pragma once

#include "core/globals.h"
#include "ipc/connection.h"

namespace q {

// Evaluates an asynchronous message, or a synchronous one whose response it then queues.
void dispatch(Connection& connection, const Message& message);

// Calls .z.pc or .z.ts, if it is defined.
void run_callback(const GlobalName& name, const Value& argument);

// Closes a connection and removes it from `connections`. The caller must hold a shared_ptr to it.
void forget_connection(Connection& connection);

// The same for a connection that q did not ask to close, so .z.pc is called.
void lose_connection(Connection& connection);

}  // namespace q
