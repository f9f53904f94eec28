#include "train/distributed/replica.h"

#include "nn/kind.h"
#include "tensor/random_state.h"

namespace kiln::train {
namespace {

void pack_tensor(data::Packer& packer, const Tensor& tensor) {
  packer.put(tensor.defined());
  if (!tensor.defined()) return;
  const Tensor plain = tensor.detach().to_dense().cpu().resolve_conj().resolve_neg().contiguous();
  packer.put(plain.scalar_type());
  packer.put_all(plain.sizes());
  packer.put_all(
      std::string_view(static_cast<const char*>(plain.const_data_ptr()), plain.nbytes()));
}

Tensor unpack_tensor(data::Unpacker& unpacker) {
  if (!unpacker.get<bool>()) return {};
  const auto type = unpacker.get<at::ScalarType>();
  Tensor tensor = at::empty(unpacker.get_all<std::vector<int64_t>>(), type);
  unpacker.get_all<std::string>().copy(static_cast<char*>(tensor.data_ptr()), tensor.nbytes());
  return tensor;
}

void broadcast_tensors_in_place(World& world, std::string_view what, const NamedTensors& tensors) {
  std::vector<std::string> lines;
  lines.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) {
    lines.push_back(text(name, " as ", tensor_summary(tensor),
                         tensor.defined() && tensor.requires_grad() ? ", with gradients" : ""));
  }
  world.agree(what, lines);
  const at::NoGradGuard no_grad;
  for (const auto& [name, tensor] : tensors) {
    if (!tensor.defined()) continue;
    const Tensor from_root = world.broadcast(tensor.to_dense(), 0, name);
    // Equal tensors are not copied, so a read-only tensor is an error only if it differs.
    if (world.is_root() || from_root.equal(tensor.to_dense())) continue;
    tensor.copy_(tensor.is_sparse() ? from_root.to_sparse(tensor.sparse_dim()) : from_root);
  }
}

Tensor root_random_state(World& world) {
  return world.broadcast(tensor::random_state(), 0, "the random state");
}

double sum_of_first(const std::vector<World::Numbers>& all) {
  double sum = 0;
  for (const World::Numbers& numbers : all) sum += numbers[0];
  return sum;
}

}  // namespace

void broadcast_model(World& world, const Model& model) {
  if (world.is_alone()) return;
  NamedTensors all = model.module->all_parameters();
  std::unordered_map<const void*, std::string> names;
  for (const auto& [name, tensor] : all) names[tensor.unsafeGetTensorImpl()] = name;
  for (const auto& [name, buffer] : model.module->all_buffers()) all.add(name, buffer);
  std::vector<std::string> optimized;
  for (const optim::Group& group : model.optimizer->groups) {
    for (const auto& [tensor, state] : group.parameters) {
      std::string& name = names[tensor.unsafeGetTensorImpl()];
      if (name.empty()) all.add(name = text("parameter ", optimized.size()), tensor);
      optimized.push_back(text(name, " in group ", &group - model.optimizer->groups.data()));
      for (const auto& [slot, value] : state) all.add(text("the ", slot, " of ", name), value);
    }
  }
  world.agree("what is optimized", optimized);
  broadcast_tensors_in_place(world, "the model's tensors", all);
  // With half precision, gradients are added up before they are unscaled.
  data::Packer scale;
  scale.put(*model.scale);
  *model.scale =
      data::Unpacker(world.broadcast_bytes("the loss scale", scale.bytes)).get<LossScale>();
}

void broadcast_random_state(World& world) {
  if (world.is_alone()) return;
  tensor::set_random_state(root_random_state(world));
}

data::Communicator peers_in(World& world, std::string what) {
  return {world.rank(), world.size(), std::bind_front(&World::gather, &world, std::move(what))};
}

bool normalizes_by_batch(nn::Module& module) {
  return std::ranges::any_of(module.nodes(), [](const nn::Node& node) {
    return node.module->kind().has(nn::Trait::batch_norm);
  });
}

Replica::Replica(World& world, const Model& model) : world_(world), model_(model) {}

Step::Job Replica::shared(Step::Job job) {
  if (world_.is_alone()) return job;
  job.before_backward = [this, layout = std::string()](double weight) mutable {
    // q code can freeze, add or cast parameters between one batch and the next.
    const Tensors parameters = model_.optimizer->parameters();
    data::Packer now;
    data::Packer identities;
    for (const Tensor& parameter : parameters) {
      now.put_all(parameter.sizes());
      now.put(parameter.scalar_type());
      now.put(parameter.device().type());
      now.put(parameter.requires_grad() && parameter.is_leaf());
      identities.put(parameter.device().index());
    }
    const std::string latest = now.bytes + identities.bytes;
    if (!buckets_ || latest != layout) buckets_.emplace(world_, parameters);
    layout = latest;
    const double all = sum_of_first(
        world_.barrier(text("a backward pass over parameters ", fingerprint(now.bytes)), {weight}));
    buckets_->open();
    return all;
  };
  job.after_backward = [this](Tensor& loss) {
    if (buckets_) buckets_->close();
    // A rank whose backward pass failed also reports it here, before any rank takes the step.
    loss.fill_(sum_of_first(world_.barrier("the end of a backward pass", {loss.item<double>()})));
  };
  return job;
}

void Replica::seed_by_rank() {
  if (world_.is_alone()) return;
  const Tensor state = root_random_state(world_);
  if (world_.is_root()) return;
  const std::string_view bytes(static_cast<const char*>(state.const_data_ptr()), state.nbytes());
  tensor::set_seed(fingerprint(bytes) + world_.rank());
}

void Replica::finish() {
  if (world_.is_alone()) return;
  broadcast_tensors_in_place(world_, "the model's buffers", model_.module->all_buffers());
  broadcast_random_state(world_);
}

BatchResult whole_result(World& world, const BatchResult& own, bool with_rows) {
  data::Packer packer;
  pack_tensor(packer, own.loss);
  packer.put(own.weight);
  for (const Tensors* side : {&own.outputs, &own.targets}) {
    pack_tensor(packer, with_rows && !side->empty() ? side->front() : Tensor());
  }
  BatchResult whole;
  Tensors outputs;
  Tensors targets;
  double total = 0;
  for (const std::string& bytes : world.gather("a batch's metrics", packer.bytes)) {
    data::Unpacker unpacker(bytes);
    const Tensor loss = unpack_tensor(unpacker);
    if (!loss.defined()) continue;
    const auto weight = unpacker.get<std::optional<double>>();
    if (weight != 0) total += loss.item<double>() * weight.value_or(1);
    if (weight) whole.weight = whole.weight.value_or(0) + *weight;
    whole.loss = at::full({}, total / whole.weight.value_or(1), loss.options());
    for (Tensors* parts : {&outputs, &targets}) {
      if (Tensor part = unpack_tensor(unpacker); part.defined()) parts->push_back(std::move(part));
    }
  }
  if (!outputs.empty()) whole.outputs = {at::cat(outputs)};
  if (!targets.empty()) whole.targets = {at::cat(targets)};
  return whole;
}

Tensor root_tensor(World& world, std::string_view what, const Tensor& own) {
  data::Packer packer;
  if (world.is_root()) pack_tensor(packer, own);
  const std::string bytes = world.broadcast_bytes(what, std::move(packer.bytes));
  data::Unpacker unpacker(bytes);
  return unpack_tensor(unpacker);
}

}  // namespace kiln::train
