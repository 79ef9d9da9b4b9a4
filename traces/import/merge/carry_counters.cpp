#include "traces/import/merge/carry_counters.hpp"

#include <algorithm>

#include "traces/coverage.hpp"
#include "traces/fields.hpp"

namespace portent {
namespace {

constexpr double same_duration_within = 0.03;

/// Figures of Work that do not grow with its amount.
constexpr std::array work_ratios{
    &Work::lane_width, &Work::lane_utilisation, &Work::load_efficiency, &Work::store_efficiency,
    &Work::ilp,        &Work::loads_in_flight,  &Work::sampling_error};

void derive_scaled(Quantity& figure, double factor) {
  if (figure) figure = Quantity::derived(*figure * factor);
}

void rescale_share(Quantity& share, double factor) {
  if (share) share = Quantity::derived(std::min(*share * factor, 1.0));
}

/// `per_second` and `per_cycle` are the factors by which the same work has become denser.
void rescale_utilisation(Utilisation& utilisation, double per_second, double per_cycle) {
  const bool dram_is_busiest = utilisation.dram && *utilisation.dram >= 0.99 * utilisation.memory.value_or(0);
  for (const auto& field : utilisation_fields) {
    const bool on_memory_clock =
        field.member == &Utilisation::dram || (field.member == &Utilisation::memory && dram_is_busiest);
    rescale_share(utilisation.*field.member, on_memory_clock ? per_second : per_cycle);
  }
}

void fill_figure(Quantity& figure, const Quantity& other) {
  if (!figure) figure = other;
}

}  // namespace

Kernel with_work_scaled(Kernel kernel, double factor) {
  if (factor == 1) return kernel;
  for (const auto& field : work_fields) {
    if (std::ranges::count(work_ratios, field.member) == 0) derive_scaled(kernel.work.*field.member, factor);
  }
  for (Quantity& operations : kernel.work.matrix_ops.values) derive_scaled(operations, factor);
  kernel.work.l1_reuse.clear();
  kernel.work.l2_reuse.clear();
  derive_scaled(kernel.observed.duration_s, factor);
  return kernel;
}

Kernel retimed(Kernel kernel, double duration_s, std::optional<double> usual_core_mhz) {
  Observation& observed = kernel.observed;
  const double before_s = observed.duration_s.value_or(0);
  observed.duration_s = Quantity::measured(duration_s);
  if (before_s <= 0 || duration_s <= 0 || before_s == duration_s) return kernel;

  const double per_second = before_s / duration_s;
  double per_cycle = per_second;
  if (observed.core_mhz && usual_core_mhz && *observed.core_mhz < locked_below_usual_clock * *usual_core_mhz &&
      per_second > 1 + same_duration_within) {
    per_cycle *= *observed.core_mhz / *usual_core_mhz;
    observed.core_mhz = Quantity::derived(*usual_core_mhz);
    observed.power_w = {};
  }
  rescale_utilisation(observed.utilisation, per_second, per_cycle);
  derive_scaled(observed.ipc, per_cycle);
  derive_scaled(observed.warp_cycles_per_instruction, 1 / per_cycle);
  return kernel;
}

void fill_absent_figures(Kernel& kernel, const Kernel& other) {
  if (!kernel.shape.grid) kernel.shape.grid = other.shape.grid;
  if (!kernel.shape.block) kernel.shape.block = other.shape.block;
  for (const auto& field : shape_fields) fill_figure(kernel.shape.*field.member, other.shape.*field.member);
  for_each_work_figure(kernel, other, fill_figure);
  for_each_observed_figure(kernel, other, fill_figure);
  if (kernel.work.l1_reuse.empty()) kernel.work.l1_reuse = other.work.l1_reuse;
  if (kernel.work.l2_reuse.empty()) kernel.work.l2_reuse = other.work.l2_reuse;
  kernel.work.depends_on_made_up_data |= other.work.depends_on_made_up_data;
  kernel.observed.cold_caches |= other.observed.cold_caches;
  if (other.operation && !(kernel.operation && kernel.operation->m)) kernel.operation = other.operation;
}

}  // namespace portent
