// Layers that rearrange or pick elements.
#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::nn {
namespace {

struct Identity {
  Tensor forward(const Tensor& x) const { return x; }
};

// The module keeps the batch dimension by default, and the function does not.
template <int64_t first>
struct Flatten {
  int64_t start = first;
  int64_t end = -1;

  Tensor forward(const Tensor& x) const { return x.flatten(start, end); }
};

template <class Layer>
Kind flatten_kind(const char* pytorch) {
  return declare<Layer>("flatten", pytorch,
                        {option("start", &Layer::start, "first dimension to merge"),
                         option("end", &Layer::end, "last dimension to merge")});
}

struct Reshape {
  std::vector<int64_t> size{-1, 1, 28, 28};

  Tensor forward(const Tensor& x) const { return x.reshape(size); }
};

struct Expand {
  std::vector<int64_t> size;

  Tensor forward(const Tensor& x) const {
    Tensor result = x.expand(size);
    check_result_fits(element_count(result.sizes()), x);  // the next layer will fill that much
    return result;
  }
};

struct Permute {
  std::vector<int64_t> size{0, 2, 3, 1};

  Tensor forward(const Tensor& x) const { return x.permute(size); }
};

struct Transpose {
  int64_t dim0 = -2;
  int64_t dim1 = -1;

  Tensor forward(const Tensor& x) const { return x.transpose(dim0, dim1); }
};

struct Squeeze {
  std::optional<int64_t> dim;
  bool inplace = false;

  Tensor forward(const Tensor& x) const {
    if (inplace) return dim ? x.squeeze_(*dim) : x.squeeze_();
    return dim ? x.squeeze(*dim) : x.squeeze();
  }
};

struct Unsqueeze {
  int64_t dim = 0;
  bool inplace = false;

  Tensor forward(const Tensor& x) const { return inplace ? x.unsqueeze_(dim) : x.unsqueeze(dim); }
};

struct SelectSlice {
  int64_t dim = 1;
  int64_t ind = -1;

  bool takes_last_step(int64_t time_dim) const { return ind == -1 && dim == time_dim; }
  Tensor forward(const Tensor& x) const { return x.select(dim, ind); }
};

struct Narrow {
  int64_t dim = 1;
  int64_t start = 0;
  int64_t length = 1;

  Tensor forward(const Tensor& x) const {
    const int64_t size = x.size(dim);
    if (start < -size || length > (start < 0 ? -start : size - start)) {
      fail("narrow cannot take ", length, " from ", start, " along dimension ", dim, " of ",
           tensor::shape_text(x.sizes()));
    }
    return x.narrow(dim, start, length);
  }
};

struct LastStep {
  int64_t dim = 1;
  bool bi = false;

  bool takes_last_step(int64_t) const { return !bi; }

  Tensor forward(const Tensor& x) const {
    if (dim < -x.dim() || dim >= x.dim() || x.size(dim) == 0) {
      fail("laststep needs one or more steps along dimension ", dim, ", got ",
           tensor::shape_text(x.sizes()));
    }
    if (!bi) return x.select(dim, -1);
    if (at::maybe_wrap_dim(dim, x.dim()) == x.dim() - 1 || x.size(-1) % 2 != 0) {
      fail("laststep with bi needs the two directions' features after the steps, got ",
           tensor::shape_text(x.sizes()));
    }
    // The backward direction ends at the first step.
    const Tensors directions = x.tensor_split(2, -1);
    return at::cat({directions[0].select(dim, -1), directions[1].select(dim, 0)}, -1);
  }
};

struct SelectSlices {
  int64_t dim = 1;
  Tensor ind = at::arange(3);

  void finish() {
    if (!ind.defined() || ind.dim() > 1 || ind.is_sparse()) fail("ind must be one or more longs");
    ind = as_indices(ind, "ind");
  }

  void build(Module& module) const { module.buffers.add("ind", ind.alias()); }

  Tensor forward(Module& module, const Tensor& x) const {
    const Tensor indices =
        indices_in_range(as_indices(module.buffers[0], "ind"), 0, x.size(dim), "ind");
    return x.index_select(dim, indices.to(x.device()));
  }
};

struct Concatenate {
  int64_t dim = 0;

  Tensor forward(const Tensor& x, const Tensor& y) const { return at::cat({x, y}, dim); }
};

struct OneHot {
  int64_t classes = -1;
  std::optional<at::ScalarType> dtype;

