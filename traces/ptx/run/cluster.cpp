#include "traces/ptx/run/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "traces/ptx/run/barriers.hpp"
#include "traces/ptx/run/frames.hpp"
#include "traces/ptx/run/warp.hpp"

namespace portent::ptx {
namespace {

constexpr std::int64_t steps_per_slice = 1 << 16;
/// Rounds in a row in which every warp polls in vain.
constexpr int rounds_of_a_stall = 4;

void start_block(Cluster& cluster, Block& block, const Dim3& place) {
  const Launch& launch = cluster.launch;
  const Program& program = launch.program;
  const Dim3 within = position_in(launch.cluster, block.rank);
  for (std::size_t axis = 0; axis < place.size(); ++axis)
    block.index[axis] = place[axis] * launch.cluster[axis] + within[axis];
  block.shared.assign(launch.dynamic_shared_bytes == 0 ? program.static_shared_bytes
                                                       : program.dynamic_shared_offset + launch.dynamic_shared_bytes,
                      std::byte{0});
  block.barriers = {};
  block.holds_made_up = {};
  block.tiles = {};
  block.tensor_columns_taken = 0;

  const auto threads = static_cast<unsigned>(volume(launch.block));
  block.warps.resize((threads + warp_lanes - 1) / warp_lanes);
  for (unsigned index = 0; index < block.warps.size(); ++index) {
    Warp& warp = block.warps[index];
    warp.index = index;
    warp.live = static_cast<Mask>(low_bits(static_cast<int>(threads - index * warp_lanes)));
    warp.last_polls = {};
    warp.last_store_lanes = 0;
    Context context{launch, cluster, block, warp};
    push_frame(context, program.routines.front(), nullptr, warp.live);
  }
}

struct Round {
  int turns = 0;
  int turns_in_vain = 0;
};

Round run_round(Cluster& cluster) {
  Round round;
  for (Block& block : cluster.blocks) {
    for (Warp& warp : block.warps) {
      if (warp.frames.empty() || warp.is_waiting) continue;
      Context context{cluster.launch, cluster, block, warp};
      run_turn(context);
      release_barriers(cluster, block);
      ++round.turns;
      if (context.polled_in_vain) ++round.turns_in_vain;
    }
  }
  return round;
}

}  // namespace

void start_cluster(Cluster& cluster, std::int64_t index) {
  const Launch& launch = cluster.launch;
  cluster.index = index;
  cluster.steps = 0;
  cluster.polls_global = false;
  cluster.counts.runs.resize(launch.program.instruction_count);
  cluster.last_buffers.resize(launch.program.instruction_count);
  cluster.blocks.resize(static_cast<std::size_t>(volume(launch.cluster)));
  for (unsigned rank = 0; rank < cluster.blocks.size(); ++rank) {
    cluster.blocks[rank].rank = rank;
    start_block(cluster, cluster.blocks[rank], position_in(launch.clusters(), index));
  }
}

Progress advance(Cluster& cluster) {
  const std::int64_t last_step = cluster.step_after(steps_per_slice);
  for (int rounds_in_vain = 0; cluster.steps < last_step;) {
    const Round round = run_round(cluster);
    if (round.turns == 0) {
      check_nobody_waits(cluster);
      return Progress::done;
    }
    rounds_in_vain = round.turns_in_vain == round.turns && cluster.polls_global ? rounds_in_vain + 1 : 0;
    if (rounds_in_vain == rounds_of_a_stall) return Progress::stalled;
  }
  return Progress::running;
}

void fail_unfinished(Cluster& cluster) {
  for (const bool is_waiting : {false, true}) {
    for (Block& block : cluster.blocks) {
      for (Warp& warp : block.warps) {
        while (!warp.frames.empty() && warp.frames.back().paths.empty()) pop_frame(warp);
        if (warp.frames.empty() || warp.is_waiting != is_waiting) continue;
        const Path& path = warp.frames.back().paths.back();
        fault({cluster.launch, cluster, block, warp}, warp.frames.back().routine->code[path.at], first_lane(path.lanes),
              fmt::format("is still running after its block's budget of {} warp instructions", cluster.launch.budget),
              "if this loop has no end, check the arguments that bound it and what it waits for; otherwise raise "
              "--budget");
      }
    }
  }
  throw std::logic_error("an unfinished cluster has no thread left");
}

}  // namespace portent::ptx
