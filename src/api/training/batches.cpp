// Stepping through a model's data, or through tensors, a batch at a time.
#include "api/training/arguments.h"
#include "api/training/catalog.h"
#include "data/batch_view.h"

namespace kiln::api {
namespace {

// The tensors behind a handle, which are batched or shuffled together along one dimension.
class BatchedTensors {
 public:
  BatchedTensors(Call& call, View handle, int64_t dimension)
      : dimension_(dimension), in_place_(call.ownership() == Ownership::manual) {
    if (auto* tensor = call.find<Tensor>(handle)) {
      members_.push_back(tensor);
    } else if (auto* vector = call.find<Tensors>(handle)) {
      for (Tensor& member : *vector) members_.push_back(&member);
    } else if (auto* named = call.find<TensorDictionary>(handle)) {
      for (auto& entry : named->tensors) members_.push_back(&entry.tensor);
    } else {
      call.mismatch("the first argument", "a tensor, a vector, a dictionary or a lone model",
                    handle);
    }
    for (const Tensor* member : members_) wholes_.push_back(data::whole_of(*member));
    length_ = data::common_length(wholes_, dimension, "the tensors");
  }

  int64_t length() const { return length_; }
  int64_t next_row() const {
    return members_.empty() ? 0 : data::window_end(*members_.front(), dimension_);
  }

  void show(int64_t first, int64_t size) const {
    if (std::ranges::any_of(wholes_, &Tensor::is_sparse)) fail("a sparse tensor cannot be batched");
    for (Tensor* member : members_) {
      data::show_window(*member, dimension_, first, std::min(size, length_ - first), in_place_);
    }
  }

  void restore() const {
    for (Tensor* member : members_) data::show_whole(*member, in_place_);
  }

  void shuffle() const {
    const Tensor order = data::permutation(length_, {});
    Tensors copies = wholes_;
    for (Tensor& copy : copies) copy = data::picked(copy, dimension_, order);
    restore();
    for (size_t i = 0; i < members_.size(); ++i) *members_[i] = copies[i];
  }

 private:
  int64_t dimension_;
  bool in_place_;  // ktorch's scripts expect every handle on a tensor to see its batch
  std::vector<Tensor*> members_;
  Tensors wholes_;
  int64_t length_ = 0;
};

// Reads (tensors;dim=0).
BatchedTensors tensors_and_dimension(Call& call, View x) {
  Reader arguments(x, call);
  const View handle = arguments.next("the first argument");
  call.object(handle);  // so that dim can be one of its names
  const int64_t dimension = arguments.done() ? 0 : arguments.need<int64_t>("dim");
  arguments.finish();
  return {call, handle, dimension};
}

template <train::PhaseOf which>
Value next_model_batch(Call& call, View x) {
  train::Phase& phase = (*lone_model(call, x)).*which;
  if (phase.data.empty()) return k::boolean(false);
  train::Phase next = phase;
  if (!next.data.selected()) next.restart();
  const bool found = next.advance();
  phase = std::move(next);
  return k::boolean(found);
}

Value next_batch(Call& call, View x) {
  if (call.find<train::ModelPointer>(x)) return next_model_batch<&train::Model::train>(call, x);
  Reader arguments(x, call);
  const View handle = arguments.next("the first argument");
  call.object(handle);  // so that the dimension can be one of its names
  const View given = arguments.next("size");
  const auto by_name = given.is_general_list() ? call.dimension_indices(given) : std::nullopt;
  const auto sizes =
      args::read<std::vector<int64_t>>(by_name ? by_name->view() : given, "size", call);
  const bool has_index = !arguments.done();
  const int64_t index = has_index ? arguments.need<int64_t>("i") : 0;
  arguments.finish();
  if (sizes.empty() || sizes.size() > 2) fail("size must be a long, or a long and a dimension");
  const int64_t size = sizes.front();
  if (size < 1) fail("size must be at least 1, got ", size);
  const BatchedTensors tensors(call, handle, sizes.size() == 2 ? sizes.back() : 0);
  if (has_index) {
    const int64_t count = data::batches_in(tensors.length(), size);
    if (index < 0 || index >= count) fail("there is no batch ", index, " among ", count);
    tensors.show(index * size, size);
    return k::null();
  }
  const int64_t first = tensors.next_row();
  const bool found = first < tensors.length();
  found ? tensors.show(first, size) : tensors.restore();
  return k::boolean(found);
}

template <train::PhaseOf which>
Value restore_model_data(Call& call, View x) {
  data::Dataset& data = ((*lone_model(call, x)).*which).data;
  data.select_all();
  return k::integer(data.empty() ? -1 : data.rows());
}

Value restore_length(Call& call, View x) {
  if (call.find<train::ModelPointer>(x)) return restore_model_data<&train::Model::train>(call, x);
  const BatchedTensors tensors = tensors_and_dimension(call, x);
  tensors.restore();
  return k::integer(tensors.length());
}

template <train::PhaseOf which>
Value restart_batches(Call& call, View x) {
  train::Phase& phase = (*lone_model(call, x)).*which;
  phase.restart();
  return k::integer(phase.data.empty() ? -1 : phase.batch_count());
}

Value shuffle_rows(Call& call, View x) {
  if (const auto* model = call.find<train::ModelPointer>(x)) {
    (*model)->train.restart();
  } else {
    tensors_and_dimension(call, x).shuffle();
  }
  return k::null();
}

Value unshuffle_rows(Call& call, View x) {
  lone_model(call, x)->train.data.unshuffle();
  return k::null();
}

}  // namespace

void add_batch_functions(Functions& functions) {
  add(functions,
      {
          {"batch", "model | (tvd;size;i?) | (tvd;size,dim;i?)",
           "Shows batch i, or the next batch; after the last, restores the whole and returns 0b.",
           next_batch},
          {"testbatch", "model", "As batch, for the test data.",
           next_model_batch<&train::Model::test>},
          {"batchinit", "model",
           "Rewinds the training data, shuffles it if asked, and returns the number of batches.",
           restart_batches<&train::Model::train>},
          {"testinit", "model", "Rewinds the test data, and returns the number of batches.",
           restart_batches<&train::Model::test>},
          {"restore", "model | tvd | (tvd;dim)", "Undoes batch, and returns the full length.",
           restore_length},
          {"testrestore", "model", "As restore, for the test data.",
           restore_model_data<&train::Model::test>},
          {"shuffle", "model | tvd | (tvd;dim)",
           "Puts all the rows in a random order; a model's only if its shuffle option is set.",
           shuffle_rows},
          {"unshuffle", "model", "Puts the training data back in the order given.", unshuffle_rows},
      });
}

}  // namespace kiln::api
