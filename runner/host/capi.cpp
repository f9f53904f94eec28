// The kdb+ C API. No exception leaves these functions, since their callers may be C.
#include "k/capi.h"

#include <cstdio>
#include <cstdlib>

#include "core/join.h"
#include "eval/apply.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "text/calendar.h"

namespace kdb {
namespace {

using q::Value;

// Gives NULL on an error, and leaves the error for `ee` or the caller to find.
template <class Make>
K or_null(const Make& make) noexcept {
  try {
    return make().release();
  } catch (...) {
    return krr(q::intern(q::current_error().message));
  }
}

// For the calls that have no way to fail. As in kdb+, running out of memory ends the process.
template <class Make>
K or_exit(Make make) noexcept {
  K result = or_null(make);
  if (result) return result;
  std::fprintf(stderr, "'%s\n", q::pending_error());
  std::_Exit(EXIT_FAILURE);
}

template <class Item>
K make_atom(int item_type, Item item) {
  return or_exit([&] { return q::atom_of(item_type, item); });
}

// Appends raw items in place, even if the list is shared.
K append_raw(K* list, const void* items, int64_t count) {
  return *list = or_exit([&] {
    Value target = Value::adopt(*list);
    const int64_t before = target.size(), width = q::item_width(target.type());
    q::grow(target, before + count);
    std::memcpy(target.data<char>() + before * width, items, count * width);
    target.set_attribute(q::Attribute::none);
    return target;
  });
}

}  // namespace

K r1(K x) { return Value::retain(x).release(); }
void r0(K x) { Value::adopt(x); }
void m9() {}

K ka(int type) {
  return or_exit([&] { return q::new_atom(type); });
}
K kb(int value) { return make_atom<uint8_t>(type::boolean, value != 0); }
K kg(int value) { return make_atom(type::byte, static_cast<uint8_t>(value)); }
K kh(int value) { return make_atom(type::int16, static_cast<int16_t>(value)); }
K ki(int value) { return make_atom(type::int32, value); }
K kj(int64_t value) { return make_atom(type::int64, value); }
K ke(double value) { return make_atom(type::real, static_cast<float>(value)); }
K kf(double value) { return make_atom(type::float64, value); }
K kc(int value) { return make_atom(type::character, static_cast<char>(value)); }
K ks(const char* text) { return make_atom(type::symbol, ss(text)); }
K kd(int value) { return make_atom(type::date, value); }
K kt(int value) { return make_atom(type::time, value); }
K kz(double value) { return make_atom(type::datetime, value); }
K ku(Guid value) { return make_atom(type::guid, value); }
K ktj(int type, int64_t value) { return make_atom(-type, value); }

K ktn(int type, int64_t count) {
  return or_exit([&] { return q::new_vector(type, count); });
}

K vaknk(int count, va_list items) {
  K list = ktn(type::list, count);
  for (int i = 0; i < count; ++i) kdb::items<K>(list)[i] = va_arg(items, K);
  return list;
}

K knk(int count, ...) {
  va_list items;
  va_start(items, count);
  K list = vaknk(count, items);
  va_end(items);
  return list;
}

K kp(const char* text) { return kpn(text, static_cast<int64_t>(std::strlen(text))); }

K kpn(const char* text, int64_t count) {
  return or_exit([&] { return q::string({text, static_cast<size_t>(count)}); });
}

K ja(K* list, void* item) { return append_raw(list, item, 1); }
K js(K* list, const char* symbol) { return append_raw(list, static_cast<const void*>(&symbol), 1); }
K jk(K* list, K item) { return append_raw(list, static_cast<const void*>(&item), 1); }

K jv(K* list, K more) {
  if ((*list)->t != more->t) return krr("type");
  // A copy, because the list may be joined to itself and move.
  Value added = Value::retain(more);
  q::unshare(added);
  append_raw(list, added.data<char>(), added.size());
  if (added.is(type::list)) added->n = 0;  // its references now belong to the list
  return *list;
}

K xD(K keys, K values) {
  K dictionary = knk(2, keys, values);
  dictionary->t = type::dictionary;
  return dictionary;
}

K xT(K dictionary) {
  return or_null([owned = Value::adopt(dictionary)] {
    if (!owned || !q::is_record(owned) || !q::values(owned).is(type::list)) q::fail("type");
    return q::make_table(q::keys(owned), q::values(owned));
  });
}

K ktd(K keyed_table) {
  return or_null([owned = Value::adopt(keyed_table)] { return q::unkey(owned); });
}

K knt(int64_t key_count, K table) {
  return or_null([&] { return q::key_table(key_count, Value::retain(table)); });
}

K vi(K list, uint64_t index) {
  return or_null([&] { return q::item(Value::retain(list), static_cast<int64_t>(index)); });
}

K vk(K list) {
  return or_null([&] { return q::collapse(Value::adopt(list)); });
}

const char* ss(const char* text) { return q::intern(text); }
const char* sn(const char* text, int64_t count) { return q::intern({text, strnlen(text, count)}); }

// Symbols are always interned under a lock, so this only remembers the setting.
int setm(int locked) {
  static std::atomic<int> setting = 0;
  return setting.exchange(locked);
}

int ymd(int year, int month, int day) {
  return q::convert_number<int32_t>(q::day_number(year, month, day));
}

int dj(int date) {
  const q::CivilDate civil = q::civil_date(date);
  return static_cast<int>(civil.year * 10'000 + int64_t{civil.month} * 100 + civil.day);
}

K krr(const char* message) {
  q::pending_error() = message;
  return nullptr;
}

K orr(const char* message) {
  return krr(q::intern(std::string(message) + ". OS reports: " + std::strerror(errno)));
}

K ee(K result) {
  if (result) return result;
  const char* message = std::exchange(q::pending_error(), nullptr);
  K error = ka(type::error);
  error->s = message ? ss(message) : nullptr;
  return error;
}

K vak(int handle, const char* code, va_list arguments) {
  return ee(or_null([&] {
    std::vector<Value> owned;
    while (K argument = va_arg(arguments, K)) owned.push_back(Value::adopt(argument));
    if (handle != 0) q::fail("nyi");
    const Value function = q::evaluate_text(code);
    return owned.empty() ? function : q::apply(function, q::Arguments(owned));
  }));
}

K k(int handle, const char* code, ...) {
  va_list arguments;
  va_start(arguments, code);
  K result = vak(handle, code, arguments);
  va_end(arguments);
  return result;
}

K dot(K function, K arguments) {
  return or_null([&] { return q::apply_list(Value::retain(function), Value::retain(arguments)); });
}

K dl(void* function, int64_t rank) {
  return or_null([&] { return q::make_extension(function, rank); });
}

K b9(int mode, K x) {
  if (mode != -1) return krr("domain");  // the other modes are for programs outside q
  return or_null([&] { return q::serialise(Value::retain(x)); });
}

K d9(K bytes) {
  return or_null([&] { return q::deserialise(Value::retain(bytes)); });
}

int okx(K bytes) {
  const char* earlier = q::pending_error();
  const Value decoded = Value::adopt(d9(bytes));
  q::pending_error() = earlier;
  return static_cast<bool>(decoded);
}

}  // namespace kdb
