// A visitor of a variant, made of a lambda for each case.
#pragma once

namespace kiln {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace kiln
