#include "tensor/annotations.h"

#include "base/error.h"
#include "tensor/dtype.h"

namespace kiln::tensor {
namespace {

const Annotations no_annotations;
const Names no_names;

struct AnnotationNote final : c10::BackendMeta {
  Annotations annotations;
  int64_t version = 0;
  std::vector<int64_t> sizes;

  Names names;
  at::DimVector named_sizes, named_strides;

  bool holds_for(const Tensor& tensor) const {
    return tensor._version() == version && tensor.sizes() == at::IntArrayRef(sizes);
  }

  // A shallow copy may get a new version counter, which would make an outdated note valid again.
  c10::intrusive_ptr<c10::BackendMeta> clone(
      const c10::intrusive_ptr<c10::BackendMeta>&) const override {
    return nullptr;
  }
};

const AnnotationNote* annotation_note_on(const Tensor& tensor) {
  return dynamic_cast<const AnnotationNote*>(tensor.unsafeGetTensorImpl()->get_backend_meta());
}

AnnotationNote& editable_note_on(const Tensor& tensor) {
  c10::TensorImpl& body = *tensor.unsafeGetTensorImpl();
  if (!annotation_note_on(tensor)) body.set_backend_meta(c10::make_intrusive<AnnotationNote>());
  return dynamic_cast<AnnotationNote&>(*body.get_backend_meta());
}

void check_scale_fits(const Scale& scale, at::ScalarType type, at::IntArrayRef sizes) {
  if (type != at::kChar && type != at::kShort) {
    fail("only int8 and int16 values can have a scale, got `", dtype_of(type).name);
  }
  std::vector<int64_t> shape;
  if (const auto dim = scale.dim) {
    if (*dim < 0 || *dim >= std::ssize(sizes)) {
      fail("a scale is for dimension ", *dim, " of ", shape_text(sizes));
    }
    shape.push_back(sizes[*dim]);
  }
  const Tensor& factors = scale.factors;
  if (factors.sizes() != at::IntArrayRef(shape)) {
    fail("the scale must be ", shape_text(shape), ", got ", shape_text(factors.sizes()));
  }
  if ((factors.scalar_type() != at::kFloat && factors.scalar_type() != at::kDouble) ||
      !(factors.isfinite() & (factors > 0)).all().item<bool>()) {
    fail("a scale must be positive, finite floats or doubles");
  }
}

void attach_annotations(const Tensor& tensor, Annotations annotations) {
  if (!annotations.blocking && !annotations.scale && !annotation_note_on(tensor)) return;
  AnnotationNote& note = editable_note_on(tensor);
  note.annotations = std::move(annotations);
  note.version = tensor._version();
  note.sizes = tensor.sizes().vec();
}

}  // namespace

Tensor annotated(Tensor tensor, Annotations annotations) {
  const auto& [blocking, scale] = annotations;
  if (blocking) blocking->check_describes(tensor);
  if (scale) {
    if (tensor.layout() != at::kStrided) fail("a sparse tensor cannot have a scale");
    check_scale_fits(*scale, tensor.scalar_type(),
                     blocking ? at::IntArrayRef(blocking->sizes) : tensor.sizes());
  }
  attach_annotations(tensor, std::move(annotations));
  return tensor;
}

Tensor annotated_like(Tensor copy, const Tensor& original) {
  const AnnotationNote* note = annotation_note_on(original);
  if (!note || copy.is_same(original) || copy.layout() != at::kStrided ||
      copy.sizes() != original.sizes()) {
    return copy;
  }
  Annotations kept = annotations_of(original);
  if (copy.scalar_type() != original.scalar_type()) kept.scale.reset();
  attach_annotations(copy, std::move(kept));
  return with_names(std::move(copy), names_of(original));
}

const Annotations& annotations_of(const Tensor& tensor) {
  const AnnotationNote* note = annotation_note_on(tensor);
  return note && note->holds_for(tensor) ? note->annotations : no_annotations;
}

const Annotations& outdated_annotations_of(const Tensor& tensor) {
  const AnnotationNote* note = annotation_note_on(tensor);
  return note && !note->holds_for(tensor) ? note->annotations : no_annotations;
}

const Names& names_of(const Tensor& tensor) {
  const AnnotationNote* note = annotation_note_on(tensor);
  const bool hold = note && !note->names.empty() && tensor.sizes().equals(note->named_sizes) &&
                    tensor.strides().equals(note->named_strides);
  return hold ? note->names : no_names;
}

Tensor with_names(Tensor tensor, const Names& names) {
  if (names.empty() && !annotation_note_on(tensor)) return tensor;
  if (!tensor.defined() || tensor.layout() != at::kStrided) return tensor;
  Names all;
  if (std::ssize(names) <= tensor.dim() && !std::ranges::all_of(names, &std::string::empty)) {
    all.resize(tensor.dim() - names.size());
    all.insert(all.end(), names.begin(), names.end());
  }
  AnnotationNote& note = editable_note_on(tensor);
  note.names = std::move(all);
  note.named_sizes = tensor.sizes();
  note.named_strides = tensor.strides();
  return tensor;
}

}  // namespace kiln::tensor
