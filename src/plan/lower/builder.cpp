#include "plan/lower/builder.h"

#include <map>
#include <numeric>

#include "base/error.h"
#include "tensor/memory.h"

namespace kiln::plan {
namespace {

constexpr int64_t most_elements = 1 << 28;

int64_t in_whole_lines(int64_t floats) { return (floats + 15) / 16 * 16; }

const char* linear_engine() { return uses_libxsmm() ? "libxsmm" : kernels().name; }

// The greatest width at which places come as whole, aligned rows.
int64_t row_width_in(const std::span<const int64_t> places, int64_t source_count) {
  int64_t width = std::gcd(std::ssize(places), source_count);
  for (int64_t i = 0; i < std::ssize(places); ++i) {
    const bool follows =
        i > 0 &&
        (places[i] < 0 ? places[i - 1] < 0 : places[i - 1] >= 0 && places[i] == places[i - 1] + 1);
    if (!follows) width = std::gcd(std::gcd(width, i), std::max<int64_t>(places[i], 0));
  }
  return width;
}

}  // namespace

Linear linear_of(const Tensor& weight, const Tensor& bias, const Value& x) {
  return {.weight = weight.detach().to(at::kDouble),
          .bias = bias.defined() ? bias.detach().to(at::kDouble)
                                 : at::zeros({weight.size(0)}, at::kDouble),
          .expects_zeros = x.has_zeros};
}

Value Builder::fresh(Value like) {
  if (like.count() == 0 || like.count() > most_elements) {
    fail("a layer of a plan must give from 1 to ", most_elements, " values for an input");
  }
  like.buffer = static_cast<int>(buffer_floats_.size());
  like.has_zeros = false;
  buffer_floats_.push_back(in_whole_lines(like.count()));
  return like;
}

Value Builder::input(const Value& shape) {
  Value value = fresh(shape);
  value.has_zeros = shape.has_zeros;
  program_.inputs.push_back(value.buffer);
  return value;
}

Value Builder::emit(std::string operation, const Values& reads, Value result, Run run) {
  Dims size = result.held_sizes();
  size.erase(size.begin() + result.batch_dim);
  const bool has_weights = pending_weight_bytes_ > 0;
  Step& step = steps_.emplace_back(Step{
      .report = {path, std::move(operation), has_weights ? linear_engine() : kernels().name, size,
                 std::exchange(pending_weight_bytes_, 0), std::exchange(pending_state_bytes_, 0)},
      .write = result.buffer,
      .run = std::move(run)});
  for (const Value& read : reads) step.reads.push_back(read.buffer);
  return result;
}

Value Builder::emit_linear(std::string operation, const Values& reads, Value result, Linear linear,
                           Make make) {
  emit(std::move(operation), reads, result, nullptr);
  steps_.back().report.engine = linear_engine();
  steps_.back().linear = std::move(linear);
  steps_.back().make = std::move(make);
  return result;
}

std::shared_ptr<const Matrix> Builder::matrix(const Tensor& weight, const Tensor& bias,
                                              Matrix::Options options) {
  options.precision = precision_;
  auto packed = std::make_shared<const Matrix>(weight, bias, options, store_);
  pending_weight_bytes_ += packed->bytes();
  need_scratch(packed->scratch_floats());
  return packed;
}

void Builder::need_scratch(int64_t floats) {
  program_.scratch_floats = std::max(program_.scratch_floats, in_whole_lines(floats));
}

int64_t Builder::reserve_state(int64_t floats) {
  pending_state_bytes_ += floats * int64_t{sizeof(float)};
  return std::exchange(program_.state_floats, program_.state_floats + floats);
}

Linear* Builder::open_linear(const Value& value) {
  if (steps_.empty() || held_.contains(value.buffer)) return nullptr;
  Step& last = steps_.back();
  const bool is_open = last.make && last.write == value.buffer &&
                       last.linear.activation.function == Activation::identity;
  return is_open ? &last.linear : nullptr;
}

void Builder::note_fused(std::string_view operation, const Values& reads) {
  report().operation += text("+", operation);
  for (const Value& read : reads) steps_.back().reads.push_back(read.buffer);
}

Value Builder::gathered(std::string operation, const Value& source, const Tensor& places,
                        Value result) {
  Dims memory_order = result.order;
  memory_order.insert(memory_order.begin(), result.batch_dim);
  const Tensor flat = places.permute(memory_order).contiguous();
  const std::span all(flat.const_data_ptr<int64_t>(), flat.numel());
  const int64_t width = row_width_in(all, source.count());
  std::vector<int32_t> rows(all.size() / width);
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = static_cast<int32_t>(all[i * width] < 0 ? -1 : all[i * width] / width);
  }
  result = fresh(result);
  result.has_zeros = source.has_zeros;
  return emit(std::move(operation), {source}, result,
              [rows, width, from = source.buffer, to = result.buffer, in = source.count(),
               out = result.count(), gather = kernels().gather_rows](const Frame& frame) {
                for (int64_t i = 0; i < frame.batch; ++i) {
                  gather(frame.at(from) + i * in, width, rows.data(), std::ssize(rows), width,
                         frame.at(to) + i * out);
                }
              });
}