  Tensor forward(const Tensor& x) const {
    const Tensor indices = as_indices(x, "x");
    if (classes < 0 && x.numel() == 0) fail("classes cannot be inferred from no values");
    const int64_t last =
        classes < 0 ? std::max<int64_t>(indices.max().item<int64_t>(), 0) : classes - 1;
    const at::ScalarType type = dtype.value_or(at::kFloat);
    const double row = (static_cast<double>(last) + 1) * static_cast<double>(at::elementSize(type));
    check_fits_in_memory(std::max(element_count(x.sizes()), 1.0) * row, "the result");
    const Tensor checked = indices_in_range(indices, 0, last + 1, "x");
    at::DimVector shape(x.sizes());
    shape.push_back(last + 1);
    return at::zeros(shape, x.options().dtype(type)).scatter_(-1, checked.unsqueeze(-1), 1);
  }
};

}  // namespace

void add_shape_layers(Kinds& kinds) {
  kinds.push_back(declare<Identity>("identity", "torch.nn.Identity"));
  kinds.push_back(flatten_kind<Flatten<1>>("torch.nn.Flatten"));
  kinds.push_back(declare<Reshape>(
      "reshape", "torch.reshape",
      {required("size", &Reshape::size, "new shape, batch included; one may be -1").at_least(-1)}));
  kinds.push_back(declare<Expand>(
      "expand", "torch.Tensor.expand",
      {option("size", &Expand::size, "new shape; -1 keeps a size").at_least(-1).always_shown()}));
  kinds.push_back(declare<Permute>("permute", "torch.permute",
                                   {required("size", &Permute::size, "new order of dimensions")}));
  kinds.push_back(declare<Transpose>(
      "transpose", "torch.transpose",
      {option("dim0", &Transpose::dim0, "a dimension").always_shown(),
       option("dim1", &Transpose::dim1, "the dimension to swap it with").always_shown()}));
  kinds.push_back(declare<Squeeze>(
      "squeeze", "torch.squeeze",
      {option("dim", &Squeeze::dim, "dimension of size 1 to drop; all if null").shown_when_set(),
       inplace_option<Squeeze>()}));
  kinds.push_back(declare<Unsqueeze>(
      "unsqueeze", "torch.unsqueeze",
      {required("dim", &Unsqueeze::dim, "where to add a dimension"), inplace_option<Unsqueeze>()}));
  kinds.push_back(
      declare<SelectSlice>("select", "torch.select",
                           {required("dim", &SelectSlice::dim, "dimension to index and drop"),
                            required("ind", &SelectSlice::ind, "index along it")}));
  kinds.push_back(
      declare<Narrow>("narrow", "torch.narrow",
                      {required("dim", &Narrow::dim, "dimension to cut"),
                       required("start", &Narrow::start, "first index; from the end if negative"),
                       required("length", &Narrow::length, "how many to keep").at_least(1)})
          .beyond_ktorch());
  kinds.push_back(
      declare<LastStep>(
          "laststep", "",
          {option("dim", &LastStep::dim, "dimension of time"),
           option("bi", &LastStep::bi,
                  "after a bidirectional layer, take the final state of each direction")
               .shown_when_set()})
          .described("The last step of a sequence, such as a recurrent layer's final output.")
          .beyond_ktorch());
  kinds.push_back(declare<SelectSlices>("indexselect", "torch.index_select",
                                        {required("dim", &SelectSlices::dim, "dimension to index"),
                                         required("ind", &SelectSlices::ind, "indices along it")}));
  kinds.push_back(declare<Concatenate>(
      "cat", "torch.cat", {option("dim", &Concatenate::dim, "dimension to join along")}));
  kinds.push_back(
      declare<OneHot>(
          "onehot", "torch.nn.functional.one_hot",
          {option("classes", &OneHot::classes, "number of classes; -1 takes it from the input")
               .at_least(-1)
               .skippable()
               .always_shown(),
           option("dtype", &OneHot::dtype, "type of the result; float if null").shown_when_set()})
          .with(Trait::takes_indices)
          .functional());
}

void add_shape_functions(Kinds& kinds) {
  kinds.push_back(flatten_kind<Flatten<0>>("torch.flatten"));
}

}  // namespace kiln::nn
