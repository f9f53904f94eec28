// The kdb+ C API: declarations only, written from KX's reference.
// KX's own k.h defines one-letter macros that collide with libtorch, so it is not used.
// This is the one file that the library and the runner share.
#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace kdb {

// Vector types. An atom has the negated type of its vector.
namespace type {
inline constexpr int list = 0;
inline constexpr int boolean = 1;
inline constexpr int guid = 2;
inline constexpr int byte = 4;
inline constexpr int int16 = 5;
inline constexpr int int32 = 6;
inline constexpr int int64 = 7;
inline constexpr int real = 8;
inline constexpr int float64 = 9;
inline constexpr int character = 10;
inline constexpr int symbol = 11;
inline constexpr int timestamp = 12;
inline constexpr int month = 13;
inline constexpr int date = 14;
inline constexpr int datetime = 15;
inline constexpr int timespan = 16;
inline constexpr int minute = 17;
inline constexpr int second = 18;
inline constexpr int time = 19;
inline constexpr int enumeration = 20;
inline constexpr int last_enumeration = 76;
inline constexpr int anymap = 77;
inline constexpr int table = 98;
inline constexpr int dictionary = 99;
inline constexpr int lambda = 100;
inline constexpr int unary = 101;  // with a zero byte, the generic null
inline constexpr int foreign = 112;
inline constexpr int error = -128;
}  // namespace type

inline constexpr int64_t null_long = std::numeric_limits<int64_t>::min();

struct Guid {
  uint8_t bytes[16];
};

// An atom keeps its value in the union. A vector keeps its count there, and its items follow.
// A guid atom is laid out as a one-item vector.
struct Object {
  signed char m, a, t;
  char u;     // attribute
  int32_t r;  // the reference count, less one
  union {
    uint8_t g;
    int16_t h;
    int32_t i;
    int64_t j;
    float e;
    double f;
    const char* s;
    Object* k;
    int64_t n;
  };
};
static_assert(sizeof(Object) == 16);

using K = Object*;

template <class Item>
Item* items(K vector) {
  return reinterpret_cast<Item*>(vector + 1);
}

#pragma GCC visibility push(default)
extern "C" {

// Ownership
K r1(K x);
void r0(K x);
void m9();

// Atoms
K ka(int type);
K kb(int value);
K kg(int value);
K kh(int value);
K ki(int value);
K kj(int64_t value);
K ke(double value);
K kf(double value);
K kc(int value);
K ks(const char* text);
K kd(int value);
K kt(int value);
K kz(double value);
K ku(Guid value);
K ktj(int type, int64_t value);

// Lists, dictionaries and tables
K ktn(int type, int64_t count);
K knk(int count, ...);
K vaknk(int count, va_list items);
K kp(const char* text);
K kpn(const char* text, int64_t count);
K ja(K* list, void* item);
K js(K* list, const char* symbol);
K jk(K* list, K item);
K jv(K* list, K more);
K xD(K keys, K values);
K xT(K dictionary);
K ktd(K keyed_table);
K knt(int64_t key_count, K table);

// Older hosts lack these two.
K vi(K list, uint64_t index);
K vk(K list);

// Symbols and dates
const char* ss(const char* text);
const char* sn(const char* text, int64_t count);
int setm(int locked);
int ymd(int year, int month, int day);
int dj(int date);

// Errors
K krr(const char* message);
K orr(const char* message);
K ee(K result);

// Functions
K k(int handle, const char* code, ...);
K vak(int handle, const char* code, va_list arguments);
K dot(K function, K arguments);
K dl(void* function, int64_t rank);

// Serialisation
K b9(int mode, K x);
K d9(K bytes);
int okx(K bytes);

}  // extern "C"
#pragma GCC visibility pop

}  // namespace kdb
