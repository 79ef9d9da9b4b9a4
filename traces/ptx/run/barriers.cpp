#include "traces/ptx/run/barriers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "traces/ptx/link/control_flow.hpp"
#include "traces/ptx/run/warp.hpp"

namespace portent::ptx {
namespace {

const Path& waiting_path(const Warp& warp) { return warp.frames.back().paths.front(); }
const Instruction& awaited(const Warp& warp) { return warp.frames.back().routine->code[waiting_path(warp).at]; }

[[noreturn]] void fail_at_barrier(Cluster& cluster, Block& block, Warp& waiting, const std::string& cause) {
  fault({cluster.launch, cluster, block, waiting}, awaited(waiting), first_lane(waiting_path(waiting).lanes),
        "waits at a barrier that not all threads reach: " + cause,
        "move the barrier out of the condition, or check the block's size");
}

/// Threads that return early do not hold up a barrier, on a GPU or here. Threads that go round it, into the code that
/// it protects, make the result undefined.
void check_absent_threads(Cluster& cluster, Block& block, Warp& waiting) {
  std::int64_t live = 0;
  for (Warp& warp : block.warps) {
    live += std::popcount(warp.live);
    const Mask gone = std::exchange(warp.last_store_lanes, 0) & ~warp.live;
    if (gone == 0 || warp.last_store->order < awaited(waiting).order) continue;
    if (!leads_to(*waiting.frames.back().routine, awaited(waiting), *warp.last_store)) continue;
    fail_at_barrier(cluster, block, waiting,
                    fmt::format("{} went round it to line {} and ended",
                                thread_name(cluster.launch, block, warp, first_lane(gone)), warp.last_store->line));
  }
  if (static_cast<double>(live) < volume(cluster.launch.block))
    cluster.counts.remark(Remark::partial_barrier, awaited(waiting).line);
}

bool is_complete(const Block& block, std::size_t id) {
  const Barrier& barrier = block.barriers[id];
  if (barrier.expected_threads != 0) return barrier.arrived_warps * warp_lanes >= barrier.expected_threads;
  const auto running = std::ranges::count_if(block.warps, [](const Warp& warp) { return warp.live != 0; });
  return std::cmp_greater_equal(barrier.arrived_warps, running);
}

void open_barrier(Cluster& cluster, Block& block, std::size_t id) {
  Barrier& barrier = block.barriers[id];
  bool is_checked = barrier.expected_threads != 0 || cluster.launch.host != nullptr;
  for (Warp& warp : block.warps) {
    if (!warp.is_waiting || barrier_of(warp, waiting_path(warp)) != id) continue;
    if (!std::exchange(is_checked, true)) check_absent_threads(cluster, block, warp);
    pass_barrier(warp, barrier);
  }
  barrier = {};
}

}  // namespace

void release_barriers(Cluster& cluster, Block& block) {
  for (std::size_t id = 0; id < cluster_barrier; ++id) {
    if (block.barriers[id].arrived_warps != 0 && is_complete(block, id)) open_barrier(cluster, block, id);
  }
  const auto has_waiters = [](const Block& one) { return one.barriers[cluster_barrier].arrived_warps != 0; };
  const auto is_ready = [](const Block& one) { return is_complete(one, cluster_barrier); };
  if (std::ranges::none_of(cluster.blocks, has_waiters) || !std::ranges::all_of(cluster.blocks, is_ready)) return;
  for (Block& one : cluster.blocks) open_barrier(cluster, one, cluster_barrier);
}

void check_nobody_waits(Cluster& cluster) {
  for (Block& block : cluster.blocks) {
    const auto first = std::ranges::find_if(block.warps, &Warp::is_waiting);
    if (first == block.warps.end()) continue;
    for (const Warp& other : block.warps) {
      if (!other.is_waiting || &awaited(other) == &awaited(*first)) continue;
      fail_at_barrier(cluster, block, *first,
                      fmt::format("{} waits at another, on line {}",
                                  thread_name(cluster.launch, block, other, first_lane(waiting_path(other).lanes)),
                                  awaited(other).line));
    }
    const Barrier& barrier = block.barriers[barrier_of(*first, waiting_path(*first))];
    fail_at_barrier(cluster, block, *first, fmt::format("{} warps have come, and no other can", barrier.arrived_warps));
  }
}

}  // namespace portent::ptx
