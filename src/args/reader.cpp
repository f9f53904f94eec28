#include "args/reader.h"

namespace kiln::args {

View Reader::peek(std::string_view name) const {
  if (done()) throw UsageError(text(name, " is missing"));
  return items_[next_];
}

View Reader::next(std::string_view name) {
  const View argument = peek(name);
  ++next_;
  return argument;
}

Views Reader::rest() {
  const Views views = items_.from(next_).first(remaining());
  next_ = end_;
  return views;
}

std::optional<int64_t> Reader::maybe_dimension() {
  if (done() || !items_[next_].symbol()) return maybe<int64_t>();
  if (!objects_.dimension_indices(items_[next_])) return std::nullopt;
  return need<int64_t>("dim");
}

void Reader::finish() const {
  if (!done()) fail_unexpected(next_, items_[next_], objects_);
}

void fail_unexpected(size_t index, View argument, Objects& objects) {
  throw UsageError(text("argument ", index + 1, " does not fit: got ", objects.describe(argument)));
}

}  // namespace kiln::args
