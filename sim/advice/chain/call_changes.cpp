#include "sim/advice/chain/call_changes.hpp"

#include <algorithm>
#include <utility>

#include "sim/operations/operation.hpp"

namespace portent::advice {
namespace {

CallWork work_by_shape(Operation call) {
  call.flops = call.bytes = {};
  return work_of(call);
}

template <class Change>
Kernel with_changed_call(Kernel kernel, const Change& change) {
  Operation& call = *kernel.operation;
  const CallWork before = work_by_shape(call);
  change(call);
  const CallWork after = work_by_shape(call);
  call.flops = call.flops.scaled(after.flops / before.flops);
  call.bytes = call.bytes.scaled(after.bytes / before.bytes);
  return kernel;
}

void scale_shape(Operation& call, double factor) {
  const double batch = std::max(call.batch.value_or(1), 1.0);
  const bool shares_weights = call.kind != OperationKind::attention && (call.kind != OperationKind::gemm || batch == 1);
  // What the batch cannot take, as it stays whole sequences, goes to the rows.
  const double least_batch = std::min(call.heads.value_or(1), batch);
  const double new_batch = shares_weights ? batch : std::max(batch * factor, least_batch);
  call.batch = Quantity::derived(new_batch);
  call.m = Quantity::derived(std::max(*call.m * factor * batch / new_batch, 1.0));
}

}  // namespace

Kernel with_call_precision(Kernel kernel, Precision precision, bool uses_matrix_units) {
  return with_changed_call(std::move(kernel), [&](Operation& call) {
    call.precision = precision;
    call.uses_matrix_units = uses_matrix_units;
    if (stored_bytes_of(call) >= bytes_of(precision)) call.stored_precision.reset();
  });
}

Kernel with_stored_precision(Kernel kernel, Precision precision) {
  return with_changed_call(std::move(kernel), [&](Operation& call) {
    const bool is_narrower = bytes_of(precision) < bytes_of(precision_of(call));
    call.stored_precision = is_narrower ? std::optional(precision) : std::nullopt;
  });
}

Kernel with_scaled_call(Kernel kernel, double factor) {
  if (factor == 1) return kernel;
  Operation& call = *kernel.operation;
  if (has_shape(call))
    return with_changed_call(std::move(kernel), [&](Operation& shaped) { scale_shape(shaped, factor); });
  if (is_sized(call)) {
    call.flops = Quantity::derived(std::max(*call.flops * factor, 1.0));
    call.bytes = call.bytes.scaled(factor);
  } else {
    call.batch = Quantity::derived(call.batch.value_or(1) * factor);
  }
  return kernel;
}

}  // namespace portent::advice
