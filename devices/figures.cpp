#include "devices/figures.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "base/units.hpp"

// A member's path is written once, so that its name in Device::provenance cannot drift from the struct.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PORTENT_FIGURE(key, member, ...)                                                     \
  Figure {                                                                                   \
    key, #member, [](Device& device) -> Figure::Slot { return &device.member; }, __VA_ARGS__ \
  }
#define PORTENT_PRECISION_FIGURE(key, member, precision, ...)                                                         \
  Figure {                                                                                                            \
    key, #member "." #precision, [](Device& device) -> Figure::Slot { return &device.member[Precision::precision]; }, \
        __VA_ARGS__                                                                                                   \
  }
#define PORTENT_CALL_FIGURE(kind, key, member, ...)                                                         \
  Figure {                                                                                                  \
    "library_" #kind "_" key, "library." #kind "." #member,                                                 \
        [](Device& device) -> Figure::Slot { return &device.library[CallClass::kind].member; }, __VA_ARGS__ \
  }
#define PORTENT_CALL_FIGURES(kind)                                                                                    \
  PORTENT_CALL_FIGURE(kind, "least_us", least_s, 1e-6, 0.01, 1000),                                                   \
      PORTENT_CALL_FIGURE(kind, "gflops", flops, 1e9, 0.1, 1e10),                                                     \
      PORTENT_CALL_FIGURE(kind, "sustained_gflops", sustained_flops, 1e9, 0.1, 1e10),                                 \
      PORTENT_CALL_FIGURE(kind, "gbs", dram_bytes, 1e9, 0.5, 2e5),                                                    \
      PORTENT_CALL_FIGURE(kind, "tile_us", tile_s, 1e-6, 0, 1000),                                                    \
      PORTENT_CALL_FIGURE(kind, "hunger", hunger, 1, 0, 100), PORTENT_CALL_FIGURE(kind, "passes", passes, 1, 0, 100), \
      PORTENT_CALL_FIGURE(kind, "scatter", scatter, 1, 0, 10)
// NOLINTEND(bugprone-macro-parentheses)

