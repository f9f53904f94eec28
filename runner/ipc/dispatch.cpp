#include "ipc/dispatch.h"

#include "eval/apply.h"
#include "host/host.h"
#include "ipc/ipc.h"
#include "verbs/verbs.h"

namespace q {
namespace {

int32_t current_handle = 0;

// While it lives, .z.w is the given handle and names are looked up in the root.
class CallbackScope {
 public:
  explicit CallbackScope(int32_t handle)
      : outer_handle_(std::exchange(current_handle, handle)),
        outer_context_(std::exchange(current_context(), empty_symbol())) {}
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope() {
    current_handle = outer_handle_;
    current_context() = outer_context_;
  }

 private:
  int32_t outer_handle_;
  Symbol outer_context_;
};

Value evaluate_with(const GlobalName& handler_name, const Value& message) {
  const Value handler = handler_name.find();
  return handler ? call(handler, message) : value_of(message);
}

void respond(Connection& connection, const Message& request) {
  static const GlobalName handler(".z.pg");
  try {
    if (!request.value) fail(request.error);
    const Value result = evaluate_with(handler, request.value);
    if (connection.is_open()) connection.queue(MessageKind::response, result);
  } catch (...) {
    if (connection.is_open()) connection.queue_error(current_error().message);
  }
}

}  // namespace

int32_t calling_handle() { return current_handle; }

Value evaluate_async(const Value& message) {
  static const GlobalName handler(".z.ps");
  return evaluate_with(handler, message);
}

void dispatch(Connection& connection, const Message& message) {
  // A response that no call waits for is dropped.
  if (message.kind == MessageKind::response) return;
  const CallbackScope scope(connection.handle());
  try {
    if (message.kind == MessageKind::sync) return respond(connection, message);
    if (!message.value) fail(message.error);
    evaluate_async(message.value);
  } catch (...) {
    print_error(current_error());
  }
}

void run_callback(const GlobalName& name, const Value& argument) {
  const CallbackScope scope(0);
  try {
    if (const Value callback = name.find()) call(callback, argument);
  } catch (...) {
    print_error(current_error());
  }
}

void forget_connection(Connection& connection) {
  // Once it is closed, its handle may belong to a newer connection.
  if (!connection.is_open()) return;
  connection.close();
  connections.erase(connection.handle());
}

void lose_connection(Connection& connection) {
  if (!connection.is_open()) return;
  forget_connection(connection);
  run_callback(GlobalName(".z.pc"), int32(connection.handle()));
}

}  // namespace q
