#include "sim/baselines/etpm.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/baselines/baseline.hpp"
#include "sim/baselines/warp_work.hpp"

namespace portent {
namespace {

/// An instruction takes its unit's time or an issue slot, whichever is longer. What no class counts takes a slot.
std::vector<InstructionClass> instruction_classes(const WarpWork& work, const Device& device) {
  const Load& load = work.job.load;
  const Latencies& latency = device.latencies;
  const double slot = device.limits.warp_size / device.rates.issue;
  const double per_lane = work.instructions / std::max(load.issue, 1.0);
  std::vector<InstructionClass> classes;
  double others = work.instructions;
  const auto add_class = [&](Resource unit, double count, double cycles) {
    if (count <= 0) return;
    classes.push_back({unit, count, std::max(work.cycles[unit] / count, slot), cycles});
    others -= count;
  };
  add_class(Resource::fp16, load.fp16 / 2 * per_lane, latency.arithmetic);
  add_class(Resource::fp32, load.fp32 * per_lane, latency.arithmetic);
  add_class(Resource::fp64, load.fp64 * per_lane, latency.fp64);
  add_class(Resource::integer, load.integer * per_lane, latency.arithmetic);
  add_class(Resource::special, (load.special + load.conversion) * per_lane, latency.special);
  add_class(Resource::shared, load.shared_lanes * per_lane, latency.shared);
  // Matrix work is counted in operations, not instructions; it enters as one instruction as long as all of it.
  if (work.cycles[Resource::matrix] > 0) classes.push_back({Resource::matrix, 1, work.cycles[Resource::matrix], 0});
  classes.push_back({Resource::issue, std::max(others, 0.0), slot, latency.arithmetic});
  return classes;
}

EtpmInputs etpm_inputs(const WarpWork& work, const Device& device, double core_mhz) {
  const Load& load = work.job.load;
  const double all_requests = std::max(work.warps * work.requests, 1.0);
  const double asked_bytes = std::max({load.l1_bytes, load.l2_bytes, work.dram_bytes, 1.0});
  const double latency = std::lerp(device.latencies.l1, device.latencies.l2, load.l2_bytes / asked_bytes) +
                         work.dram_bytes / asked_bytes * (dram_latency_cycles(device, core_mhz) - device.latencies.l2);
  // A request passes the SM's L1, and then the caches that all SMs share.
  const auto [cache_cycles, slowest_cache] =
      std::max({std::pair(work.cycles[Resource::l1] * work.warps, Resource::l1),
                std::pair(work.plan.l2_cycles * work.active_sms, Resource::l2),
                std::pair(work.l3_s * core_mhz * 1e6 * work.active_sms, Resource::l3)});
  return {.classes = instruction_classes(work, device),
          .ilp = work.job.ilp,
          .requests = all_requests / work.warps,
          .loads_in_flight = work.job.loads_in_flight,
          .latency = latency,
          .departure = cache_cycles / all_requests,
          .slowest_cache = slowest_cache,
          .request_bytes = work.dram_bytes / all_requests,
          .bytes_per_cycle = work.dram_bytes_per_s / (core_mhz * 1e6),
          .resident_warps = work.resident_warps,
          .active_sms = work.active_sms,
          .rounds = work.rounds,
          .barrier_cycles = work.barriers * device.latencies.barrier,
          .launch_cycles = work.plan.launch_cycles};
}

/// Time and energy at one clock.
struct EtpmRun {
  double core_mhz = 0;
  EtpmInputs inputs;
  EtpmResult result;
  double time_s = 0;
  double standing_j = 0;  ///< Idle power and that of the active SMs, over the time.
  double on_chip_j = 0;   ///< Instructions, and bytes in shared memory, L1 and L2.
  double dram_j = 0;

