#include "sim/energy.hpp"

#include <algorithm>
#include <cmath>

namespace portent {
namespace {

/// Rated power per lane and clock has fallen with about this power of the process node, from 28 nm to 5 nm.
constexpr double process_exponent = 0.8;
constexpr double reference_nm = 12;
/// A matrix unit's FP16 operation costs about this share of a vector instruction: an A100 does 32 of them in the time
/// of one, at about one and a half times the power. Other precisions go with their width.
constexpr double matrix_op_cost = 0.04;
/// A multiplier of twice the width takes about four times the energy.
constexpr double fp64_extra_cost = 3;

}  // namespace

PowerPlan power_plan_of(const Load& load, double l2_bytes, double busy_sm_cycles, const Device& device,
                        const Constants& constants) {
  const double node = device.process_nm > 0 ? device.process_nm / reference_nm : 1;
  const double joules_per_pj = 1e-12 * std::pow(node, process_exponent);
  double instructions = load.issue + fp64_extra_cost * load.fp64;
  for (const Precision p : all_precisions) instructions += load.matrix[p] * matrix_op_cost * bytes_of(p) / 2;
  const double active_sm_j_per_cycle = joules_per_pj * constants.active_lane_pj * device.rates.issue;
  const bool is_stacked = device.memory_type.starts_with("HBM");
  // Memory interfaces have improved more slowly than logic.
  const double memory_joules_per_pj = std::sqrt(1e-12 * joules_per_pj);

  PowerPlan plan;
  plan.core_j = joules_per_pj *
                (instructions * constants.instruction_pj +
                 (load.shared_bytes + load.l1_bytes) * constants.on_chip_byte_pj + l2_bytes * constants.l2_byte_pj);
  plan.busy_sm_j = active_sm_j_per_cycle * busy_sm_cycles;
  plan.active_sm_j_per_mhz_s = active_sm_j_per_cycle * 1e6;
  plan.dram_j_per_byte =
      memory_joules_per_pj * (is_stacked ? constants.hbm_byte_pj : constants.gddr_byte_pj) * (1 + device.ecc_traffic);
  plan.memory_w_per_gbs = is_stacked ? 0 : memory_joules_per_pj * constants.memory_clock_pj * 1e9;
  plan.idle_w = device.ceilings.idle_power_w;
  plan.boost_mhz = std::max(device.boost_mhz, device.stock.core_mhz);
  plan.voltage_floor = constants.voltage_floor;

  return plan;
}

}  // namespace portent