Value Builder::arranged(const Value& value, const Dims& order) {
  Value result = value;
  result.order = order;
  return value.lies_as(order) ? result : gathered("reorder", value, value.places(), result);
}

Value Builder::recent(const Value& value, int64_t steps) {
  Value result = value;
  result.sizes[value.time_dim] = steps;
  std::erase(result.order, value.time_dim);
  result.order.insert(result.order.begin(), std::exchange(result.time_dim, -1));
  if (steps == 1) return result;

  result = fresh(result);
  result.has_zeros = value.has_zeros;
  const int64_t width = value.count();
  const int64_t offset = reserve_state(steps * width);
  return emit("remember", {value}, result,
              [=, from = value.buffer, to = result.buffer](const Frame& frame) {
                for (int64_t i = 0; i < frame.batch; ++i) {
                  float* ring = frame.ticks[i].state + offset;
                  float* newest = ring + frame.ticks[i].number % steps * width;
                  float* oldest = std::copy_n(frame.at(from) + i * width, width, newest);
                  std::rotate_copy(ring, oldest, ring + steps * width,
                                   frame.at(to) + i * steps * width);
                }
              });
}

Value Builder::whole(const Value& value) {
  return value.is_streamed() ? recent(value, value.sizes[value.time_dim]) : value;
}

// Each buffer takes the lowest place that is free from when it is written until it is last read.
void Builder::place_buffers() {
  std::vector<size_t> last_read(buffer_floats_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    for (const int buffer : steps_[i].reads) last_read[buffer] = i;
  }
  last_read[program_.output] = steps_.size();
  program_.offsets.assign(buffer_floats_.size(), -1);
  std::map<int64_t, int> live;
  const auto place = [&](int buffer) {
    if (program_.offsets[buffer] >= 0) return;
    int64_t offset = 0;
    for (const auto& [start, other] : live) {
      if (start - offset >= buffer_floats_[buffer]) break;
      offset = start + buffer_floats_[other];
    }
    live[program_.offsets[buffer] = offset] = buffer;
    program_.buffer_floats = std::max(program_.buffer_floats, offset + buffer_floats_[buffer]);
  };
  std::ranges::for_each(program_.inputs, place);
  for (size_t i = 0; i < steps_.size(); ++i) {
    // A step may list among what it reads a buffer that it only works in.
    std::ranges::for_each(steps_[i].reads, place);
    place(steps_[i].write);
    std::erase_if(live, [&](const auto& entry) { return last_read[entry.second] <= i; });
  }
}

Program Builder::finish(const Value& output) && {
  const Value result = arranged(whole(output), output.plain_order());
  program_.output = result.buffer;
  program_.output_count = result.count();
  program_.output_size = result.sizes;
  // A stream with no window has just the one step.
  if (output.is_streamed() && output.sizes[output.time_dim] == 1) {
    program_.output_size.erase(program_.output_size.begin() + output.time_dim);
  }
  program_.output_size.erase(program_.output_size.begin() + result.batch_dim);
  place_buffers();
  for (Step& step : steps_) {
    program_.steps.push_back(step.make ? step.make(step.linear) : std::move(step.run));
    step.report.weight_bytes += std::exchange(pending_weight_bytes_, 0);
    program_.reports.push_back(std::move(step.report));
  }
  tensor::check_fits_in_memory(
      4.0 * (program_.buffer_floats + program_.scratch_floats + program_.state_floats),
      "the plan's buffers");
  return std::move(program_);
}

}  // namespace kiln::plan
