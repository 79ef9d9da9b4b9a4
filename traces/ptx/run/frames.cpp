#include "traces/ptx/run/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "traces/ptx/limits.hpp"

namespace portent::ptx {
namespace {

std::uint64_t preset_value(const SlotInfo& slot, const Context& context, unsigned lane) {
  const Launch& launch = context.launch;
  const Mask own = Mask{1} << lane;
  switch (slot.preset) {
    case Preset::frame_address:
      return context.warp.frames.back().stack_offset + slot.value;
    case Preset::thread_index:
      return position_in(launch.block, std::int64_t{context.warp.index} * warp_lanes + lane)[slot.value];
    case Preset::block_size:
      return launch.block[slot.value];
    case Preset::block_index:
      return context.block.index[slot.value];
    case Preset::grid_size:
      return launch.grid[slot.value];
    case Preset::cluster_index:
      return context.block.index[slot.value] / launch.cluster[slot.value];
    case Preset::cluster_count:
      return launch.clusters()[slot.value];
    case Preset::cluster_size:
      return launch.cluster[slot.value];
    case Preset::index_in_cluster:
      return context.block.index[slot.value] % launch.cluster[slot.value];
    case Preset::rank_in_cluster:
      return context.block.rank;
    case Preset::blocks_in_cluster:
      return context.cluster.blocks.size();
    case Preset::is_in_cluster:
      return context.cluster.blocks.size() > 1 ? 1 : 0;
    case Preset::lane:
      return lane;
    case Preset::warp:
      return context.warp.index;
    case Preset::lane_mask:
      return ((slot.value & 1) != 0 ? own - 1 : 0) | ((slot.value & 2) != 0 ? own : 0) |
             ((slot.value & 4) != 0 ? ~(own | (own - 1)) : 0);
    case Preset::dynamic_shared_address:
      return launch.program.dynamic_shared_offset + slot.value;
    case Preset::dynamic_shared_bytes:
      return launch.dynamic_shared_bytes;
    default:
      return slot.value;
  }
}

/// A warp keeps the kernel's registers from one block to the next, so most presets are there already.
void fill_registers(Context& context, bool has_presets) {
  Warp& warp = context.warp;
  const Frame& frame = warp.frames.back();
  for (std::size_t i = 0; i < frame.routine->slots.size(); ++i) {
    const SlotInfo& slot = frame.routine->slots[i];
    const bool changes =
        slot.preset == Preset::none || slot.preset == Preset::block_index || slot.preset == Preset::cluster_index;
    if (slot.is_written_first || (has_presets && !changes)) continue;
    Lanes& lanes = warp.registers[frame.first_slot + i];
    if (slot.preset == Preset::thread_index || slot.preset == Preset::lane || slot.preset == Preset::lane_mask) {
      for (unsigned lane = 0; lane < warp_lanes; ++lane) lanes[lane] = preset_value(slot, context, lane);
    } else {
      lanes.fill(preset_value(slot, context, 0));
    }
  }
}

void grow_stacks(Warp& warp, std::size_t bytes) {
  const std::size_t before = warp.stack_bytes();
  if (bytes <= before) return;
  std::vector<std::byte> stacks(bytes * warp_lanes);
  for (unsigned lane = 0; lane < warp_lanes && before != 0; ++lane)
    std::memcpy(&stacks[lane * bytes], &warp.stacks[lane * before], before);
  warp.stacks = std::move(stacks);
}

void pass_values(Warp& warp, const Frame& from, const std::vector<Place>& sources, const Frame& to,
                 const std::vector<Place>& destinations) {
  for (std::size_t i = 0; i < std::min(sources.size(), destinations.size()); ++i) {
    each_lane(warp.frames.back().lanes, [&](unsigned lane) {
      const std::span<std::byte> source = bytes_at(warp, from, sources[i], lane);
      const std::span<std::byte> destination = bytes_at(warp, to, destinations[i], lane);
      std::memcpy(destination.data(), source.data(), std::min(source.size(), destination.size()));
    });
    if (sources[i].bytes == 0 && destinations[i].bytes == 0) {
      warp.made_up[to.first_slot + destinations[i].slot] = warp.made_up[from.first_slot + sources[i].slot];
    }
  }
}

}  // namespace

std::span<std::byte> bytes_at(Warp& warp, const Frame& frame, const Place& place, unsigned lane) {
  if (place.bytes == 0)
    return std::as_writable_bytes(std::span(&warp.registers[frame.first_slot + place.slot][lane], 1));
  return {&warp.stacks[lane * warp.stack_bytes() + frame.stack_offset + place.offset], place.bytes};
}

void push_frame(Context& context, const Routine& routine, const Instruction* call, Mask lanes) {
  Warp& warp = context.warp;
  Frame frame{&routine, call, lanes, 0, 0, {{0, routine.code.front().order, lanes}}};
  if (call != nullptr) {
    const Frame& caller = warp.frames.back();
    frame.first_slot = caller.first_slot + caller.routine->slots.size();
    frame.stack_offset = align_up(caller.stack_offset + caller.routine->frame_bytes, 32);
  }
  const std::size_t stack_bytes = frame.stack_offset + routine.frame_bytes;
  const std::size_t slots = frame.first_slot + routine.slots.size();
  if (warp.frames.size() >= max_call_depth || stack_bytes > max_local_bytes || slots > max_live_slots) {
    fault(context, call != nullptr ? *call : routine.code.front(), first_lane(lanes),
          fmt::format("overflows its stack, with {} calls in progress, {} bytes and {} registers", warp.frames.size(),
                      stack_bytes, slots),
          fmt::format("the limits are {}, {} and {}: look for a recursion without end", max_call_depth, max_local_bytes,
                      max_live_slots));
  }

  const bool has_presets = call == nullptr && !warp.registers.empty();
  if (slots > warp.registers.size()) warp.registers.resize(slots);
  warp.made_up.resize(frame.first_slot);
  warp.made_up.resize(slots);
  if (call == nullptr) warp.stacks.clear();
  grow_stacks(warp, stack_bytes);
  warp.frames.push_back(std::move(frame));
  fill_registers(context, has_presets);
  if (call != nullptr)
    pass_values(warp, *(warp.frames.end() - 2), call->arguments, warp.frames.back(), routine.parameters);
}

void pop_frame(Warp& warp) {
  const Frame& frame = warp.frames.back();
  if (frame.call != nullptr)
    pass_values(warp, frame, frame.routine->results, *(warp.frames.end() - 2), frame.call->results);
  warp.frames.pop_back();
}

}  // namespace portent::ptx
