// Embeddings of tokens and of positions.
#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "nn/layers/common.h"
#include "nn/layers/linear.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/memory.h"
#include "tensor/weight_codecs.h"

namespace kiln::nn {
namespace {

// ATen leaves some indices unchecked, and on a GPU a bad one destroys the CUDA context.
Tensor checked_positions(const Tensor& x, int64_t count, const std::string& what) {
  if (!at::isIntegralType(x.scalar_type(), /*includeBool=*/false)) {
    fail(what, " must be integers, got ", tensor::dtype_of(x.scalar_type()).name, " values");
  }
  if (x.is_sparse()) fail(what, " must be dense");
  return indices_in_range(x.to(at::kLong), 0, count, what);
}

struct Embedding {
  int64_t rows = 1000;
  int64_t cols = 64;
  args::Weight weight;
  bool freeze = false;
  std::optional<int64_t> padindex;
  std::optional<double> maxnorm;
  double p = 2;
  bool scale = false;
  bool sparse = false;
  // Only EmbeddingBag uses this.
  std::string mode = "mean";
  bool lastoffset = false;

  bool is_given() const { return weight.tensor.defined(); }
  int64_t padding_row() const { return padindex ? (*padindex + rows) % rows : -1; }
  bool changes_itself() const { return maxnorm.has_value(); }
  InferredSizes inferred_sizes() { return {{.size = &rows, .input_dim = std::nullopt}}; }

  void finish() {
    if (const Tensor& given = weight.tensor; is_given()) {
      if (given.dim() != 2 || given.numel() == 0 || !given.is_floating_point() ||
          given.is_sparse()) {
        fail("weight must be a dense matrix of reals or floats, got ",
             tensor::shape_text(given.sizes()), " of ", tensor::dtype_of(given.scalar_type()).name);
      }
      rows = given.size(0);
      cols = given.size(1);
    } else if (freeze) {
      fail("freeze needs a weight");
    }
    if (padindex && rows != unknown_size && (*padindex < -rows || *padindex >= rows)) {
      fail("padindex must lie from ", -rows, " to ", rows - 1, ", got ", *padindex);
    }
    if (mode == "max" && (scale || sparse)) fail("mode `max allows neither scale nor sparse");
  }

  void build(Module& module) const {
    if (is_given()) {
      module.parameters.add("weight", weight.tensor.detach().set_requires_grad(!freeze));
    } else {
      module.add_parameter("weight", {rows, cols});
    }
  }

  void link(Module& module) {
    if (is_given()) weight.tensor = module.parameters[0];
  }

  void initialize(Module& module) const {
    if (is_given()) return;
    module.parameters[0].normal_();
    if (padindex) module.parameters[0][padding_row()].zero_();
  }

  // Checks the indices, and scales down the rows that they select if their norm exceeds maxnorm.
  Tensor prepare(Module& module, const Tensor& x) const {
    Tensor table = module.parameters[0].detach();
    check_fits_in_memory(static_cast<double>(x.numel()) * cols * table.element_size(),
                         "the embedding");
    Tensor indices = checked_positions(x, table.size(0), "the indices of " + module.kind().name);
    if (maxnorm) at::embedding_renorm_(table, indices.contiguous(), *maxnorm, p);
    return sparse ? tensor::unlinked(indices) : indices;  // a sparse gradient keeps the indices
  }

  Tensor forward(Module& module, const Tensor& x) const {
    return at::embedding(module.parameters[0], prepare(module, x), padding_row(), scale, sparse);
  }
};

struct EmbeddingBag : Embedding {
  static constexpr InputCount inputs{1, 3};

  Tensor checked_offsets(const Tensor& given, int64_t count) const {
    Tensor offsets = checked_positions(given, count + 1, "the offsets of embedbag");
    if (offsets.dim() != 1 || offsets[0].item<int64_t>() != 0 ||
        offsets.diff().lt(0).any().item<bool>()) {
      fail("the offsets of embedbag must be a list that ascends from 0");
    }
    if (lastoffset && (offsets.size(0) < 2 || offsets[-1].item<int64_t>() != count)) {
      fail("with lastoffset, the offsets must end with the number of indices, ", count);
    }
    return offsets;
  }

