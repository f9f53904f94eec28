// The creation modes of `tensor`.
#include "api/tensors/construction.h"
#include "api/tensors/members.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

// A mode's arguments, and the properties that the user, out or a template has asked for.
struct Recipe {
  Call& call;
  Reader& arguments;
  tensor::Properties properties;

  void default_to(const Tensor& model) {
    properties.dtype = properties.dtype.value_or(model.scalar_type());
    properties.device = properties.device.value_or(model.device());
    properties.layout = properties.layout.value_or(model.layout());
  }

  bool has_template() { return call.object(arguments.peek("size")) != nullptr; }

  Longs size() {
    if (has_template()) {
      const Tensor& model = need_defined(call, arguments.peek("size"), "the template");
      default_to(model);
      if (properties.layout == at::kStrided && !model.is_sparse() && !properties.memory) {
        properties.memory = model.suggest_memory_format();
      }
    }
    return read_size(call, arguments);
  }

  at::ScalarType dtype(at::ScalarType fallback = at::get_default_dtype_as_scalartype()) const {
    return properties.dtype.value_or(fallback);
  }

  // Ends the arguments, and gives the options for a dense tensor that is known to fit in memory.
  at::TensorOptions finish(at::IntArrayRef sizes, at::ScalarType type) const {
    arguments.finish();
    tensor::check_dense_fits(sizes, type);
    return at::TensorOptions(type).device(properties.device);
  }

  template <class T>
  T next_or(std::string_view name, const T& fallback) {
    return arguments.done() ? fallback : arguments.need<T>(name);
  }

  at::Scalar finite_number(std::string_view name) {
    const View value = arguments.next(name);
    const auto number = value.number();
    if (!number || !std::isfinite(*number)) call.mismatch(name, "a finite number", value);
    return args::read<at::Scalar>(value, name, call);
  }
};

template <Tensor (*make)(at::IntArrayRef, at::TensorOptions)>
Tensor dense_by_size(Recipe& recipe) {
  const Longs size = recipe.size();
  return make(size, recipe.finish(size, recipe.dtype()));
}

Tensor sparse_zeros(Recipe& recipe, const Longs& size) {
  tensor::check_sizes(size);
  return at::zeros(size, recipe.finish({}, recipe.dtype()).layout(at::kSparse));
}

template <bool zeroed>
Tensor blank_by_size(Recipe& recipe) {
  const Longs size = recipe.size();
  if (recipe.properties.layout == at::kSparse) return sparse_zeros(recipe, size);
  const auto options = recipe.finish(size, recipe.dtype());
  return zeroed ? at::zeros(size, options) : at::empty(size, options);
}

// The dtype follows the fill value, even if a template tensor is given.
Tensor full_by_size(Recipe& recipe) {
  const auto chosen = recipe.properties.dtype;
  const Longs size = recipe.size();
  const View value = recipe.arguments.next("value");
  const auto type = chosen.value_or(tensor::dtype_for(-value.type()).value_or(at::kDouble));
  recipe.properties.dtype = type;
  return at::full(size, read_fill_value(recipe.call, value, type), recipe.finish(size, type));
}

Tensor random_integers(Recipe& recipe) {
  const bool like = recipe.has_template();
  Longs size = like ? recipe.size() : Longs();
  const bool has_low = recipe.arguments.remaining() > (like ? 1 : 2);
  const int64_t low = has_low ? recipe.arguments.need<int64_t>("low") : 0;
  const auto high = recipe.arguments.need<int64_t>("high");
  if (!like) size = recipe.arguments.need<Longs>("size");
  return at::randint(low, high, size, recipe.finish(size, recipe.dtype(at::kLong)));
}

Tensor random_permutation(Recipe& recipe) {
  const auto n = recipe.arguments.need<int64_t>("n");
  return at::randperm(n, recipe.finish({n}, recipe.dtype(at::kLong)));
}

Tensor identity_matrix(Recipe& recipe) {
  const auto rows = recipe.arguments.need<int64_t>("n");
  const int64_t columns = recipe.next_or("m", rows);
  return at::eye(rows, columns, recipe.finish({rows, columns}, recipe.dtype()));
}

template <bool includes_end>
Tensor stepped_range(Recipe& recipe) {
  const bool has_start = includes_end || recipe.arguments.remaining() > 1;
  const at::Scalar start = has_start ? recipe.finite_number("start") : 0;
  const at::Scalar end = recipe.finite_number("end");
  const at::Scalar step = recipe.arguments.done() ? 1 : recipe.finite_number("step");
  if (step.toDouble() == 0) fail("step must not be 0");
  const double count = std::abs((end.toDouble() - start.toDouble()) / step.toDouble());
  check_fits_in_memory(count * sizeof(double), "the range");

  bool whole = true;
  for (const at::Scalar& number : {start, end, step}) {
    whole = whole && number.isIntegral(false);
    // libtorch adds start, end and step, which must not overflow.
    if (number.isIntegral(false) && std::abs(number.toDouble()) > 0x1p61) {
      fail("the integers of a range must be within 2 xexp 61 of zero, got ", number.toLong());
    }
  }
  auto type = whole && !includes_end ? recipe.dtype(at::kLong) : recipe.dtype();
  // libtorch would truncate a fractional step, perhaps to zero, and wrap around in a narrow type.
  if (at::isIntegralType(type, true)) type = whole ? at::kLong : at::kDouble;
  const auto options = recipe.finish({}, type);
  return includes_end ? at::range(start, end, step, options)
                      : at::arange(start, end, step, options);
}

