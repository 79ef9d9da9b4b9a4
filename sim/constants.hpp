#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace portent {

/// The constants of `replay` that calibration fits. constant_specs() gives each one's meaning, unit and bounds.
struct Constants {
  double launch_cycles = 0;
  double launch_cycles_per_sm = 0;
  double pipe_efficiency = 0;
  double fp64_conversions = 0;
  double l1_efficiency = 0;
  double cache_efficiency = 0;
  double far_partition_cost = 0;
  double l2_capacity_share = 0;
  double l2_retention = 0;
  double overlap = 0;
  double memory_overlap = 0;
  double occupancy_benefit = 0;
  double latency_transfer = 0;
  double dram_latency_on_chip = 0;
  double queue_share = 0;
  double surprise_decay = 0;
  double hidden_queue_share = 0;
  double library_efficiency_transfer = 0;
  double library_vector_pj = 0;
  double library_long_row_penalty = 0;
  double library_small_tile_cost = 0;
  double library_operand_cost = 0;
  double typical_loads_in_flight = 0;
  double instruction_pj = 0;
  double on_chip_byte_pj = 0;
  double l2_byte_pj = 0;
  double hbm_byte_pj = 0;
  double gddr_byte_pj = 0;
  double active_lane_pj = 0;
  double memory_clock_pj = 0;
  double voltage_floor = 0;
  double power_transfer = 0;
  double spread_per_change = 0;
  double spread_per_disagreement = 0;
  double spread_new_architecture = 0;
  double spread_per_generation = 0;
  double spread_new_vendor = 0;
  double spread_without_stalls = 0;
  double spread_of_library = 0;
};

/// Each part is fitted to its own measurements, in this order.
enum class ModelPart : std::uint8_t { time, power, interval };

struct ConstantSpec {
  std::string_view name;
  double Constants::* member;
  ModelPart part;
  double prior;  ///< Where a fit starts, and what it is weakly pulled to.
  double low;
  double high;
  std::string_view unit;
  std::string_view meaning;
};

std::span<const ConstantSpec> constant_specs();

/// Every constant at its prior.
Constants prior_constants();

/// The text of a constants file, with each constant's meaning as a comment.
std::string constants_to_toml(const Constants& constants);
/// Reads one. Throws Error for a constant that is unknown, absent or out of its bounds.
Constants parse_constants(const std::string& file_name, std::string_view text);

}  // namespace portent