  double power_w() const { return (standing_j + on_chip_j + dram_j) / time_s; }
};

EtpmRun run_etpm_at(const WarpWork& work, const Device& device, double core_mhz) {
  EtpmRun run{core_mhz, etpm_inputs(work, device, core_mhz)};
  run.result = etpm(run.inputs);
  run.time_s = run.result.cycles / (core_mhz * 1e6);
  const PowerPlan& power = work.plan.power;
  const double voltage = voltage_squared(power, core_mhz);
  const double active_w =
      voltage * (power.active_sm_j_per_cycle * 1e6 * work.active_sms + power.awake_w / power.boost_mhz) * core_mhz;
  run.standing_j = (power.idle_w + power.memory_w_per_gbs * device.settings.bandwidth_gbs + active_w) * run.time_s;
  run.on_chip_j = voltage * (power.core_j + power.l2_j_per_byte * work.plan.l2_bytes);
  run.dram_j = work.dram_bytes * power.dram_j_per_byte;
  return run;
}

/// The highest clock, by bisection, at which the board keeps to its limit.
EtpmRun run_etpm_within_limit(const WarpWork& work, const Device& device) {
  const Settings& settings = device.settings;
  EtpmRun run = run_etpm_at(work, device, settings.core_mhz);
  if (settings.clock_is_fixed || run.power_w() <= settings.power_limit_w) return run;
  double low = std::min<double>(work.plan.power.least_mhz, settings.core_mhz);
  double high = settings.core_mhz;
  for (int step = 0; step < 16; ++step) {
    const double middle = (low + high) / 2;
    (run_etpm_at(work, device, middle).power_w() > settings.power_limit_w ? high : low) = middle;
  }
  return run_etpm_at(work, device, low);
}

void explain_etpm(const EtpmRun& run, Explanation* explanation) {
  const auto term = [&](std::string_view name, double value) { add_term(explanation, name, Dimension::count, value); };
  term("resident warps (N)", run.inputs.resident_warps);
  term("rounds (R)", run.inputs.rounds);
  term("requests per warp (m)", run.inputs.requests);
  term("cycles of latency (L)", run.inputs.latency);
  term("loads in flight per warp", run.inputs.loads_in_flight);
  term("requests in flight per SM (Q)", run.result.in_flight);
  term("memory cycles of a round (Tmem)", run.result.memory_cycles);
  term("instruction-level parallelism", run.inputs.ilp);
  term("compute cycles of a round (Tcomp)", run.result.compute_cycles);
  term("cycles of a round that do not overlap", run.result.exposed_cycles);
  term("barrier cycles of a round", run.inputs.barrier_cycles);
  add_term(explanation, "clock", Dimension::hertz, run.core_mhz * 1e6);
  add_term(explanation, "energy of idle and active SMs", Dimension::joules, run.standing_j);
  add_term(explanation, "energy of instructions and caches", Dimension::joules, run.on_chip_j);
  add_term(explanation, "energy of DRAM traffic", Dimension::joules, run.dram_j);
}

Estimate etpm_on_target(const Question& question, Explanation* explanation) {
  const std::optional<WarpWork> work = warp_work_of(question, explanation);
  if (!work) return no_warp_work();
  if (!kernel_on_target(question).work.ilp)
    add_assumption(explanation, "independent instructions and loads are typical");
  const EtpmRun run = run_etpm_within_limit(*work, question.target);
  explain_etpm(run, explanation);

  const EtpmResult& result = run.result;
  const double seconds_per_cycle = run.time_s / result.cycles;
  Estimate estimate{.time_s = run.time_s, .power_w = run.power_w(), .core_mhz = run.core_mhz};
  for (const Resource unit : sm_units)
    estimate.demand_s[unit] = work->rounds * result.class_cycles[unit] * seconds_per_cycle;
  const Resource busiest = std::ranges::max(sm_units, {}, [&](Resource unit) { return result.class_cycles[unit]; });
  estimate.demand_s[result.memory_limit] = work->rounds * result.memory_cycles * seconds_per_cycle;
  estimate.demand_s[Resource::launch] = estimate.share_s[Resource::launch] =
      run.inputs.launch_cycles * seconds_per_cycle;
  const Resource larger = result.memory_cycles > result.compute_cycles ? result.memory_limit : busiest;
  estimate.share_s[larger] = run.time_s - estimate.share_s[Resource::launch];
  estimate.bound = estimate.share_s[larger] >= estimate.share_s[Resource::launch] ? larger : Resource::launch;
  return estimate;
}

}  // namespace

EtpmResult etpm(const EtpmInputs& in) {
  EtpmResult result;
  result.in_flight = in.resident_warps * in.loads_in_flight;
  const auto limit_by = [&](Resource resource, double cycles_per_request) {
    if (result.in_flight * cycles_per_request <= in.latency) return;
    result.in_flight = in.latency / cycles_per_request;
    result.memory_limit = resource;
  };
  limit_by(in.slowest_cache, in.departure);
  limit_by(Resource::dram, in.request_bytes * in.active_sms / in.bytes_per_cycle);
  result.memory_cycles = in.resident_warps * in.requests * in.latency / result.in_flight;

  for (const InstructionClass& one : in.classes) {
    const double cycles =
        in.resident_warps * one.count * std::max(one.issue_gap, one.latency / (in.resident_warps * in.ilp));
    result.class_cycles[one.unit] += cycles;
    result.compute_cycles += cycles;
  }
  const auto [smaller, larger] = std::minmax(result.memory_cycles, result.compute_cycles);
  result.exposed_cycles = smaller / in.resident_warps;
  result.cycles = in.rounds * (larger + result.exposed_cycles + in.barrier_cycles) + in.launch_cycles;
  return result;
}

Model etpm_model() {
  return {"etpm", "Memory and computation sub-models with energy, after Luo and Suda", published<etpm_on_target>};
}

}  // namespace portent
