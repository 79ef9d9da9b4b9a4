#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "microbench/benchmarks/chains.hpp"
#include "microbench/benchmarks/reads.hpp"
#include "microbench/kernels/constants.hpp"
#include "microbench/measure/architecture.hpp"
#include "microbench/workloads/workload.hpp"

// What one warp waits for on an idle GPU. Cycles are event times at the clock that was read, since the GPUs' own cycle
// counters differ in rate and width.
namespace portent::microbench {
namespace {

void measure_chain_latency(Session& session, const ChainKernel& kernel, const char* name, Role role, int threads) {
  const ChainRun::Timed timed = ChainRun(session, kernel).time(1, threads, Power::skip);
  session.report.results.push_back(
      {name, cycles_of(session, timed.timing) / timed.steps_per_thread, role, timed.timing});
}

void measure_instruction_latencies(Session& session) {
  const int warp = session.gpu.info().warp_size;
  measure_chain_latency(session, {"fp32", 1, fp32_end}, "arithmetic_latency_cycles", Role::figure, warp);
  measure_chain_latency(session, {"fp64", 1, fp64_end}, "fp64_latency_cycles", Role::figure, warp);
  measure_chain_latency(session, {"int_mad", 1, mad_end}, "int_mad_latency_cycles", Role::detail, warp);
  measure_chain_latency(session, {"special", 1, root_end}, "special_latency_cycles", Role::figure, warp);
  measure_chain_latency(session, {"shared", 1, table_end}, "shared_latency_cycles", Role::figure, warp);
  measure_chain_latency(session, {"barrier", 1, fp32_end}, "barrier_latency_cycles", Role::figure, block_threads);
}

/// No prefetcher can follow it.
std::vector<std::uint32_t> random_order(int count) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0U);
  Random random;
  for (int i = count - 1; i > 0; --i) std::swap(order[i], order[random.word() % (i + 1)]);
  return order;
}

/// The time of a chase less that of the same launch with no steps, which only warms the caches.
void add_chase(Session& session, Curve& curve, int count) {
  const int trips = std::max(128, count / (64 * steps_per_trip));  // At least as long as the warming.
  const int steps = trips * steps_per_trip;
  Gpu& gpu = session.gpu;
  gpu.start_afresh();
  const std::vector<std::uint32_t> order = random_order(count);
  const std::size_t bytes = order.size() * node_bytes;
  const BufferIndex nodes = gpu.allocate(bytes);
  const BufferIndex order_buffer = allocate_copy(gpu, to_bytes(order));
  const BufferIndex end = gpu.allocate(sizeof(std::uint32_t));
  gpu.execute({"link_nodes", {blocks_for(count, block_threads)}, {block_threads}, {nodes, order_buffer, count}});
  Launch chase{"chase_nodes", {1}, {1024}, {end, nodes, order_buffer, count, trips}};
  gpu.execute(chase);
  check_result(chase.kernel, element_at<std::uint32_t>(read_back(gpu, end, 4), 0), order[steps % count]);
  const Timing with_steps = time_launch(session, chase, Power::skip);
  chase.arguments.back() = 0;
  Timing steps_alone = with_steps;
  steps_alone.seconds.median -= time_launch(session, chase, Power::skip).seconds.median;
  if (steps_alone.seconds.median <= 0) throw std::runtime_error("a pointer chase took no time");
  add_point(curve, {static_cast<double>(bytes) / 1024, cycles_of(session, steps_alone) / steps}, with_steps);
}

void add_level(Session& session, const Curve& curve, const std::string& name, const std::optional<Plateau>& plateau) {
  if (!plateau) {
    session.report.omissions.push_back({name + "_latency_cycles", "the latency curve has no plateau for it"});
    return;
  }
  Result latency{name + "_latency_cycles", plateau->level, Role::figure};
  latency.timing.reading.throttled = curve.throttled;
  session.report.results.push_back(latency);
  if (name != "dram") session.report.results.push_back({name + "_found_mib", plateau->last_x / 1024});
}

void measure_memory_latency(Session& session) {
  const GpuInfo& gpu = session.gpu.info();
  const std::size_t l2_bytes = assumed_l2_bytes(gpu);
  const std::size_t largest = std::min(large_array_bytes(gpu), may_have_l3(gpu) ? std::size_t{1} << 30 : 12 * l2_bytes);
  Curve curve{"memory_latency", "footprint_kib", "cycles"};
  // Two points an octave, from 2 KiB.
  for (int point = 0; std::exp2(11 + point / 2.0) <= static_cast<double>(largest); ++point) {
    add_chase(session, curve, static_cast<int>(std::exp2(11 + point / 2.0)) / node_bytes);
  }
  session.report.curves.push_back(curve);
  const MemoryLevels levels = find_memory_levels(curve.points, static_cast<double>(l2_bytes) / 1024, may_have_l3(gpu));
  add_level(session, curve, "l1", levels.l1);
  add_level(session, curve, "l2", levels.l2);
  if (may_have_l3(gpu)) add_level(session, curve, "l3", levels.l3);
  add_level(session, curve, "dram", levels.dram);
}

/// The gap between transactions that leave one SM for L2: one for a coalesced request, otherwise one for each lane.
void measure_departure(Session& session) {
  const GpuInfo& gpu = session.gpu.info();
  const BufferIndex data = filled_buffer(session.gpu, large_array_bytes(gpu));
  const std::size_t bytes = std::min(assumed_l2_bytes(gpu) / 3, large_array_bytes(gpu));
  const auto gap = [&](const char* name, int threads, int stride, int lanes_per_transaction) {
    const TimedReads reads = time_reads(session, data, {"read_words", 4, bytes, 1, threads, stride}, Power::skip);
    const double cycles = cycles_of(session, reads.timing) / reads.loads * lanes_per_transaction;
    session.report.results.push_back({name, cycles, Role::figure, reads.timing});
  };
  gap("coalesced_departure_cycles", 1024, 1, gpu.warp_size);
  gap("uncoalesced_departure_cycles", 128, node_bytes / 4, 1);
}

}  // namespace

std::vector<Benchmark> latency_benchmarks() {
  return {{"instruction_latency", measure_instruction_latencies},
          {"memory_latency", measure_memory_latency},
          {"departure", measure_departure}};
}

}  // namespace portent::microbench
