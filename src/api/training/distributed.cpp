// Joining other processes, and the collectives.
#include "api/function.h"
#include "api/inspection/workflow_options.h"
#include "args/signature.h"
#include "tensor/dtype.h"
#include "train/distributed/world.h"

namespace kiln::api {
namespace {

using train::World;

struct JoinOptions {
  double timeout = 600;
};

Value world_to_q(const World& world) {
  k::Dictionary position;
  position.add("rank", k::integer(world.rank())).add("size", k::integer(world.size()));
  position.add("localrank", k::integer(world.local_rank()));
  return std::move(position).finish();
}

Value join_world(Call& call, View given) {
  const auto options = join_signature().read<JoinOptions>(given, call);
  if (World::current()->is_connected()) fail("this process has already joined: leave first");
  const std::chrono::milliseconds timeout(std::llround(options.timeout * 1000));
  World::current() = std::make_shared<World>(train::Membership::from_environment(), timeout);
  return world_to_q(*World::current());
}

void check_takes_nothing(Call& call, View given) {
  if (!given.is_nothing()) call.mismatch("the argument", "::", given);
}

Value leave_world(Call& call, View given) {
  check_takes_nothing(call, given);
  std::exchange(World::current(), std::make_shared<World>())->close("this rank has left");
  return k::null();
}

Value describe_world(Call& call, View given) {
  check_takes_nothing(call, given);
  return world_to_q(*World::current());
}

Value await_world(Call& call, View given) {
  World& world = *World::current();
  world.run_collectively([&] {
    check_takes_nothing(call, given);
    world.barrier("barrier");
  });
  return k::null();
}

// A bad argument on one rank is an error on all of them.
template <Tensor (*collective)(Call&, World&, const Tensor&)>
Value run_collective(Call& call, View given) {
  World& world = *World::current();
  Tensor result;
  world.run_collectively([&] { result = collective(call, world, call.tensor(given, "the data")); });
  return call.answer(std::move(result));
}

Tensor reduce_over_ranks(Call& call, World& world, const Tensor& own) {
  struct Named {
    std::string_view name;
    train::Reduction reduction;
  };
  using enum train::Reduction;
  static constexpr Named reductions[] = {{"sum", sum}, {"mean", sum}, {"min", min}, {"max", max}};
  const auto name = args::read<std::string>(call.argument(1), "the reduction", call);
  const train::Reduction reduction = find_named(reductions, "reduction", name).reduction;
  world.barrier(text("allreduce (", name, ") of ", train::tensor_summary(own)));
  if (name != "mean") return world.all_reduce(own, reduction);
  const bool is_integer = at::isIntegralType(own.scalar_type(), true);
  // Half precision would overflow in the sum.
  const auto wide = is_integer ? at::kDouble : at::promote_types(own.scalar_type(), at::kFloat);
  const Tensor mean = world.all_reduce(tensor::cast(own, wide), sum) / world.size();
  return is_integer ? mean : mean.to(own.scalar_type());
}

Tensor broadcast_to_ranks(Call& call, World& world, const Tensor& own) {
  const auto root = args::read<int64_t>(call.argument(1), "the rank", call);
  if (root < 0 || root >= world.size()) {
    fail("the rank must be from 0 to ", world.size() - 1, ", got ", root);
  }
  return world.broadcast(own, static_cast<int>(root));
}

Tensor gather_from_ranks(Call&, World& world, const Tensor& own) { return world.all_gather(own); }

}  // namespace

const args::Signature& join_signature() {
  static const args::Signature signature = args::describe<JoinOptions>({
      args::option("timeout", &JoinOptions::timeout, "the seconds that a rank waits for another")
          .at_least(0.1)
          .at_most(1e6),
  });
  return signature;
}

void add_distributed_functions(Functions& functions) {
  add(functions,
      {{"join", "[] | opts",
        "Connects to the processes that torchrun's variables name. The one option is timeout.",
        join_world},
       {"leave", "[]", "Closes the connections that join opened.", leave_world},
       {"world", "[]", "This process's rank, the number of ranks, and its rank on this machine.",
        describe_world, Access::reads},
       {"barrier", "[]", "Waits for every rank.", await_world},
       {"allreduce", "[x;`sum] | [x;`mean] | [x;`min] | [x;`max]",
        "Combines the ranks' arrays or tensors, item by item.", run_collective<reduce_over_ranks>,
        Access::changes, 2},
       {"broadcastfrom", "[x;rank]", "Gives every rank the array or tensor of one.",
        run_collective<broadcast_to_ranks>, Access::changes, 2},
       {"allgather", "x", "Stacks the ranks' arrays or tensors, in order of rank.",
        run_collective<gather_from_ranks>}});
}

}  // namespace kiln::api
