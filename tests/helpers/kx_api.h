// Calls the functions of `api` on KX's C library.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "k/capi.h"

// Borrows the arguments.
template <class... Arguments>
kdb::K kiln(std::string_view name, Arguments... arguments) {
  using namespace kdb;
  static void* const library = dlopen(KILN_LIBRARY, RTLD_NOW);
  if (!library) throw std::runtime_error("the library does not load");
  static K table = reinterpret_cast<K (*)(K)>(dlsym(library, "api"))(nullptr);
  K names = items<K>(table)[0];
  for (int64_t i = 0; i < names->n; ++i) {
    if (items<const char*>(names)[i] != name) continue;
    // A function with a list form is handed one list of its arguments, which q would have made.
    if (sizeof...(arguments) > 1 && name != "score" && name != "peek") {
      K all = knk(sizeof...(arguments), r1(arguments)...);
      K result = ee(items<K (*)(K)>(items<K>(table)[1])[i](all));
      r0(all);
      return result;
    }
    return ee(items<K (*)(Arguments...)>(items<K>(table)[1])[i](arguments...));
  }
  throw std::runtime_error("no such function");
}

template <class Item>
kdb::K vector_of(int type, const std::vector<Item>& values) {
  kdb::K result = kdb::ktn(type, static_cast<int64_t>(values.size()));
  std::ranges::copy(values, kdb::items<Item>(result));
  return result;
}

inline kdb::K names_of(const std::vector<const char*>& names) {
  kdb::K list = kdb::ktn(kdb::type::symbol, 0);
  for (const char* name : names) kdb::js(&list, kdb::ss(name));
  return list;
}
