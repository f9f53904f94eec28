// Shadow memory for the tracer. For each element of each storage that depends on the input, it
// holds the address of that value in the graph. A view then needs no rule, and an in-place write is
// seen by every tensor that shares the storage.
#pragma once

#include <unordered_map>

#include "graph/builder.h"

namespace kiln::graph {

class TracedMemory {
 public:
  bool is_traced(const Tensor& tensor) const;
  // The addresses that a traced tensor has now. Later writes do not change them.
  Tensor read(const Tensor& tensor) const;
  void write(const Tensor& tensor, const Tensor& addresses);
  // Records that untraced code wrote to the tensor's storage, so that a read throws Unsupported.
  void invalidate(const Tensor& tensor);

  // A blank tensor is uninitialised: it has been allocated, but no operator has yet written to it.
  void note_made(const Tensor& tensor, bool is_blank);
  bool is_blank(const Tensor& tensor) const;
  // To be called before any write in place. With `keeps_values`, the storage's present values
  // become a constant, unless it is traced already.
  void prepare_write(const Tensor& tensor, bool keeps_values, Builder& builder);

 private:
  struct Contents {
    c10::Storage storage;  // held, so that no other takes its address
    at::ScalarType type;
    Tensor addresses;  // undefined if nothing in it depends on the input
    bool is_blank = false;
  };

  Contents& contents_of(const Tensor& tensor);

  std::unordered_map<const c10::StorageImpl*, Contents> storages_;
};

inline bool holds_indices(at::ScalarType type) { return at::isIntegralType(type, false); }

}  // namespace kiln::graph
