// Filling tensors in place: constants, distributions and the schemes that initialise parameters.
#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "tensor/initializers.h"

namespace kiln::api {
namespace {

using Filler = std::function<void(const Tensor&)>;

struct FillScheme {
  const char* name;
  const char* parameters;
  const char* summary;
  // A long atom after a tensor or a vector is an index if more than this many arguments are left.
  size_t longs;
  Filler (*read)(Call&, Reader&);
};

double fill_number(Reader& arguments, std::string_view name, double fallback) {
  return arguments.done() ? fallback : arguments.need<double>(name);
}

Filler read_constant_fill(Call& call, Reader& arguments) {
  const View value = arguments.next("value");
  args::read<at::Scalar>(value, "value", call);
  return
      [&call, value](const Tensor& t) { t.fill_(read_fill_value(call, value, t.scalar_type())); };
}

Filler read_cauchy_fill(Call&, Reader& arguments) {
  const double median = fill_number(arguments, "median", 0);
  const double sigma = fill_number(arguments, "sigma", 1);
  return [=](const Tensor& t) { t.cauchy_(median, sigma); };
}

Filler read_exponential_fill(Call&, Reader& arguments) {
  return [rate = fill_number(arguments, "lambda", 1)](const Tensor& t) { t.exponential_(rate); };
}

Filler read_geometric_fill(Call&, Reader& arguments) {
  return [p = arguments.need<double>("p")](const Tensor& t) { t.geometric_(p); };
}

template <bool logarithmic>
Filler read_normal_fill(Call&, Reader& arguments) {
  const double mean = fill_number(arguments, "mean", logarithmic ? 1 : 0);
  const double deviation = fill_number(arguments, "std", logarithmic ? 2 : 1);
  return [=](const Tensor& t) {
    logarithmic ? t.log_normal_(mean, deviation) : t.normal_(mean, deviation);
  };
}

Filler read_integer_fill(Call&, Reader& arguments) {
  if (arguments.done()) return [](const Tensor& t) { t.random_(); };
  const int64_t low = arguments.remaining() > 1 ? arguments.need<int64_t>("low") : 0;
  return [low, high = arguments.need<int64_t>("high")](const Tensor& t) { t.random_(low, high); };
}

Filler read_uniform_fill(Call&, Reader& arguments) {
  const double low = fill_number(arguments, "low", 0);
  const double high = fill_number(arguments, "high", 1);
  return [=](const Tensor& t) { t.uniform_(low, high); };
}

bool is_fan_name(std::string_view word) { return word == "fanin" || word == "fanout"; }

template <tensor::Draw draw>
Filler read_kaiming_fill(Call&, Reader& arguments) {
  std::optional<std::string> fan, nonlinearity;
  std::optional<double> slope;
  while (!arguments.done()) {
    if (const auto word = arguments.peek("option").symbol()) {
      auto& option = is_fan_name(*word) ? fan : nonlinearity;
      if (option) break;
      option = arguments.need<std::string>("option");
    } else {
      if (slope) break;
      slope = arguments.need<double>("slope");
    }
  }
  const double gain = tensor::gain(nonlinearity.value_or("leakyrelu"), slope.value_or(0));
  return
      [gain, out = fan == "fanout"](const Tensor& t) { tensor::fill_kaiming(t, draw, gain, out); };
}

template <tensor::Draw draw>
Filler read_xavier_fill(Call&, Reader& arguments) {
  return [gain = fill_number(arguments, "gain", 1)](const Tensor& t) {
    tensor::fill_xavier(t, draw, gain);
  };
}

Filler read_orthogonal_fill(Call&, Reader& arguments) {
  return [gain = fill_number(arguments, "gain", 1)](const Tensor& t) {
    tensor::fill_orthogonal(t, gain);
  };
}

Filler read_sparse_fill(Call&, Reader& arguments) {
  const auto fraction = arguments.need<double>("fraction");
  const double deviation = fill_number(arguments, "std", 0.01);
  return [=](const Tensor& t) { tensor::fill_sparsely(t, fraction, deviation); };
}

template <void (*fill)(const Tensor&)>
Filler read_plain_fill(Call&, Reader&) {
  return fill;
}

void fill_with_ones(const Tensor& t) { t.fill_(1); }
void fill_with_zeros(const Tensor& t) { t.zero_(); }

constexpr const char* kaiming_parameters = ";fan=`fanin;fn=`leakyrelu;slope=0f";

constexpr FillScheme fill_schemes[] = {
    {"cauchy", ";median=0;sigma=1", "draws from a Cauchy distribution", 2, read_cauchy_fill},
    {"dirac", "", "the convolution that passes its input through", 0,
     read_plain_fill<tensor::fill_dirac>},
    {"exponential", ";lambda=1", "draws from an exponential distribution", 1,
     read_exponential_fill},
    {"eye", "", "the identity matrix", 0, read_plain_fill<tensor::fill_identity>},
    {"fill", ";value", "one value", 1, read_constant_fill},
    {"geometric", ";p", "draws from a geometric distribution", 1, read_geometric_fill},
    {"knormal", kaiming_parameters, "Kaiming's normal draws", 0,
     read_kaiming_fill<tensor::Draw::normal>},
    {"kuniform", kaiming_parameters, "Kaiming's uniform draws", 0,
     read_kaiming_fill<tensor::Draw::uniform>},
    {"lognormal", ";mean=1;std=2", "draws from a log-normal distribution", 2,
     read_normal_fill<true>},
    {"normal", ";mean=0;std=1", "draws from a normal distribution", 2, read_normal_fill<false>},
    {"ones", "", "ones", 0, read_plain_fill<fill_with_ones>},
    {"orthogonal", ";gain=1f", "a random orthogonal matrix", 0, read_orthogonal_fill},
    {"random", ";low?;high?", "random integers below high", 2, read_integer_fill},
    {"snormal", ";fraction;std=0.01", "normal draws, and zeros in a fraction of each column", 0,
     read_sparse_fill},
    {"uniform", ";low=0;high=1", "draws from a uniform distribution", 2, read_uniform_fill},
    {"xnormal", ";gain=1f", "Xavier's normal draws", 0, read_xavier_fill<tensor::Draw::normal>},
    {"xuniform", ";gain=1f", "Xavier's uniform draws", 0, read_xavier_fill<tensor::Draw::uniform>},
    {"zeros", "", "zeros", 0, read_plain_fill<fill_with_zeros>},
};

bool selection_comes_next(const FillScheme& scheme, const Object& object, bool is_array,
                          const Reader& arguments) {
  if (!holds_only_tensors(object)) return true;
  if (arguments.done()) return false;
  const View next = arguments.peek("selection");
  if (std::holds_alternative<TensorDictionary>(object)) {
    const auto word = next.symbol();
    if (!word) return next.is_list();
    return scheme.parameters != kaiming_parameters ||
           !(is_fan_name(*word) || tensor::is_nonlinearity(*word));
  }
  if (is_array && scheme.read != read_constant_fill) return false;
  return next.is_list() || (next.integer() && arguments.remaining() > scheme.longs);
}

// Several tensors are filled through temporaries, so that a failure changes none of them.
void fill_all(const Tensors& targets, const Filler& filler) {
  if (targets.size() == 1) return filler(targets.front());
  std::vector<Overwrite> overwrites;
  overwrites.reserve(targets.size());
  for (const Tensor& target : targets) {
    const Tensor values = at::empty_like(target);
    filler(values);
    overwrites.emplace_back(target, values);
  }
  for (const Overwrite& overwrite : overwrites) overwrite.run();
}

Value run_fill(const FillScheme& scheme, Call& call, View x) {
  Reader arguments = array_arguments(call, x);
  const View first = arguments.next("x");
  const bool is_array = !call.object(first);
  Object object = is_array ? Object(call.tensor(first, "x")) : *call.object(first);
  const at::NoGradGuard no_grad;
  const Tensors targets = selection_comes_next(scheme, object, is_array, arguments)
                              ? selected_tensors(call, object, arguments.next("the selection"))
                              : tensors_of(object);
  const Filler filler = scheme.read(call, arguments);
  arguments.finish();
  for (const Tensor& target : targets) {
    if (!target.defined()) fail("an undefined tensor cannot be filled");
    if (target.is_sparse() && scheme.read != read_plain_fill<fill_with_zeros>)
      fail("a sparse tensor cannot be filled");
  }
  fill_all(targets, filler);
  return is_array ? tensor::to_q(std::get<Tensor>(object)) : k::null();
}

Value fill_main_diagonal(Call& call, View x) {
  Reader arguments(x, call);
  const View first = arguments.next("x");
  const Tensor target = call.tensor(first, "x");
  const at::Scalar value = read_fill_value(call, arguments.next("value"), target.scalar_type());
  const bool wrap = arguments.maybe<bool>().value_or(false);
  arguments.finish();
  if (target.is_sparse()) fail("a sparse tensor cannot be filled");
  if (target.dim() < 2) fail("x must have at least 2 dimensions");
  const at::NoGradGuard no_grad;
  // libtorch finds the wrapped diagonal by strides that hold only for a contiguous tensor.
  if (target.numel() > 0) target.copy_(target.contiguous().fill_diagonal_(value, wrap));
  return call.object(first) ? k::null() : tensor::to_q(target);
}

Value recommended_gain(Call& call, View x) {
  Reader arguments(x, call);
  const auto nonlinearity = arguments.need<std::string>("fn");
  const double slope = fill_number(arguments, "slope", 0.01);
  arguments.finish();
  return k::number(tensor::gain(nonlinearity, slope));
}

}  // namespace

void add_fill_functions(Functions& functions) {
  for (const FillScheme& scheme : fill_schemes) {
    functions.push_back(
        {scheme.name,
         text("(array", scheme.parameters, ") | (handle;selection?", scheme.parameters, ")"),
         text("Fills tensors in place, or an array, with ", scheme.summary, "."),
         [&scheme](Call& call, View x) { return run_fill(scheme, call, x); }});
  }
  add(functions,
      {
          {"filldiagonal", "(x;value;wrap=0b)",
           "Fills the main diagonal of a tensor in place, or of an array.", fill_main_diagonal},
          {"gain", "fn | (fn;slope=0.01)",
           "The factor by which to scale initial weights for a nonlinearity.", recommended_gain,
           Access::reads},
      });
}

}  // namespace kiln::api
