// A borrowed callable, as C++26's std::function_ref is. Unlike std::function, it never allocates.
#pragma once

#include <concepts>
#include <utility>

namespace kiln {

template <class Signature>
class FunctionRef;

template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <std::invocable<Arguments...> Callable>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* given, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(given))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace kiln
