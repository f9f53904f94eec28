// A C++ function that a row of the op table calls where no single ATen operator would do. Its
// schema is deduced from the types of its parameters.
#pragma once

#include "ops/schema.h"

namespace kiln::ops {

template <class T>
Argument argument_of_type(size_t slot) {
  if constexpr (requires(T maybe) { maybe.has_value(); }) {
    Argument argument = argument_of_type<typename T::value_type>(slot);
    argument.nullable = true;
    return argument;
  } else {
    constexpr std::array is = {std::is_same_v<T, Tensor>,         std::is_same_v<T, at::Scalar>,
                               std::is_same_v<T, int64_t>,        std::is_same_v<T, double>,
                               std::is_same_v<T, bool>,           std::is_same_v<T, Longs>,
                               std::is_same_v<T, at::ScalarType>, std::is_same_v<T, std::string>};
    static_assert(std::ranges::count(is, true) == 1, "q cannot pass this type");
    constexpr std::array kinds = {Kind::tensor, Kind::scalar,   Kind::integer, Kind::number,
                                  Kind::flag,   Kind::integers, Kind::dtype,   Kind::word};
    return {.slot = slot, .kind = kinds[std::ranges::find(is, true) - is.begin()]};
  }
}

struct Kernel {
  // The function returns a Tensor, or Tensors.
  template <class Returned, class... Arguments>
  explicit Kernel(Returned (*function)(Arguments...)) {
    (schema.arguments.push_back(argument_of_type<std::decay_t<Arguments>>(schema.arguments.size())),
     ...);
    schema.defaults.resize(sizeof...(Arguments));
    schema.result = std::is_same_v<Returned, Tensors> ? Result::tensors : Result::tensor;
    run = [function](const Stack& stack) {
      return [&]<size_t... I>(std::index_sequence<I...>) {
        return Tensors{function(stack[I].template to<std::decay_t<Arguments>>()...)};
      }(std::index_sequence_for<Arguments...>());
    };
  }

  Schema schema;
  std::function<Tensors(const Stack&)> run;
};

template <class... Members>
Tensors tuple_to_tensors(const std::tuple<Members...>& tuple) {
  return std::apply([](const auto&... members) { return Tensors{members...}; }, tuple);
}

}  // namespace kiln::ops
