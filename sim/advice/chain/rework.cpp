#include "sim/advice/chain/rework.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "sim/launch.hpp"
#include "traces/quantity_math.hpp"

namespace portent::advice {
namespace {

constexpr std::array instruction_units{Resource::issue, Resource::fp16,    Resource::fp32,
                                       Resource::fp64,  Resource::integer, Resource::special};

struct Figures {
  std::vector<Quantity*> counts;
  std::vector<Quantity*> stand_ins;
};

Figures figures_of(Kernel& kernel, Resource resource) {
  Work& w = kernel.work;
  Utilisation& busy = kernel.observed.utilisation;
  switch (resource) {
    case Resource::issue:
      return {{&w.issued_lanes, &w.thread_instructions}, {&busy.issue, &busy.compute}};
    case Resource::fp16:
      return {{&w.fp16_flops, &w.fp16_instructions, &w.fp16_fmas}, {&busy.fp16}};
    case Resource::fp32:
      return {{&w.fp32_flops, &w.fp32_instructions, &w.fp32_fmas}, {&busy.fp32}};
    case Resource::fp64:
      return {{&w.fp64_flops, &w.fp64_instructions, &w.fp64_fmas}, {&busy.fp64, &kernel.observed.stalls.texture_queue}};
    case Resource::integer:
      return {{&w.integer_ops}, {&busy.integer}};
    case Resource::special:
      return {{&w.special_ops, &w.conversion_ops}, {&busy.special}};
    case Resource::matrix:
      return {{}, {&busy.matrix}};
    case Resource::shared:
      return {{&w.shared_requests, &w.shared_transactions, &w.shared_conflicts, &w.shared_atomic_requests}};
    case Resource::l1:
      return {{&w.l1_bytes, &w.global_load_sectors, &w.global_store_sectors, &w.local_bytes}, {&busy.l1}};
    case Resource::l2:
      return {{&w.l2_bytes, &w.l2_write_bytes}, {&busy.l2}};
    case Resource::dram:
      return {{&w.dram_bytes, &w.dram_read_bytes, &w.dram_write_bytes, &w.footprint_bytes}, {&busy.dram, &busy.memory}};
    case Resource::atomics:
      return {{&w.atomic_ops, &w.atomic_chain}};
    default:
      return {};
  }
}

void scale_each(const std::vector<Quantity*>& figures, double factor) {
  for (Quantity* figure : figures) *figure = figure->scaled(factor);
}

void scale_curve(std::vector<ReusePoint>& curve, double factor) {
  for (ReusePoint& point : curve) point.miss_bytes *= factor;
}

}  // namespace

void scale_demand(Kernel& kernel, Resource resource, double factor) {
  const Figures figures = figures_of(kernel, resource);
  scale_each(figures.counts, factor);
  scale_each(figures.stand_ins, factor);
  if (resource == Resource::l2) scale_curve(kernel.work.l1_reuse, factor);
  if (resource == Resource::dram) scale_curve(kernel.work.l2_reuse, factor);
  if (resource != Resource::matrix) return;
  for (Quantity& ops : kernel.work.matrix_ops.values) ops = ops.scaled(factor);
}

void scale_all_work(Kernel& kernel, double factor) {
  for (const Resource resource : all_resources) scale_demand(kernel, resource, factor);
  scale_global_requests(kernel, factor);
  Work& work = kernel.work;
  scale_each({&work.control_ops, &work.load_store_ops, &work.shuffle_ops, &work.barrier_ops}, factor);
}

void add_issued(Kernel& kernel, const Load& load, double lanes) {
  if (load.issue > 0) scale_demand(kernel, Resource::issue, std::max(1 + lanes / load.issue, 0.25));
}

void set_lane_utilisation(Kernel& kernel, const Load& load, double share) {
  const double factor = load.lane_utilisation / share;
  // Counts of operations are per active thread, so they stay.
  for (const Resource unit : instruction_units) scale_each(figures_of(kernel, unit).stand_ins, factor);
  kernel.work.issued_lanes = kernel.work.issued_lanes.scaled(factor);
  kernel.work.lane_utilisation = Quantity::derived(share);
  scale_demand(kernel, Resource::shared, factor);
  scale_global_requests(kernel, factor);
}

void scale_global_requests(Kernel& kernel, double factor) {
  scale_each({&kernel.work.global_load_requests, &kernel.work.global_store_requests}, factor);
}

void set_traffic(Kernel& kernel, const Load& load, const LevelBytes& bytes) {
  if (load.l1_bytes > 0) scale_demand(kernel, Resource::l1, bytes.l1 / load.l1_bytes);
  if (load.l2_bytes > 0) scale_demand(kernel, Resource::l2, bytes.l2 / load.l2_bytes);
  if (load.dram_bytes > 0) scale_demand(kernel, Resource::dram, bytes.dram / load.dram_bytes);
  // However small it is, L2 passes on no more than it gets.
  for (ReusePoint& point : kernel.work.l2_reuse) {
    point.miss_bytes = std::min(point.miss_bytes, std::max(bytes.l2, bytes.dram));
  }
}

double load_share_of(const Work& work) {
  return first_known({work.global_load_sectors / (work.global_load_sectors + work.global_store_sectors),
                      work.global_load_requests / (work.global_load_requests + work.global_store_requests),
                      work.dram_read_bytes / work.dram_bytes})
      .value_or(2.0 / 3);
}

std::optional<double> access_efficiency_of(const Work& work) {
  const Quantity loads = as_share(if_positive(work.load_efficiency));
  const Quantity stores = as_share(if_positive(work.store_efficiency));
  if (!loads && !stores) return std::nullopt;
  return std::lerp(stores.value_or(1), loads.value_or(1), load_share_of(work));
}

std::optional<double> access_width_of(const Situation& now) {
  const Load& load = now.job.load;
  const std::optional<double> efficiency = access_efficiency_of(now.kernel.work);
  if (!efficiency || !now.kernel.work.global_load_requests || load.global_lanes <= 0) return std::nullopt;
  return load.l1_bytes * *efficiency / (load.global_lanes * load.lane_utilisation);
}

void scale_grid(Kernel& kernel, double factor) {
  if (!kernel.shape.grid) return;
  const double blocks = std::clamp(std::ceil(volume(*kernel.shape.grid) * factor), 1.0, 1e18);
  kernel.shape.grid = Dim3{static_cast<std::int64_t>(blocks), 1, 1};
}

void set_block_threads(Kernel& kernel, const Load& load, int threads) {
  const double before = std::max(volume(*kernel.shape.block), 1.0);
  const double refilled = filled_share(threads, load.lane_width) / filled_share(before, load.lane_width);
  if (refilled != 1) set_lane_utilisation(kernel, load, std::min(load.lane_utilisation * refilled, 1.0));
  scale_grid(kernel, before / threads);
  kernel.shape.block = Dim3{threads, 1, 1};
  kernel.shape.shared_bytes = kernel.shape.shared_bytes.scaled(threads / before);
}

void add_registers(Kernel& kernel, const Device& device, double count) {
  const Quantity before = kernel.shape.registers;
  kernel.shape.registers = before + Quantity::derived(count);
  if (!launch_failure(kernel, device).empty()) kernel.shape.registers = before;
}

double threads_of(const Job& job) { return job.blocks * job.block.threads; }

double wave_blocks(const Job& job, const Device& device) {
  return device.settings.sms * std::max(occupancy(device.limits, job.block).blocks_per_sm, 1);
}

double filled_share(double block_threads, double lane_width) {
  return block_threads / (std::ceil(block_threads / lane_width) * lane_width);
}

std::string percent_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string bytes_text(double bytes) { return format_quantity(bytes, Dimension::bytes); }

}  // namespace portent::advice
