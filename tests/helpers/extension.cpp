// A small extension, which extension.q and the command-line tests load with `2:`.
#include <string>

#include "k/capi.h"

namespace {

using namespace kdb;

int64_t live_foreigns = 0;

std::string text_of(K x) { return {items<char>(x), static_cast<size_t>(x->n)}; }

K eighth(K, K, K, K, K, K, K, K x) { return r1(x); }
K nothing(K) { return nullptr; }
K same(K x, K y) { return kb(x == y); }
K handle(K x) { return knk(1, r1(x)); }
K alive(K) { return kj(live_foreigns); }
K call_back(K code, K x) { return k(0, text_of(code).c_str(), r1(x), nullptr); }

K call_back2(K code, K x, K y) {
  const std::string text = code->t < 0 ? std::string(1, static_cast<char>(code->g)) : text_of(code);
  return k(0, text.c_str(), r1(x), r1(y), nullptr);
}

K complain(K message) {
  thread_local std::string kept;
  kept = text_of(message);
  return krr(kept.c_str());
}

void forget(K) { --live_foreigns; }

K foreign(K) {
  ++live_foreigns;
  K object = knk(2, forget, nullptr);
  object->t = type::foreign;
  return object;
}

K symbols(std::initializer_list<const char*> names) {
  K list = ktn(type::symbol, 0);
  for (const char* name : names) js(&list, ss(name));
  return list;
}

K built(K) {
  K options = knk(2, xD(symbols({}), ktn(0, 0)), xD(symbols({}), ktn(0, 0)));
  return xT(xD(symbols({"name", "options"}), knk(2, symbols({"a", "b"}), options)));
}

template <class... Parameters>
K function(K (*address)(Parameters...)) {
  return dl(reinterpret_cast<void*>(address), sizeof...(Parameters));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] K subtract(K x, K y) { return kj(x->j - y->j); }

extern "C" [[gnu::visibility("default")]] K functions(K) {
  return xD(symbols({"subtract", "eighth", "nothing", "same", "handle", "alive", "callBack",
                     "callBack2", "complain", "foreign", "built"}),
            knk(11, function(subtract), function(eighth), function(nothing), function(same),
                function(handle), function(alive), function(call_back), function(call_back2),
                function(complain), function(foreign), function(built)));
}
