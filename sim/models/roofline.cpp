// The roofline of Williams, Waterman and Patterson: max(FLOPs / peak, DRAM bytes / bandwidth), on datasheet figures.

#include "sim/roofline.hpp"

#include "sim/baseline.hpp"
#include "sim/ceilings.hpp"

namespace portent {
namespace {

void add_counted_flops(std::optional<double>& sum, double& slot, const Quantity& flops) {
  if (!flops) return;
  slot = *flops;
  sum = sum.value_or(0) + *flops;
}

/// Fills the gaps with the least that the operation must do: 2 m n k FLOPs, and each matrix moved once.
void add_operation_work(RooflineWork& work, const Operation& call) {
  const Precision precision = call.precision.value_or(Precision::fp32);
  const bool has_shape = call.m && call.n && call.k;
  const double batch = call.batch.value_or(1);
  if (work.flops <= 0.0 && (call.flops || has_shape)) {
    work.flops = call.flops ? *call.flops : 2 * *call.m * *call.n * *call.k * batch;
    const bool is_vector_precision = precision == Precision::fp32 || precision == Precision::fp64;
    (call.uses_matrix_units.value_or(!is_vector_precision) ? work.matrix_flops : work.vector_flops)[precision] =
        *work.flops;
    work.uses_shape = true;
  }
  if (!work.dram_bytes && (call.bytes || has_shape)) {
    work.dram_bytes = call.bytes
                          ? *call.bytes
                          : (*call.m * *call.k + *call.k * *call.n + *call.m * *call.n) * batch * bytes_of(precision);
    work.uses_shape = true;
  }
}

Estimate roofline_on_target(const Question& question, Explanation* explanation) {
  const RooflineWork work = roofline_work(kernel_on_target(question));
  if (work.flops <= 0.0 && work.dram_bytes <= 0.0)
    return no_estimate("the profile counts neither FLOPs nor DRAM bytes");
  const double bandwidth = peak_bandwidth(question.target.settings);
  const double compute_s = flop_time_s(work, question.target);

  add_term(explanation, "FLOPs", Dimension::count, work.flops);
  add_term(explanation, "peak FLOPs per second", Dimension::count,
           compute_s > 0 ? std::optional(*work.flops / compute_s) : std::nullopt);
  add_term(explanation, "DRAM bytes", Dimension::bytes, work.dram_bytes);
  add_term(explanation, "peak bandwidth", Dimension::bytes_per_second, bandwidth);
  add_assumption(explanation, "the kernel reaches the datasheet's peak, and moves the same DRAM bytes on every GPU");
  if (work.uses_shape) add_assumption(explanation, "work that no counter covers is the least that the shapes demand");
  if (!work.flops) add_assumption(explanation, "FLOPs are unknown and do not limit the kernel");
  if (!work.dram_bytes) add_assumption(explanation, "DRAM bytes are unknown and do not limit the kernel");
  return compute_or_dram(compute_s, work.dram_bytes.value_or(0) / bandwidth, question.target);
}

}  // namespace

RooflineWork roofline_work(const Kernel& kernel) {
  const Work& counted = kernel.work;
  RooflineWork work{.dram_bytes = counted.dram_bytes.optional()};
  add_counted_flops(work.flops, work.vector_flops[Precision::fp16], counted.fp16_flops);
  add_counted_flops(work.flops, work.vector_flops[Precision::fp32], counted.fp32_flops);
  add_counted_flops(work.flops, work.vector_flops[Precision::fp64], counted.fp64_flops);
  for (const Precision precision : all_precisions) {
    add_counted_flops(work.flops, work.matrix_flops[precision], counted.matrix_ops[precision]);
  }
  if (kernel.operation) add_operation_work(work, *kernel.operation);
  if (!work.dram_bytes && counted.footprint_bytes) {
    work.dram_bytes = *counted.footprint_bytes;
    work.uses_shape = true;
  }
  return work;
}

double flop_time_s(const RooflineWork& work, const Device& device) {
  double time_s = 0;
  for (const Precision precision : all_precisions) {
    if (work.vector_flops[precision] > 0) time_s += work.vector_flops[precision] / vector_peak_flops(device, precision);
    if (work.matrix_flops[precision] > 0) time_s += work.matrix_flops[precision] / matrix_peak_flops(device, precision);
  }
  return time_s;
}

Model roofline_model() {
  return {"roofline", "The larger of FLOPs over peak and DRAM bytes over bandwidth",
          [](const Question& question, Explanation* explanation) {
            return answer_with(roofline_on_target, question, explanation);
          }};
}

}  // namespace portent
