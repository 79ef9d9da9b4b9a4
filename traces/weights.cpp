#include "traces/weights.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/units.hpp"
#include "sim/operations/operation.hpp"

namespace portent {
namespace {

/// Bytes of the weights that one launch multiplies by; 0 for a kernel that is no layer of known shape.
double weight_bytes_of(const Kernel& kernel) {
  if (!kernel.operation || !kernel.operation->m || !kernel.operation->n || !kernel.operation->k) return 0;
  Operation call = *kernel.operation;
  const double matrix_bytes = *call.n * *call.k * stored_bytes_of(call);
  if (call.kind == OperationKind::gemm) return call.batch.value_or(1) == 1 && call.precision ? matrix_bytes : 0;
  if (call.kind != OperationKind::moe) return 0;
  // An expert has three matrices, and a kernel that states its FLOPs multiplies by only some.
  const double own_flops = work_of(call).flops;
  call.flops = {};
  return 3 * matrix_bytes * call.experts.value_or(1) * own_flops / work_of(call).flops;
}

bool has_kind(const Kernel& kernel, OperationKind kind) { return kernel.operation && kernel.operation->kind == kind; }

/// The launches with weights on one GPU, in their order.
std::vector<const Kernel*> layers_in_order(const Trace& trace) {
  // A router scores the experts of all GPUs, and only the weights' own shape tells how many are on this one.
  const bool is_spread = std::ranges::any_of(trace.kernels, communicates);
  std::vector<const Kernel*> layers;
  std::optional<std::int16_t> gpu;
  for (const Event& event : trace.timeline->events) {
    if (event.kind != EventKind::kernel || event.gpu != gpu.value_or(event.gpu)) continue;
    gpu = event.gpu;
    const Kernel& kernel = trace.kernels[static_cast<std::size_t>(event.kernel)];
    if (weight_bytes_of(kernel) > 0 && !(is_spread && kernel.operation->experts.is_derived()))
      layers.push_back(&kernel);
  }
  return layers;
}

double launched_weight_bytes(const std::vector<Kernel>& kernels) {
  double bytes = 0;
  for (const Kernel& kernel : kernels) bytes += weight_bytes_of(kernel) * static_cast<double>(kernel.launches);
  return bytes;
}

}  // namespace

Quantity least_weight_bytes(const Trace& trace) {
  const auto attends = [](const Kernel& kernel) { return has_kind(kernel, OperationKind::attention); };
  if (!trace.timeline || std::ranges::none_of(trace.kernels, attends)) return {};
  const std::vector<const Kernel*> layers = layers_in_order(trace);
  if (layers.empty()) return {};
  const auto width = [](const Kernel* layer) { return *layer->operation->n; };
  const double widest = width(std::ranges::max(layers, {}, width));
  std::vector<double> passes;
  double sum = 0;
  for (const Kernel* layer : layers) {
    sum += weight_bytes_of(*layer);
    if (width(layer) == widest) passes.push_back(std::exchange(sum, 0));
  }
  // The profile may have begun in the middle of the first.
  const double least = *std::min_element(passes.begin() + (passes.size() > 1 ? 1 : 0), passes.end());
  const std::optional<double> memory_gib = trace.reference.memory_gib;
  return memory_gib && least > *memory_gib * gibi ? Quantity() : Quantity::derived(least);
}

Quantity memory_needed(const Trace& trace, const std::vector<Kernel>& launched) {
  const double profiled = trace.peak_memory_bytes.is_derived() ? launched_weight_bytes(trace.kernels) : 0;
  return trace.peak_memory_bytes.scaled(profiled > 0 ? launched_weight_bytes(launched) / profiled : 1);
}

}  // namespace portent
