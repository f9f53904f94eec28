// One call from q: the handles that it reads, makes and takes over. To take over a handle is to
// free it, as ktorch does when one object absorbs another. Handles are taken over only when the
// call succeeds, and those that the call made are freed if it fails.
#pragma once

#include "api/handles.h"
#include "k/build.h"
#include "score_api/plan_call.h"
#include "tensor/codecs.h"
#include "tensor/convert.h"

namespace kiln::api {

class Call final : public PlanCall {
 public:
  Call(Ownership ownership, Views arguments) : PlanCall(arguments), ownership_(ownership) {}
  ~Call() override;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  Ownership ownership() const { return ownership_; }

  // The object behind a handle, kept alive until the call ends. Null for any other value.
  // A stale handle is an error.
  Object* object(View value);
  // As `object`, but fails if the value is not a handle. `name` is the argument's name, for errors.
  Object& need_object(View value, std::string_view name);

  // Null unless the value is a handle on a T.
  template <class T>
  T* find(View value) {
    return std::get_if<T>(object(value));
  }

  template <class T>
  T& need(View value, std::string_view name) {
    if (T* found = find<T>(value)) return *found;
    mismatch(name, with_article(class_name(Object(std::in_place_type<T>))), value);
  }

  plan::Plan& need_plan(View value, std::string_view name) override {
    return *need<PlanPointer>(value, name);
  }

  [[noreturn]] void mismatch(std::string_view name, std::string_view expected, View value);

  // A data argument: a handle's tensor, which is shared and must be defined, or a copy of a q
  // array.
  Tensor tensor(View value, std::string_view name);
  // A module's inputs: arrays, tensors, vectors, (vector;indices) and (dictionary;keys), nested
  // freely and flattened in order.
  Tensors inputs(Views values, std::string_view name);

  Value handle(Object object);
  // Returns a handle if `tensor` or `inputs` has read a handle in this call, and otherwise q data.
  Value answer(Tensor result);
  Value answer(Tensors results);

  // Frees a manual handle once a call through `fns` has succeeded.
  void take_over(View handle);
  void succeed();

  std::any resolve(View value) override;
  std::string describe(View value) override;
  std::optional<Value> dimension_indices(View names) override;

 private:
  static std::string with_article(std::string_view noun);
  void add_inputs(View value, std::string_view name, size_t depth, Tensors& tensors);

  Ownership ownership_;
  bool met_handle_ = false;
  c10::SmallVector<std::shared_ptr<Object>, 4> held_;
  c10::SmallVector<int64_t, 2> made_;
  c10::SmallVector<int64_t, 2> taken_;
};

// The members of a vector that indices pick, or of a dictionary that keys pick.
// Empty if the object and the selection are not such a pair.
std::optional<Tensors> select(const Object& object, View selection);

// Fails unless 0 <= index < count.
size_t checked_index(int64_t index, size_t count);

// write_output resizes an output tensor and copies a result into it, or fails and changes nothing.
// If the output may be an input, take `Access::changes` before computing the result: another
// thread's change in between would be lost.
void check_output(const Tensor& output, const Tensor& result);
void write_output(const Tensor& output, const Tensor& result);

}  // namespace kiln::api
