// The fields of each struct in a plan's file, in order. A change here is a new format version.
#pragma once

#include "plan/archive.h"
#include "plan/plan.h"

namespace kiln::plan {

// An enumeration that is stored by name.
template <class Archive, class Enum>
void transfer_named(Archive& archive, Enum& value, const char* (*name_of)(Enum),
                    Enum (*named)(std::string_view)) {
  std::string name = Archive::reads ? "" : name_of(value);
  archive(name);
  if (Archive::reads) value = named(name);
}

void transfer(auto& archive, data::Type& x) {
  transfer_named(archive, x, data::type_name, data::type_named);
}
void transfer(auto& archive, data::Method& x) {
  transfer_named(archive, x, data::method_name, data::method_named);
}
void transfer(auto& archive, data::Output& x) {
  transfer_named(archive, x, data::output_name, data::output_named);
}
void transfer(auto& archive, data::Roles& x) {
  archive(x.x, x.y, x.by, x.time, x.weight, x.window, x.encode, x.nulls, x.scaleby, x.mincount,
          x.partial, x.outputs);
}
void transfer(auto& archive, data::Field& x) {
  archive(x.column, x.type, x.width, x.method, x.origin, x.mean, x.deviation, x.categories,
          x.constants, x.constant_code, x.percentiles, x.group_scales, x.moments);
}
void transfer(auto& archive, data::Encoding& x) {
  archive(x.roles, x.features, x.targets, x.output, x.mean_weight, x.training_rows, x.quantiles,
          x.groups);
}

void transfer(auto& archive, runtime::Activation& x) { archive(x.function, x.a, x.b, x.c); }
// The buffers are placed again when the plan is loaded.
void transfer(auto& archive, runtime::Buffer& x) { archive(x.count, x.constants); }
void transfer(auto& archive, runtime::RowTable& x) { archive(x.width, x.rows); }
void transfer(auto& archive, runtime::GatherStep& x) { archive(x.from, x.table); }
void transfer(auto& archive, runtime::JoinStep::Stretch& x) { archive(x.from, x.start, x.count); }
void transfer(auto& archive, runtime::JoinStep& x) { archive(x.stretches); }
void transfer(auto& archive, runtime::LinearStep& x) {
  archive(x.from, x.patches, x.groups, x.weights, x.bias, x.addend, x.activation, x.expects_zeros);
}
void transfer(auto&, runtime::Instruction::Choose&) {}
void transfer(auto&, runtime::Instruction::FromIndices&) {}
void transfer(auto& archive, runtime::Instruction& x) { archive(x.operation, x.arguments); }
void transfer(auto& archive, runtime::ElementwiseStep::Operand& x) {
  archive(x.from, x.start, x.is_scalar);
}
void transfer(auto& archive, runtime::ElementwiseStep& x) { archive(x.operands, x.instructions); }
void transfer(auto& archive, runtime::PoolStep& x) { archive(x.from, x.table, x.taps, x.factors); }
void transfer(auto& archive, runtime::NormalizeStep& x) {
  archive(x.from, x.eps, x.scale, x.shift);
}
void transfer(auto& archive, runtime::SoftmaxStep& x) {
  archive(x.from, x.width, x.factor, x.as_log);
}
void transfer(auto& archive, runtime::ProductStep::Matrices& x) {
  archive(x.from, x.starts, x.stride);
}
void transfer(auto& archive, runtime::ProductStep& x) {
  archive(x.left, x.right, x.rows, x.inner, x.columns, x.is_transposed);
}
void transfer(auto& archive, runtime::LookupStep& x) { archive(x.from, x.width, x.table); }
void transfer(auto& archive, runtime::InterpolateStep& x) {
  archive(x.from, x.features, x.knots, x.values);
}
void transfer(auto& archive, runtime::RecurrentStep& x) {
  archive(x.from, x.repeats_input, x.first_state, x.first_projection, x.cell, x.activation,
          x.weights, x.bias, x.width, x.steps, x.order, x.gives_cell, x.state, x.delay);
}
void transfer(auto& archive, runtime::RingBufferStep::Stretch& x) { archive(x.start, x.count); }
void transfer(auto& archive, runtime::RingBufferStep& x) {
  archive(x.from, x.start, x.width, x.steps, x.state, x.delay, x.stretches, x.written, x.read);
}
void transfer(auto&, runtime::ExternalStep&) {}  // `save` and `load` both refuse these
void transfer(auto& archive, runtime::Step& x) { archive(x.work, x.to, x.phase); }
// The rest of a report depends on the processor, and is filled in when the program is bound.
void transfer(auto& archive, runtime::StepReport& x) {
  archive(x.module, x.operation, x.size, x.state_bytes, x.parameters);
}
void transfer(auto& archive, runtime::Program& x) {
  archive(x.buffers, x.weights, x.steps, x.reports, x.inputs, x.outputs, x.state_floats,
          x.precisions.weights, x.precisions.arithmetic);
}

void transfer(auto& archive, Port& x) { archive(x.name, x.size, x.is_index); }
void transfer(auto& archive, Interface& x) { archive(x.inputs, x.outputs, x.window); }
void transfer(auto& archive, Leap& x) { archive(x.amount, x.is_span); }
void transfer(auto& archive, Options& x) {
  archive(x.columns, x.skips_bad_rows, x.leap, x.max_groups, x.measures_drift);
}
void transfer(auto& archive, Time& x) { archive(x.ticks, x.type); }
void transfer(auto& archive, Clock& x) { archive(x.last, x.rows, x.leaping_rows, x.leaping_ticks); }
void transfer(auto& archive, Counts& x) {
  archive(x.scored, x.early, x.nulls, x.late, x.leaps, x.unseen, x.forgotten, x.swaps);
}

}  // namespace kiln::plan
