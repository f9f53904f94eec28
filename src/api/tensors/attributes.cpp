// Properties of tensors, one at a time and together.
#include "api/tensors/attributes.h"

#include <torch/csrc/autograd/function.h>

#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "api/tensors/reports.h"
#include "tensor/annotations.h"
#include "tensor/dtype.h"

namespace kiln::api {
namespace {

bool is_strided_tensor(const Tensor& t) { return t.defined() && !t.is_sparse(); }

Value symbol_if_defined(const Tensor& t, const char* name) {
  return k::symbol(t.defined() ? name : "");
}

Value is_contiguous_as(const Tensor& t, at::MemoryFormat format) {
  return k::boolean(!t.defined() || (!t.is_sparse() && t.is_contiguous(format)));
}

enum class AttributeReach {
  tensors,     // tensors, vectors and dictionaries
  parameters,  // also modules, losses and models, by parameter name
  other,       // a function of its own covers further forms, or none is exported
};

struct TensorAttribute {
  const char* name;
  int type;
  Value (*read)(const Tensor&);
  AttributeReach reach = AttributeReach::other;
  const char* summary = "";
};

const std::vector<TensorAttribute>& tensor_attributes() {
  using T = const Tensor&;
  using enum AttributeReach;
  constexpr int flag = k::type::boolean, count = k::type::int64, word = k::type::symbol;
  static const std::vector<TensorAttribute> table{
      {"coalesced", flag, [](T t) { return k::boolean(!t.is_sparse() || t.is_coalesced()); },
       tensors, "Whether no index is known to be stored twice."},
      {"contiguous", flag, [](T t) { return is_contiguous_as(t, at::MemoryFormat::Contiguous); }},
      {"defined", flag, [](T t) { return k::boolean(t.defined()); }, tensors,
       "Whether the tensor has data."},
      {"densedim", count, [](T t) { return k::integer(t.is_sparse() ? t.dense_dim() : t.dim()); },
       tensors, "The number of dense dimensions."},
      {"device", word, [](T t) { return k::symbol(t.defined() ? t.device().str() : ""); }},
      {"dim", count, [](T t) { return k::integer(t.dim()); }, tensors, "The number of dimensions."},
      {"dtype", word,
       [](T t) { return k::symbol(t.defined() ? tensor::dtype_of(t.scalar_type()).name : ""); }},
      {"gradfn", word,
       [](T t) { return k::symbol(t.defined() && t.grad_fn() ? t.grad_fn()->name() : ""); },
       tensors, "The name of the step that backward would take first."},
      {"gradient", word,
       [](T t) { return symbol_if_defined(t, tensor::gradient_name(t.requires_grad())); },
       parameters, "`grad if gradients are recorded, else `nograd."},
      {"itemsize", count, [](T t) { return k::integer(t.defined() ? t.element_size() : 0); },
       tensors, "The bytes in one element."},
      {"ktype", k::type::character,
       [](T t) {
         return k::character(t.defined() ? tensor::dtype_of(t.scalar_type()).q_letter : ' ');
       },
       parameters, "The letter of the q type that the values read back as."},
      {"layout", word, [](T t) { return symbol_if_defined(t, tensor::layout_name(t.layout())); },
       tensors, "`strided or `sparse."},
      {"leaf", flag, [](T t) { return k::boolean(!t.defined() || t.is_leaf()); }, tensors,
       "Whether the tensor is not the result of a recorded operation."},
      {"memory", word,
       [](T t) {
         return symbol_if_defined(t, is_strided_tensor(t)
                                         ? tensor::memory_name(t.suggest_memory_format())
                                         : "contiguous");
       },
       tensors, "`contiguous, `channel2d or `channel3d."},
      {"nnz", count,
       [](T t) {
         return k::integer(t.is_sparse()    ? t._nnz()
                           : t.numel() == 0 ? 0
                                            : t.count_nonzero().item<int64_t>());
       },
       tensors,
       "The entries that a sparse tensor stores, or the non-zero elements of a dense one."},
      {"numel", count, [](T t) { return k::integer((t.is_sparse() ? t._values() : t).numel()); },
       tensors, "The number of elements; of a sparse tensor, those in its values."},
      {"offset", count,
       [](T t) {
         return k::integer(t.is_sparse() ? kdb::null_long : t.defined() ? t.storage_offset() : 0);
       },
       tensors, "Where the tensor starts in its storage, in elements."},
      {"pin", word,
       [](T t) {
         return symbol_if_defined(t, tensor::pinned_name(is_strided_tensor(t) && t.is_pinned()));
       }},
      {"pinned", flag, [](T t) { return k::boolean(is_strided_tensor(t) && t.is_pinned()); },
       tensors, "Whether the memory is page-locked."},
      {"ptr", count,
       [](T t) { return k::integer(reinterpret_cast<intptr_t>(t.unsafeGetTensorImpl())); }},
      {"ref", count, [](T t) { return k::integer(static_cast<int64_t>(t.use_count())); }},
      {"size", k::type::list, [](T t) { return k::integers(t.sizes()); }},
      {"sparsedim", count, [](T t) { return k::integer(t.is_sparse() ? t.sparse_dim() : 0); },
       tensors, "The number of sparse dimensions."},
      {"sparseflag", flag, [](T t) { return k::boolean(t.is_sparse()); }, tensors,
       "Whether the tensor is sparse."},
      {"sptr", count,
       [](T t) {
         return k::integer(is_strided_tensor(t) ? reinterpret_cast<intptr_t>(t.storage().data())
                                                : 0);
       },
       tensors, "The address of the storage."},
      {"sref", count,
       [](T t) {
         return k::integer(is_strided_tensor(t) ? static_cast<int64_t>(t.storage().use_count())
                                                : 0);
       },
       tensors, "The number of references to the storage."},
      {"stride", k::type::list,
       [](T t) { return is_strided_tensor(t) ? k::integers(t.strides()) : k::List().general(); },
       tensors, "The step in the storage along each dimension."},
      {"weakref", count, [](T t) { return k::integer(static_cast<int64_t>(t.weak_use_count())); },
       tensors, "The number of weak references to the tensor."},
  };
  return table;
}

constexpr std::array tensor_option_names{"device", "dtype", "layout", "gradient", "pin", "memory"};
constexpr std::array tensor_info_names{"defined",    "device",    "dtype",  "layout", "gradient",
                                       "pin",        "memory",    "leaf",   "gradfn", "dim",
                                       "sparsedim",  "size",      "stride", "numel",  "itemsize",
                                       "contiguous", "coalesced", "offset", "ptr",    "ref"};

k::Dictionary attributes_named(std::span<const char* const> names, const Tensor& tensor) {
  k::Dictionary result;
  for (const char* name : names) result.add(name, tensor_attribute(name, tensor));
  return result;
}

k::Dictionary info_of_tensor(const Tensor& tensor) {
  k::Dictionary info = attributes_named(tensor_info_names, tensor);
  const tensor::Names& names = tensor::names_of(tensor);
  if (!names.empty()) info.add("dimnames", k::symbols(names));
  return info;
}

Value tensor_info(Call& call, View x) {
  return info_of_tensor(call.need<Tensor>(x, "the argument")).finish();
}

Value detail_of_tensor(const Tensor& tensor) {
  if (tensor.is_sparse()) {
    k::Dictionary parts;
    parts.add("indices", detail_of_tensor(tensor._indices()));
    parts.add("values", detail_of_tensor(tensor._values()));
    return std::move(parts).finish();
  }
  k::Dictionary storage;
  storage.add("bytes",
              k::integer(tensor.defined() ? static_cast<int64_t>(tensor.storage().nbytes()) : 0));
  storage.add("ref", tensor_attribute("sref", tensor)).add("ptr", tensor_attribute("sptr", tensor));
  storage.add("data", tensor::to_q(tensor.defined()
                                       ? at::empty({0}, tensor.options()).set_(tensor.storage())
                                       : tensor));
  k::Dictionary result = info_of_tensor(tensor);
  result.add("storage", std::move(storage).finish());
  return std::move(result).finish();
}

Value tensor_detail(Call& call, View x) {
  return detail_of_tensor(call.need<Tensor>(x, "the argument"));
}

Value test_contiguous(Call& call, View x) {
  Reader arguments(x, call);
  const View handle = arguments.next("the handle");
  auto format = tensor::memory_named(arguments.maybe<std::string>().value_or("contiguous"));
  if (format == at::MemoryFormat::Preserve) format = at::MemoryFormat::Contiguous;
  arguments.finish();
  const auto test = [&](const Tensor& t) { return is_contiguous_as(t, format); };
  return map_tensors(call, handle, test, k::type::boolean);
}

Value read_or_set_dtype(Call& call, View x) {
  if (x.is_nothing())
    return args::Codec<at::ScalarType>::write(at::get_default_dtype_as_scalartype());
  if (!x.symbol()) {
    const auto read = [](const Tensor& t) { return tensor_attribute("dtype", t); };
    return map_parameters(call, x, read, k::type::symbol);
  }
  const auto type = args::read<at::ScalarType>(x, "the dtype", call);
  if (!at::isFloatingType(type)) call.mismatch("the default dtype", "`half, `float or `double", x);
  ObjectLock::switch_to(Access::changes);
  c10::set_default_dtype(c10::scalarTypeToTypeMeta(type));
  return k::null();
}

template <bool by_storage>
Value are_one_tensor(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor& first = call.need<Tensor>(arguments.next("t1"), "t1");
  const Tensor& second = call.need<Tensor>(arguments.next("t2"), "t2");
  arguments.finish();
  const bool stored = is_strided_tensor(first) && is_strided_tensor(second);
  return k::boolean(by_storage && stored ? first.is_alias_of(second) : first.is_same(second));
}

}  // namespace

Value tensor_attribute(std::string_view name, const Tensor& tensor) {
  return find_named(tensor_attributes(), "attribute", name).read(tensor);
}

Value default_tensor_options() {
  return attributes_named(tensor_option_names, at::empty({0})).finish();
}

Value tensor_options(Call& call, View handle) {
  const Object& object = need_tensors(call, handle, "the argument");
  if (const auto* single = std::get_if<Tensor>(&object)) {
    return attributes_named(tensor_option_names, *single).finish();
  }
  std::vector<k::Table::Column> columns;
  columns.reserve(tensor_option_names.size());
  for (const char* name : tensor_option_names) columns.push_back({name, k::type::symbol});
  k::Table table(std::move(columns));
  for (const Tensor& tensor : tensors_of(object)) {
    for (const char* name : tensor_option_names) table.add(tensor_attribute(name, tensor));
  }
  const auto* named = std::get_if<TensorDictionary>(&object);
  if (!named) return std::move(table).finish();
  return k::dictionary(k::symbols(named->tensors.names()), std::move(table).finish());
}

void add_attribute_functions(Functions& functions) {
  for (const TensorAttribute& attribute : tensor_attributes()) {
    if (attribute.reach == AttributeReach::other) continue;
    const bool named = attribute.reach == AttributeReach::parameters;
    const auto run = [&attribute, named](Call& call, View x) {
      return (named ? map_parameters : map_tensors)(call, x, attribute.read, attribute.type);
    };
    functions.push_back({attribute.name, named ? "t | v | d | module | loss | model" : "t | v | d",
                         attribute.summary, run, Access::reads});
  }
  add(functions,
      {
          {"alias", "(t1;t2)", "Whether two tensors share their storage.", are_one_tensor<true>,
           Access::reads},
          {"contiguous", "t | v | d | (handle;format)",
           "Whether the elements lie in order in memory.", test_contiguous, Access::reads},
          {"detail", "t", "As info, with the whole storage.", tensor_detail, Access::reads},
          {"dtype", "t | v | d | module | loss | model | [] | dtype",
           "The type of the elements. Also reads or sets the default type.", read_or_set_dtype,
           Access::reads},
          {"info", "t", "A dictionary of a tensor's properties.", tensor_info, Access::reads},
          {"same", "(t1;t2)", "Whether two handles stand for one tensor.", are_one_tensor<false>,
           Access::reads},
      });
}

}  // namespace kiln::api