namespace portent {

const std::vector<Figure>& all_figures() {
  // Key, member, unit, lowest, highest.
  static const std::vector<Figure> figures{
      PORTENT_FIGURE("year", year, 1, 2000, 2100),
      PORTENT_FIGURE("process_nm", process_nm, 1, 0.1, 200),
      PORTENT_FIGURE("base_mhz", base_mhz, 1, 50, 2e4),
      PORTENT_FIGURE("boost_mhz", boost_mhz, 1, 50, 2e4),
      PORTENT_FIGURE("bus_bits", bus_bits, 1, 8, 1e6),
      PORTENT_FIGURE("ecc_traffic", ecc_traffic, 1, 0, 1),
      PORTENT_FIGURE("l2_partitions", l2_partitions, 1, 1, 256),
      PORTENT_FIGURE("l2_mhz", l2_mhz, 1, 0, 2e4),
      PORTENT_FIGURE("core_mhz", stock.core_mhz, 1, 50, 2e4),
      PORTENT_FIGURE("mem_mhz", stock.mem_mhz, 1, 50, 1e5),
      PORTENT_FIGURE("bandwidth_gbs", stock.bandwidth_gbs, 1, 1, 2e5),
      PORTENT_FIGURE("sms", stock.sms, 1, 1, 1e5),
      PORTENT_FIGURE("l2_mib", stock.l2_mib, 1, 0.01, 1e4),
      PORTENT_FIGURE("l3_mib", stock.l3_mib, 1, 0, 1e5),
      PORTENT_FIGURE("power_limit_w", stock.power_limit_w, 1, 1, 2e4),
      PORTENT_FIGURE("memory_gib", stock.memory_gib, 1, 0.1, 1e4),
      PORTENT_FIGURE("host_link_gbs", stock.host_link_gbs, 1, 0.1, 1e4),
      PORTENT_FIGURE("link_gbs", stock.link_gbs, 1, 0.1, 1e5),
      PORTENT_FIGURE("node_gpus", stock.node_gpus, 1, 1, 1e5),
      PORTENT_FIGURE("network_gbs", stock.network_gbs, 1, 0.01, 1e5),
      PORTENT_FIGURE("issue_per_clock", rates.issue, 1, 0.1, 8192),
      PORTENT_FIGURE("fp16_per_clock", rates.fp16, 1, 0.1, 8192),
      PORTENT_FIGURE("fp32_per_clock", rates.fp32, 1, 0.1, 8192),
      PORTENT_FIGURE("fp32_packed_per_clock", rates.fp32_packed, 1, 0.1, 8192),
      PORTENT_FIGURE("fp64_per_clock", rates.fp64, 1, 0.1, 8192),
      PORTENT_FIGURE("special_per_clock", rates.special, 1, 0.1, 8192),
      PORTENT_FIGURE("conversion_per_clock", rates.conversion, 1, 0.1, 8192),
      PORTENT_FIGURE("int_add_per_clock", rates.int_add, 1, 0.1, 8192),
      PORTENT_FIGURE("int_mad_per_clock", rates.int_mad, 1, 0.1, 8192),
      PORTENT_FIGURE("shuffle_per_clock", rates.shuffle, 1, 0.1, 8192),
      PORTENT_FIGURE("load_store_per_clock", rates.load_store, 1, 0.1, 8192),
      PORTENT_FIGURE("shared_bytes_per_clock", rates.shared_bytes, 1, 0.1, 8192),
      PORTENT_FIGURE("l1_bytes_per_clock", rates.l1_bytes, 1, 0.1, 8192),
      PORTENT_PRECISION_FIGURE("matrix_fp64_per_clock", rates.matrix, fp64, 1, 0, 1e7),
      PORTENT_PRECISION_FIGURE("matrix_fp32_per_clock", rates.matrix, fp32, 1, 0, 1e7),
      PORTENT_PRECISION_FIGURE("matrix_tf32_per_clock", rates.matrix, tf32, 1, 0, 1e7),
      PORTENT_PRECISION_FIGURE("matrix_fp16_per_clock", rates.matrix, fp16, 1, 0, 1e7),
      PORTENT_PRECISION_FIGURE("matrix_bf16_per_clock", rates.matrix, bf16, 1, 0, 1e7),
      PORTENT_PRECISION_FIGURE("matrix_fp8_per_clock", rates.matrix, fp8, 1, 0, 1e7),
      PORTENT_PRECISION_FIGURE("matrix_int8_per_clock", rates.matrix, int8, 1, 0, 1e7),
      PORTENT_PRECISION_FIGURE("matrix_fp4_per_clock", rates.matrix, fp4, 1, 0, 1e7),
      PORTENT_FIGURE("mma_sync_share", rates.mma_sync_share, 1, 0, 1),
      PORTENT_FIGURE("warp_size", limits.warp_size, 1, 8, 128),
      PORTENT_FIGURE("sub_partitions", limits.sub_partitions, 1, 1, 64),
      PORTENT_FIGURE("max_warps", limits.max_warps, 1, 1, 1024),
      PORTENT_FIGURE("max_blocks", limits.max_blocks, 1, 1, 1024),
      PORTENT_FIGURE("max_threads_per_block", limits.max_threads_per_block, 1, 32, 16384),
      PORTENT_FIGURE("registers", limits.registers, 1, 1024, 1e7),
      PORTENT_FIGURE("max_registers_per_thread", limits.max_registers_per_thread, 1, 16, 4096),
      PORTENT_FIGURE("max_registers_per_block", limits.max_registers_per_block, 1, 1024, 1e7),
      PORTENT_FIGURE("register_unit", limits.register_unit, 1, 1, 8192),
      PORTENT_FIGURE("shared_kib", limits.shared_bytes, kibi, 1, 8192),
      PORTENT_FIGURE("max_shared_kib_per_block", limits.max_shared_bytes_per_block, kibi, 1, 8192),
      PORTENT_FIGURE("shared_unit_bytes", limits.shared_unit_bytes, 1, 1, 16384),
      PORTENT_FIGURE("reserved_shared_bytes_per_block", limits.reserved_shared_bytes_per_block, 1, 0, 16384),
      PORTENT_FIGURE("l1_kib", limits.l1_bytes, kibi, 1, 8192),
      PORTENT_FIGURE("l1_includes_shared", limits.l1_includes_shared, 1, 0, 1),
      PORTENT_FIGURE("one_warp_blocks_are_unlimited", limits.one_warp_blocks_are_unlimited, 1, 0, 1),
      PORTENT_FIGURE("arithmetic_latency_cycles", latencies.arithmetic, 1, 0.5, 1e4),
      PORTENT_FIGURE("fp64_latency_cycles", latencies.fp64, 1, 0.5, 1e4),
      PORTENT_FIGURE("special_latency_cycles", latencies.special, 1, 0.5, 1e4),
      PORTENT_FIGURE("shared_latency_cycles", latencies.shared, 1, 0.5, 1e4),
      PORTENT_FIGURE("l1_latency_cycles", latencies.l1, 1, 0.5, 1e4),
      PORTENT_FIGURE("l2_latency_cycles", latencies.l2, 1, 0.5, 1e4),
      PORTENT_FIGURE("l3_latency_cycles", latencies.l3, 1, 0, 1e4),
      PORTENT_FIGURE("dram_latency_cycles", latencies.dram, 1, 0.5, 1e4),
      PORTENT_FIGURE("barrier_latency_cycles", latencies.barrier, 1, 0.5, 1e4),
      PORTENT_FIGURE("coalesced_departure_cycles", latencies.coalesced_departure, 1, 0.01, 1e4),
      PORTENT_FIGURE("uncoalesced_departure_cycles", latencies.uncoalesced_departure, 1, 0.01, 1e4),
      PORTENT_FIGURE("fp16_gflops", ceilings.fp16_flops, 1e9, 0.1, 1e8),
      PORTENT_FIGURE("fp32_gflops", ceilings.fp32_flops, 1e9, 0.1, 1e8),
      PORTENT_FIGURE("fp64_gflops", ceilings.fp64_flops, 1e9, 0.1, 1e8),
      PORTENT_FIGURE("int_mad_giops", ceilings.int_mad_ops, 1e9, 0.1, 1e8),
      PORTENT_FIGURE("int_add_giops", ceilings.int_add_ops, 1e9, 0.1, 1e8),
      PORTENT_FIGURE("shared_gops", ceilings.shared_accesses, 1e9, 0.1, 1e8),
      PORTENT_FIGURE("dram_gbs", ceilings.dram_bytes, 1e9, 0.5, 2e5),
      PORTENT_FIGURE("l2_gbs", ceilings.l2_bytes, 1e9, 0.5, 1e7),
      PORTENT_FIGURE("l3_gbs", ceilings.l3_bytes, 1e9, 0, 1e7),
      PORTENT_FIGURE("launch_latency_us", ceilings.launch_latency_s, 1e-6, 0.01, 1000),
      PORTENT_FIGURE("launch_interval_us", ceilings.launch_interval_s, 1e-6, 0.01, 1000),
      PORTENT_FIGURE("idle_power_w", ceilings.idle_power_w, 1, 0.1, 1e4),
      PORTENT_PRECISION_FIGURE("gemm_fp64_gflops", ceilings.gemm_flops, fp64, 1e9, 0.1, 1e10),
      PORTENT_PRECISION_FIGURE("gemm_fp32_gflops", ceilings.gemm_flops, fp32, 1e9, 0.1, 1e10),
      PORTENT_PRECISION_FIGURE("gemm_tf32_gflops", ceilings.gemm_flops, tf32, 1e9, 0.1, 1e10),
      PORTENT_PRECISION_FIGURE("gemm_fp16_gflops", ceilings.gemm_flops, fp16, 1e9, 0.1, 1e10),
      PORTENT_PRECISION_FIGURE("gemm_bf16_gflops", ceilings.gemm_flops, bf16, 1e9, 0.1, 1e10),
      PORTENT_PRECISION_FIGURE("gemm_fp8_gflops", ceilings.gemm_flops, fp8, 1e9, 0.1, 1e10),
      PORTENT_PRECISION_FIGURE("gemm_int8_gflops", ceilings.gemm_flops, int8, 1e9, 0.1, 1e10),
      PORTENT_PRECISION_FIGURE("gemm_fp4_gflops", ceilings.gemm_flops, fp4, 1e9, 0.1, 1e10),

      PORTENT_FIGURE("long_row_drift", library.long_row_drift, 1, 0, 10),
      PORTENT_FIGURE("aliased_row_kib", library.aliased_row_bytes, kibi, 0, 1e6),
      PORTENT_CALL_FIGURES(gemm),
      PORTENT_CALL_FIGURES(gemm8),
      PORTENT_CALL_FIGURES(prefill),
      PORTENT_CALL_FIGURES(decode),
      PORTENT_CALL_FIGURES(moe),
      PORTENT_FIGURE("link_switch", links.has_switch, 1, 0, 1),
      PORTENT_FIGURE("link_switch_reduces", links.switch_reduces, 1, 0, 1),
      PORTENT_FIGURE("link_mesh", links.is_mesh, 1, 0, 1),
      PORTENT_FIGURE("coherent_host", links.is_coherent, 1, 0, 1),
      PORTENT_FIGURE("module_dies", links.module_dies, 1, 1, 16),
      PORTENT_FIGURE("collective_share", links.share, 1, 0.01, 2),
      PORTENT_FIGURE("collective_least_us", links.least_s, 1e-6, 0.1, 1000),
      PORTENT_FIGURE("collective_scatter", links.scatter, 1, 0, 10),
      PORTENT_FIGURE("kernel_error", checks.kernel_error, 1, 0, 100),
      PORTENT_FIGURE("thin_kernel_error", checks.thin_kernel_error, 1, 0, 100),
  };
  return figures;
}

const Figure* find_figure(std::string_view key) {
  static const auto by_key = [] {
    std::unordered_map<std::string_view, const Figure*> index;
    for (const Figure& figure : all_figures()) index.emplace(figure.key, &figure);
    return index;
  }();
  const auto found = by_key.find(key);
  return found == by_key.end() ? nullptr : found->second;
}

bool counts_whole_things(const Figure& figure) {
  return figure.key == "sms" || figure.key == "node_gpus" || figure.key == "module_dies" || figure.key == "year" ||
         figure.key == "l2_partitions" || (figure.path.starts_with("limits.") && figure.unit == 1);
}

std::optional<double> value_of(const Device& device, const Figure& figure) {
  // The slot is only read, so one accessor serves both directions.
  const auto held = std::visit([](const auto* slot) { return std::optional<double>(*slot); },
                               figure.slot(const_cast<Device&>(device)));
  if (!held || (*held == 0 && provenance_of(device, figure) == nullptr)) return std::nullopt;
  return *held / figure.unit;
}

void set_figure(Device& device, const Figure& figure, double value, Provenance provenance) {
  const auto store = [held = value * figure.unit]<class T>(T* slot) {
    if constexpr (std::is_integral_v<T>) {
      *slot = static_cast<T>(std::lround(held));
    } else {
      *slot = held;
    }
  };
  std::visit(store, figure.slot(device));
  device.provenance.insert_or_assign(std::string(figure.path), std::move(provenance));
}

const Provenance* provenance_of(const Device& device, const Figure& figure) {
  const auto found = device.provenance.find(std::string(figure.path));
  return found == device.provenance.end() ? nullptr : &found->second;
}

std::string_view name_of(Origin origin) {
  constexpr std::array<std::string_view, 4> names{"datasheet", "measured", "estimated", "inherited"};
  return names[static_cast<std::size_t>(origin)];
}

std::string_view name_of(Vendor vendor) { return vendor == Vendor::nvidia ? "nvidia" : "amd"; }

std::optional<int> compute_capability(std::string_view architecture) {
  if (!architecture.starts_with("sm_")) return std::nullopt;
  int capability = 0;
  std::from_chars(architecture.data() + 3, architecture.data() + architecture.size(), capability);
  return capability;
}

const Figure& known_figure(std::string_view key, std::string_view what, const Location& where) {
  if (const Figure* figure = find_figure(key)) return *figure;
  std::vector<std::string> keys;
  keys.reserve(all_figures().size());
  for (const Figure& figure : all_figures()) keys.emplace_back(figure.key);
  throw Error(where, fmt::format("unknown {} {}", what, quote(key)),
              suggestion(key, keys, "`portent devices show h100-sxm` lists the keys"));
}

}  // namespace portent

#undef PORTENT_CALL_FIGURE
#undef PORTENT_CALL_FIGURES
#undef PORTENT_FIGURE
#undef PORTENT_PRECISION_FIGURE