  Tensor forward(Module& module, const Tensors& in) const {
    const Tensor& x = in[0];
    Tensor offsets = optional_input(in, 1);
    Tensor weights = optional_input(in, 2);
    const bool is_flat = offsets.defined();
    if (x.dim() != (is_flat ? 1 : 2) || (!is_flat && x.size(1) == 0)) {
      fail("embedbag needs a matrix of indices, or a list of them and offsets, got ",
           tensor::shape_text(x.sizes()), is_flat ? " and offsets" : "");
    }
    if (weights.defined()) {
      if (mode != "sum") fail("weights for the indices need mode `sum, got `", mode);
      if (weights.sizes() != x.sizes()) fail("embedbag needs one weight for each index");
      weights = weights.flatten();
    }
    offsets = is_flat
                  ? checked_offsets(offsets, x.numel())
                  : at::arange(0, x.numel(), x.size(1), at::device(x.device()).dtype(at::kLong));
    const int64_t reduction = mode == "sum" ? 0 : mode == "mean" ? 1 : 2;
    return std::get<0>(at::embedding_bag(module.parameters[0], prepare(module, x).flatten(),
                                         offsets, scale, reduction, sparse, weights,
                                         lastoffset && is_flat, padindex));
  }
};

template <class Layer>
Kind embedding_kind(const char* name, const char* pytorch) {
  using Options = args::Options;
  const auto given = [](const Options& all) { return std::any_cast<const Layer&>(all).is_given(); };
  const auto sized = [](const Options& all) {
    return !std::any_cast<const Layer&>(all).is_given();
  };
  const auto field = []<class T>(const char* key, T Embedding::* member, const char* help) {
    return option<Layer, T>(key, member, help);
  };
  std::vector<args::Field> fields{
      field("weight", &Layer::weight, "the table itself, in place of rows and cols")
          .skippable()
          .shown_when_set(),
      field("freeze", &Layer::freeze, "do not train the given weight").skippable().only_if(given),
      inferable(required_width<Layer>("rows", &Layer::rows, "entries in the table")).only_if(sized),
      required_width<Layer>("cols", &Layer::cols, "size of an entry").only_if(sized),
      field("maxnorm", &Layer::maxnorm, "longer entries are scaled to this norm").above(0),
      field("p", &Layer::p, "the power of that norm").above(0),
      field("scale", &Layer::scale, "divide gradients by an index's frequency in the batch"),
      field("sparse", &Layer::sparse, "give sparse gradients")};
  const auto padding = field("padindex", &Layer::padindex, "an entry that is never trained");
  if constexpr (std::is_same_v<Layer, EmbeddingBag>) {
    fields.insert(fields.end() - 1, field("mode", &Layer::mode, "how a bag is reduced")
                                        .one_of({"sum", "mean", "max"})
                                        .trailing());
    fields.push_back(
        field("lastoffset", &Layer::lastoffset, "the offsets include the end").by_name_only());
    fields.push_back(padding);
  } else {
    fields.insert(fields.begin() + 4, padding);
  }
  return declare<Layer>(name, pytorch, std::move(fields));
}

struct PositionEmbedding {
  int64_t rows = 120;
  int64_t cols = 512;

  void build(Module& module) const { module.add_parameter("pos", {1, rows, cols}); }
  void initialize(Module& module) const { module.parameters[0].zero_(); }

  // As in ktorch, a longer last dimension gives every row. A vision transformer relies on that: it
  // passes batch x patches x features.
  Tensor forward(Module& module, const Tensor& x) const {
    if (x.dim() == 0) fail("embedpos needs sequences, got a scalar");
    // A copy, so that nothing done to the result reaches the parameter.
    return module.parameters[0].slice(1, 0, x.size(-1)).clone();
  }
};

// Adds a learnt vector to each step of batch x time x features.
struct AddedPositions {
  int64_t length = unknown_size;
  int64_t in = unknown_size;

  InferredSizes inferred_sizes() {
    return {{.size = &length, .input_dim = -2}, {.size = &in, .input_dim = -1, .weight_dim = 1}};
  }

  void build(Module& module) const { add_checked_parameter(module, "weight", {length, in}); }
  void initialize(Module& module) const { module.parameters[0].normal_(0, 0.02); }

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    if (x.dim() < 3 || x.size(-2) != length || x.size(-1) != in) {
      fail("positions needs batch x ", length, " x ", in, ", got ", tensor::shape_text(x.sizes()));
    }
    return x + module.parameters[0];
  }
};

struct SequenceEmbedding {
  int64_t rows = 1000;
  int64_t cols = 64;
  int64_t length = 120;

  void build(Module& module) const {
    module.add_built_in("tok", make_module("embed", Embedding{.rows = rows, .cols = cols}));
    module.add_built_in("pos", make_module("embedpos", PositionEmbedding{length, cols}));
  }

  Tensor forward(Module& module, const Tensor& x) const {
    if (x.dim() > 0 && x.size(-1) > length) {
      fail("embedpos needs sequences of at most ", length, " in the last dimension, got ",
           tensor::shape_text(x.sizes()));
    }
    return module.child(0)(x) + module.child(1)(x);
  }
};

}  // namespace

void add_embeddings(Kinds& kinds) {
  using Position = PositionEmbedding;
  using Sequence = SequenceEmbedding;
  kinds.push_back(
      embedding_kind<Embedding>("embed", "torch.nn.Embedding").with(Trait::takes_indices));
  kinds.push_back(
      embedding_kind<EmbeddingBag>("embedbag", "torch.nn.EmbeddingBag").with(Trait::takes_indices));
  kinds.push_back(declare<Position>("embedpos", "",
                                    {required_width("rows", &Position::rows, "longest sequence"),
                                     required_width("cols", &Position::cols, "size of an entry")})
                      .with(Trait::reads_only_shape)
                      .described("A learnt embedding for each position of a sequence. It reads "
                                 "only the length of its input."));
  kinds.push_back(
      declare<Sequence>("embedseq", "",
                        {required_width("rows", &Sequence::rows, "distinct tokens"),
                         required_width("cols", &Sequence::cols, "size of an entry"),
                         required_width("length", &Sequence::length, "longest sequence")})
          .with(Trait::takes_indices)
          .described("The sum of an embedding of each token and an embedding of its position."));
  kinds.push_back(declare<AddedPositions>(
                      "positions", "",
                      {inferable(option("length", &AddedPositions::length, "steps of the input")),
                       inferable(option("in", &AddedPositions::in, "features of each step"))})
                      .described("Adds a learnt vector to each step of batch x time x features.")
                      .beyond_ktorch());
}

}  // namespace kiln::nn
