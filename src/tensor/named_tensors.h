#pragma once

#include "base/error.h"
#include "tensor/aten.h"

namespace kiln {

// Tensors by name, in the order they were added.
class NamedTensors {
 public:
  struct Entry {
    std::string name;
    Tensor tensor;
  };

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  Tensor& operator[](size_t index) { return entries_.at(index).tensor; }
  const Tensor& operator[](size_t index) const { return entries_.at(index).tensor; }

  // Null if the name is missing.
  Tensor* find(std::string_view name) {
    const auto entry = std::ranges::find(entries_, name, &Entry::name);
    return entry == entries_.end() ? nullptr : &entry->tensor;
  }

  // Fails if the name is missing. `what` says what kind of name it is.
  const Tensor& at(std::string_view name, std::string_view what = "key") const {
    return find_named(entries_, what, name).tensor;
  }

  // The name must be new.
  void add(std::string name, Tensor tensor) {
    entries_.push_back({std::move(name), std::move(tensor)});
  }

  void set(std::string name, Tensor tensor) {
    if (Tensor* existing = find(name)) {
      *existing = std::move(tensor);
    } else {
      add(std::move(name), std::move(tensor));
    }
  }

  std::vector<std::string> names() const {
    const auto all = entries_ | std::views::transform(&Entry::name);
    return {all.begin(), all.end()};
  }

  Tensors tensors() const {
    const auto all = entries_ | std::views::transform(&Entry::tensor);
    return {all.begin(), all.end()};
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace kiln