template <bool logarithmic>
Tensor spaced_range(Recipe& recipe) {
  const at::Scalar start = recipe.finite_number("start");
  const at::Scalar end = recipe.finite_number("end");
  const auto steps = recipe.next_or<int64_t>("steps", 100);
  const double base = logarithmic ? recipe.next_or("base", 10.0) : 0;
  const auto options = recipe.finish({steps}, recipe.dtype());
  return logarithmic ? at::logspace(start, end, steps, base, options)
                     : at::linspace(start, end, steps, options);
}

// Only q arrays, since a handle here would be taken for out.
Tensor mode_array(Recipe& recipe, std::string_view name) {
  const View value = recipe.arguments.next(name);
  if (value.is_null() || recipe.call.object(value)) recipe.call.mismatch(name, "an array", value);
  return tensor::from_q(value, name);
}

Tensor complex_from_parts(Recipe& recipe) {
  Tensor real = mode_array(recipe, "re");
  Tensor imaginary;
  if (const auto first = recipe.arguments.maybe<bool>(); first || recipe.arguments.done()) {
    const int64_t dim = first.value_or(tensor::complex_first()) ? 0 : -1;
    if (real.dim() == 0 || real.size(dim) != 2) {
      fail("a single array must have 2 parts along its ", dim == 0 ? "first" : "last",
           " dimension, got ", tensor::shape_text(real.sizes()));
    }
    imaginary = real.select(dim, 1);
    real = real.select(dim, 0);
  } else {
    imaginary = mode_array(recipe, "im");
  }
  const auto given = at::promote_types(real.scalar_type(), imaginary.scalar_type());
  const auto type = recipe.dtype(c10::toComplexType(
      at::isFloatingType(given) ? given : at::get_default_dtype_as_scalartype()));
  if (!at::isComplexType(type))
    fail("the dtype must be complex, got ", tensor::dtype_of(type).name);
  recipe.finish(at::infer_size(real.sizes(), imaginary.sizes()), type);
  const auto part = c10::toRealValueType(type);
  return at::complex(tensor::cast(real, part), tensor::cast(imaginary, part));
}

// The least size that holds the indices.
Longs least_sparse_size(const Tensor& indices, const Tensor& values) {
  Longs size(indices.size(0), 0);
  for (int64_t dim = 0; dim < indices.size(0) && indices.size(1) > 0; ++dim) {
    const auto [lowest, highest] = at::aminmax(indices[dim]);
    if (lowest.item<int64_t>() < 0 ||
        highest.item<int64_t>() == std::numeric_limits<int64_t>::max()) {
      fail("indices must not be negative, null or infinite");
    }
    size[dim] = highest.item<int64_t>() + 1;
  }
  size.insert(size.end(), values.sizes().begin() + 1, values.sizes().end());
  return size;
}

Tensor sparse_from_parts(Recipe& recipe) {
  if (recipe.arguments.remaining() == 1) return sparse_zeros(recipe, recipe.size());
  Tensor indices = mode_array(recipe, "indices");
  if (indices.dim() != 2 ||
      (indices.numel() > 0 && !at::isIntegralType(indices.scalar_type(), false))) {
    fail("indices must be a matrix of integers, with a row for each sparse dimension");
  }
  indices = tensor::cast(indices, at::kLong);
  Tensor values = mode_array(recipe, "values");
  if (values.dim() == 0) values = values.expand(indices.size(1)).contiguous();
  if (values.size(0) != indices.size(1)) {
    fail("indices has ", counted(indices.size(1), "column"), " for ",
         counted(values.size(0), "value"));
  }
  const Longs least = least_sparse_size(indices, values);
  const Longs size = recipe.next_or("size", least);
  tensor::check_sizes(size);
  for (int64_t dim = 0; dim < std::min(indices.size(0), std::ssize(size)); ++dim) {
    if (least[dim] > size[dim]) {
      fail("index ", least[dim] - 1, " is out of range for dimension ", dim, " of ",
           tensor::shape_text(size));
    }
  }
  recipe.arguments.finish();
  values = tensor::cast(values, recipe.dtype(values.scalar_type()));
  at::_validate_sparse_coo_tensor_args(indices, values, size);
  return at::_sparse_coo_tensor_with_dims_and_tensors(indices.size(0), values.dim() - 1, size,
                                                      indices, values,
                                                      values.options().layout(at::kSparse));
}

struct CreationMode {
  const char* name;
  Tensor (*make)(Recipe&);
};

constexpr CreationMode creation_modes[] = {
    {"arange", stepped_range<false>},
    {"complex", complex_from_parts},
    {"empty", blank_by_size<false>},
    {"eye", identity_matrix},
    {"full", full_by_size},
    {"linspace", spaced_range<false>},
    {"logspace", spaced_range<true>},
    {"ones", dense_by_size<at::ones>},
    {"rand", dense_by_size<at::rand>},
    {"randint", random_integers},
    {"randn", dense_by_size<at::randn>},
    {"randperm", random_permutation},
    {"range", stepped_range<true>},
    {"sparse", sparse_from_parts},
    {"zeros", blank_by_size<true>},
};

}  // namespace

Tensor tensor_by_mode(Call& call, Reader& arguments, const Tensor& out) {
  const auto& mode = find_named(creation_modes, "mode", arguments.need<std::string>("the mode"));
  Recipe recipe{call, arguments};
  if (out.defined()) {
    recipe.default_to(out);
  } else if (arguments.remaining() > 1 &&
             std::abs(arguments.peek_last().type()) == k::type::symbol) {
    recipe.properties = args::read<tensor::Properties>(arguments.last(), "options", call);
  }
  Tensor made = mode.make(recipe);
  return recipe.properties.apply(std::move(made));
}

}  // namespace kiln::api
