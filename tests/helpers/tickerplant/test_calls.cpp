// Calls with which the runner's tests bring about each thing that a peer can do.
#include <thread>

#include "calls.h"

namespace tick {
namespace {

// The pauses make each piece arrive in a read of its own.
void send_in_pieces(Client& client, std::string_view bytes, int64_t piece_size) {
  if (piece_size < 1) throw Error("domain");
  for (size_t start = 0; start < bytes.size(); start += piece_size) {
    if (start > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    client.send(bytes.substr(start, piece_size));
    client.flush();
  }
}

}  // namespace

void define_test_calls(Calls& calls) {
  calls.define("echo", 1, [](Client&, const Objects& x) { return x[0]; });
  calls.define("fail", 1, [](Client&, const Objects& x) -> Object { throw Error(text_of(x[0])); });
  calls.define("delay", 2, [](Client&, const Objects& x) {
    std::this_thread::sleep_for(std::chrono::milliseconds(integer_of(x[0])));
    return x[1];
  });
  calls.define("push", 1, [](Client& caller, const Objects& x) {
    caller.send(encode(x[0], Kind::async));
    return Object();
  });
  calls.define("ask", 1, [](Client& caller, const Objects& x) {
    caller.send(encode(x[0], Kind::sync));
    return Object();
  });
  calls.define("answers", 0,
               [&calls](Client&, const Objects&) { return general_list(calls.take_responses()); });
  calls.define("flood", 2, [](Client& caller, const Objects& x) {
    const std::string message = encode(x[1], Kind::async);
    for (int64_t left = integer_of(x[0]); left > 0; --left) {
      caller.send(message);
      caller.flush();
    }
    return Object();
  });
  calls.define("raw", 2, [](Client& caller, const Objects& x) {
    send_in_pieces(caller, bytes_of(x[0]), integer_of(x[1]));
    return Object();
  });
  calls.define("credentials", 0, [](Client& caller, const Objects&) {
    return Object(kdb::kp(caller.credentials().c_str()));
  });
  calls.define("close", 0, [](Client& caller, const Objects&) {
    caller.flush();
    caller.close();
    return Object();
  });
}

}  // namespace tick
