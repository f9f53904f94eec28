// The table of live handles. q holds ids, which are never reused, and never addresses.
#pragma once

#include "api/object.h"
#include "k/value.h"

namespace kiln::api {

// How handles are freed, which is the one difference between the entry points `fns` and `api`.
enum class Ownership {
  manual,     // `fns`: a general list of one long, freed by hand and taken over by some calls
  automatic,  // `api`: a foreign object, released when q drops it
};

struct Handle {
  int64_t id;
  Ownership ownership;
  std::shared_ptr<Object> object;
};

// The message reaches q without the usual prefix of a function's name, as ktorch scripts expect.
class StaleHandle : public Error {
 public:
  StaleHandle() : Error("stale pointer") {}
};

namespace handles {

// The id in a q value that has the form of a handle, live or not.
std::optional<int64_t> id_in(k::View value);
std::optional<Handle> find(int64_t id);
k::Value create(Object object, Ownership ownership);
// Undefined unless the value is a live handle on a tensor.
Tensor tensor_in(k::View value);
// Says whether the id was live.
bool release(int64_t id);
// Oldest first.
std::vector<Handle> all();

}  // namespace handles
}  // namespace kiln::api
