// How a C++ type is read from q and written back. A codec reports a mismatch without throwing, so
// that the caller can try the next position or overload.
#pragma once

#include <algorithm>
#include <any>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "k/build.h"

namespace kiln::args {

using k::Value;
using k::View;
using k::Views;

// Resolves handles for the layers below `api`, which owns the table of handles.
class Objects {
 public:
  virtual ~Objects() = default;
  // Empty if the value is not a handle.
  virtual std::any resolve(View value) = 0;
  // As k::describe, but knows the class of a handle.
  virtual std::string describe(View value) = 0;
  // Turns names of dimensions into indices, by the tensors that the call has looked up so far.
  virtual std::optional<Value> dimension_indices(View names) = 0;
};

// Whether an argument with this name takes dimensions, and so also accepts their names.
bool is_dimension_argument(std::string_view name);

// A codec has expected(), read(value, objects) and write(item). To be used in a std::optional it
// also needs absent(), the q value for none.
template <class T>
struct Codec;

template <>
struct Codec<bool> {
  static std::string expected() { return "a boolean"; }
  static std::optional<bool> read(View value, Objects&) { return value.boolean(); }
  static Value write(bool item) { return k::boolean(item); }
  static Value absent() { return k::List().general(); }
};

template <>
struct Codec<int64_t> {
  static std::string expected() { return "a long"; }
  static std::optional<int64_t> read(View value, Objects&) {
    return value.integer() == kdb::null_long ? std::nullopt : value.integer();
  }
  static Value write(int64_t item) { return k::integer(item); }
  static Value absent() { return k::integer(kdb::null_long); }
};

template <>
struct Codec<double> {
  static std::string expected() { return "a number"; }
  static std::optional<double> read(View value, Objects&) {
    const auto number = value.number();
    return number && std::isnan(*number) ? std::nullopt : number;
  }
  static Value write(double item) { return k::number(item); }
  static Value absent() { return k::number(std::nan("")); }
};

template <>
struct Codec<std::string> {
  static std::string expected() { return "a symbol"; }
  static std::optional<std::string> read(View value, Objects&) { return value.symbol(); }
  static Value write(const std::string& item) { return k::symbol(item); }
  static Value absent() { return k::symbol(""); }
};

template <>
struct Codec<std::vector<int64_t>> {
  static std::string expected() { return "one or more longs"; }
  static std::optional<std::vector<int64_t>> read(View value, Objects&) {
    auto items = value.integers();
    return items && std::ranges::count(*items, kdb::null_long) > 0 ? std::nullopt : items;
  }
  static Value write(const std::vector<int64_t>& items) { return k::integers(items); }
  static Value absent() { return k::List().general(); }
};

template <>
struct Codec<std::vector<double>> {
  static std::string expected() { return "one or more numbers"; }
  static std::optional<std::vector<double>> read(View value, Objects&) {
    auto items = value.numbers();
    const auto is_null = [](double item) { return std::isnan(item); };
    return items && std::ranges::any_of(*items, is_null) ? std::nullopt : items;
  }
  static Value write(const std::vector<double>& items) { return k::numbers(items); }
  static Value absent() { return k::List().general(); }
};

template <>
struct Codec<std::vector<std::string>> {
  static std::string expected() { return "one or more symbols"; }
  static auto read(View value, Objects&) { return value.symbols(); }
  static Value write(const std::vector<std::string>& items) { return k::symbols(items); }
  static Value absent() { return k::List().general(); }
};

// One size for each of N dimensions. In q, a single long means the same size for all of them.
template <size_t N>
using Sizes = std::array<int64_t, N>;

template <size_t N>
constexpr Sizes<N> each(int64_t size) {
  Sizes<N> sizes{};
  sizes.fill(size);
  return sizes;
}

template <size_t N>
struct Codec<Sizes<N>> {
  static std::string expected() { return N == 1 ? "a long" : text("1 or ", N, " longs"); }
  static std::optional<Sizes<N>> read(View value, Objects& objects) {
    const auto items = Codec<std::vector<int64_t>>::read(value, objects);
    if (!items || (items->size() != 1 && items->size() != N)) return std::nullopt;
    Sizes<N> sizes = each<N>(items->front());
    std::ranges::copy(*items, sizes.begin());
    return sizes;
  }
  static Value write(const Sizes<N>& sizes) {
    return sizes == each<N>(sizes[0]) ? k::integer(sizes[0]) : k::integers(sizes);
  }
  static Value absent() { return k::List().general(); }
};

// ::, (), or a null number or symbol.
bool is_absent(View value);

template <class T>
struct Codec<std::optional<T>> {
  static std::string expected() { return text(Codec<T>::expected(), " or null"); }
  static std::optional<std::optional<T>> read(View value, Objects& objects) {
    if (is_absent(value)) return std::make_optional(std::optional<T>());
    auto item = Codec<T>::read(value, objects);
    return item ? std::make_optional(std::move(item)) : std::nullopt;
  }
  static Value write(const std::optional<T>& item) {
    return item ? Codec<T>::write(*item) : Codec<T>::absent();
  }
};

template <class First, class Second>
struct Codec<std::variant<First, Second>> {
  using Either = std::variant<First, Second>;
  static std::string expected() {
    return Codec<First>::expected() + ", or " + Codec<Second>::expected();
  }
  static std::optional<Either> read(View value, Objects& objects) {
    if (auto first = Codec<First>::read(value, objects)) return std::move(*first);
    if (auto second = Codec<Second>::read(value, objects)) return std::move(*second);
    return std::nullopt;
  }
  static Value write(const Either& either) {
    return std::visit([]<class T>(const T& item) { return Codec<T>::write(item); }, either);
  }
  static Value absent() { return Codec<First>::absent(); }
};

[[noreturn]] void fail_mismatch(std::string_view name, std::string_view expected, View value,
                                Objects& objects);

// Reads one value, or fails with its name, what was expected and what was given.
template <class T>
T read(View value, std::string_view name, Objects& objects) {
  auto item = Codec<T>::read(value, objects);
  if (!item && is_dimension_argument(name)) {
    if (const auto indices = objects.dimension_indices(value))
      item = Codec<T>::read(*indices, objects);
  }
  if (!item) fail_mismatch(name, Codec<T>::expected(), value, objects);
  return std::move(*item);
}

}  // namespace kiln::args
