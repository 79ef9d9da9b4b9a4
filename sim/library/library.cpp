#include "sim/library.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "sim/library/tiling.hpp"

namespace portent {
namespace {

/// The side of the square GEMMs that ceilings.gemm_flops stand for.
constexpr double large_gemm_side = 4096;
constexpr double usual_head_size = 64;
/// Power goes with about the 2.5th power of the clock, as the voltage follows it.
constexpr double clock_power_exponent = 2.5;

/// An operation as matrix products.
struct CallWork {
  GemmShape shape;
  double repeats = 1;  ///< Useful FLOPs over those of the shape.
  double softmax_elements = 0;
  double bytes = 0;  ///< Inputs and outputs.

  double flops() const { return shape.flops() * repeats; }
};

bool has_shape(const Operation& operation) {
  return operation.m.value_or(0) > 0 && operation.n.value_or(0) > 0 && operation.k.value_or(0) > 0;
}

bool is_sized(const Operation& operation) { return has_shape(operation) || operation.flops.value_or(0) > 0; }

Precision precision_of_call(const Operation& operation) {
  const bool is_half = operation.uses_matrix_units.value_or(operation.kind == OperationKind::attention);
  return operation.precision.value_or(is_half ? Precision::fp16 : Precision::fp32);
}

/// A cube, or attention over sequences of 1,024 with the usual head size.
GemmShape shape_with_flops(OperationKind kind, double flops) {
  if (kind != OperationKind::attention) {
    const double side = std::max(1.0, std::cbrt(flops / 2));
    return {side, side, side};
  }
  const double length = std::clamp(std::sqrt(flops / 4 / usual_head_size), 1.0, 1024.0);
  return {length, length, usual_head_size, std::max(1.0, flops / (4 * length * length * usual_head_size))};
}

CallWork work_of_call(const Operation& operation) {
  const double flops = operation.flops.value_or(0);
  const GemmShape given =
      has_shape(operation)
          ? GemmShape{*operation.m, *operation.n, *operation.k, std::max(1.0, operation.batch.value_or(1))}
          : shape_with_flops(operation.kind, flops > 0 ? flops : 2 * std::pow(large_gemm_side, 3));
  CallWork work{given};
  double elements = given.m * given.k + given.k * given.n + given.m * given.n;
  if (operation.kind == OperationKind::attention) {
    // A block keeps its queries and walks along the keys, with two products a step. The scores never leave the SM.
    work = {{given.m, given.k, given.n, given.batch}, 2};
    elements = 2 * (given.m + given.n) * given.k;
  }
  if (flops > 0) work.repeats = flops / work.shape.flops();
  if (operation.kind == OperationKind::attention) work.softmax_elements = work.flops() / (4 * given.k);
  work.bytes = operation.bytes.value_or(elements * given.batch * bytes_of(precision_of_call(operation)));
  return work;
}

/// An exponential and about five FP32 instructions for each score. Half of it hides behind the products.
double softmax_seconds(const CallWork& work, const Device& device, const Settings& settings) {
  const double cycles = work.softmax_elements * (1 / device.rates.special + 5 / device.rates.fp32);
  return cycles / 2 / (settings.sms * settings.core_mhz * 1e6);
}

struct ComputeTime {
  double seconds = 0;     ///< At settings.core_mhz.
  double power_load = 0;  ///< The power that this would take, over the limit.
};

ComputeTime unthrottled(const CallWork& work, const LibraryPipe& pipe, const Device& device, const Settings& settings,
                        const LibraryConstants& constants) {
  const double seconds = work.repeats * tiled_seconds(work.shape, pipe, device, settings, constants) +
                         softmax_seconds(work, device, settings);
  // Energy per operation grows with the process's feature size, and with the voltage that the clock needs.
  const double joules = work.flops() * pipe.energy_pj * 1e-12 * (device.process_nm / 7) * (settings.core_mhz / 1500);
  return {seconds, joules / seconds / settings.power_limit_w};
}

double throttled_slowdown(double power_load) { return std::pow(std::max(1.0, power_load), 1 / clock_power_exponent); }

struct Shortfall {
  double slowdown = 1;
  bool is_from_power = false;
};

/// How much slower than modelled this GPU ran a large GEMM. A faster one is not believed: published figures are short
/// bursts on a cold GPU.
Shortfall measured_shortfall(Precision precision, const LibraryPipe& pipe, const Device& device,
                             const LibraryConstants& constants) {
  std::optional<double> measured = device.ceilings.gemm_flops[precision];
  if (!measured && precision == Precision::bf16 && pipe.resource == Resource::matrix)
    measured = device.ceilings.gemm_flops[Precision::fp16];
  if (!measured && precision == Precision::fp16 && device.rates.matrix[Precision::bf16] == pipe.peak_per_clock) {
    measured = device.ceilings.gemm_flops[Precision::bf16];
  }
  if (!measured) return {};
  const CallWork large{{large_gemm_side, large_gemm_side, large_gemm_side}};
  const ComputeTime model = unthrottled(large, pipe, device, device.stock, constants);
  const double slowdown = large.flops() / *measured / (model.seconds * throttled_slowdown(model.power_load));
  return {std::max(1.0, slowdown), model.power_load > 0.8};
}

/// Operands are read again once the blocks of them that half of L2 can hold are used up (Hong and Kung's bound).
double library_dram_seconds(const CallWork& work, Precision precision, const Device& device, const Settings& settings) {
  const double element_bytes = bytes_of(precision);
  const double cache_bytes = std::max(settings.l2_mib / device.l2_partitions, settings.l3_mib) * mebi / 2;
  const double reread_bytes = work.flops() * element_bytes / std::sqrt(cache_bytes / element_bytes);
  return std::max(work.bytes, reread_bytes) /
         (device.ceilings.dram_bytes * settings.bandwidth_gbs / device.stock.bandwidth_gbs);
}

}  // namespace

std::optional<LibraryTime> library_time(const Operation& operation, const Device& device, const Settings& settings,
                                        const LibraryConstants& constants) {
  if (operation.kind == OperationKind::communication) return std::nullopt;
  const Precision precision = precision_of_call(operation);
  const LibraryPipe pipe = library_pipe(device, precision, constants);
  const CallWork work = work_of_call(operation);
  const ComputeTime compute = unthrottled(work, pipe, device, settings, constants);
  const Shortfall shortfall = measured_shortfall(precision, pipe, device, constants);

  const double power_slowdown = settings.clock_is_fixed ? 1
                                                        : throttled_slowdown(compute.power_load) *
                                                              (shortfall.is_from_power ? shortfall.slowdown : 1);
  LibraryTime time{.pipe = pipe.resource, .precision = pipe.precision, .has_size = is_sized(operation)};
  time.core_mhz = settings.core_mhz / power_slowdown;
  time.compute_s = compute.seconds * power_slowdown * (shortfall.is_from_power ? 1 : shortfall.slowdown);
  time.dram_s = library_dram_seconds(work, precision, device, settings);
  // Loads overlap arithmetic well but not wholly: a 4-norm.
  time.time_s = std::sqrt(std::hypot(time.compute_s * time.compute_s, time.dram_s * time.dram_s)) +
                device.ceilings.launch_interval_s;
  time.share_of_peak = work.flops() / (time.time_s * pipe.peak_per_clock * settings.sms * settings.core_mhz * 1e6);
  return time;
}

Operation sized_to_time(Operation operation, double time_s, const Device& device, const Settings& settings,
                        const LibraryConstants& constants) {
  if (operation.kind == OperationKind::communication || is_sized(operation)) return operation;
  // Bisection on the logarithm of the FLOPs, to about 1%.
  double low = 1e4;
  double high = 1e17;
  for (int step = 0; step < 12; ++step) {
    operation.flops = Quantity::derived(std::sqrt(low * high));
    (library_time(operation, device, settings, constants)->time_s < time_s ? low : high) = *operation.flops;
  }
  return operation;
}

}  // namespace portent
