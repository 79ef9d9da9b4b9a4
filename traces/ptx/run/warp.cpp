#include "traces/ptx/run/warp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "traces/ptx/run/frames.hpp"

namespace portent::ptx {
namespace {

/// Where their accesses are recorded, warps take short turns, so that these interleave much as they do on a GPU.
constexpr int requests_per_turn = 4;
constexpr std::int64_t steps_per_turn = 4096;
/// After so many polls in a row, lanes may be waiting for a lock that other lanes of their own warp hold.
constexpr std::int64_t polls_before_yielding = 64;

/// Puts lanes back among their frame's paths, joining those that stand at the same instruction.
void settle(Frame& frame, const Path& path) {
  if (path.lanes == 0) return;
  for (Path& other : frame.paths) {
    if (other.at != path.at || (other.state == Path::State::at_barrier) != (path.state == Path::State::at_barrier))
      continue;
    other = {path.at, std::max(path.order, other.order), path.lanes | other.lanes, path.state};
    return;
  }
  frame.paths.push_back(path);
}

Path moved(const Routine& routine, const Path& path, std::uint32_t to, Mask lanes) {
  const Instruction& next = routine.code[to];
  return {to, next.order <= routine.code[path.at].order ? next.order_from_loop : next.order, lanes};
}

/// The ready path of the lowest order, or else the one that has yielded for longest.
std::optional<Path> take_path(Frame& frame) {
  const auto best = std::ranges::min_element(frame.paths, {}, [](const Path& path) {
    return std::pair(path.state, path.state == Path::State::ready ? path.order : 0);
  });
  if (best->state == Path::State::at_barrier) return std::nullopt;
  const Path path = *best;
  frame.paths.erase(best);
  return path;
}

/// The order up to which a path can run with no other to meet or to let go first.
std::uint32_t order_limit(const Frame& frame) {
  std::uint32_t limit = std::numeric_limits<std::uint32_t>::max();
  for (const Path& path : frame.paths) {
    if (path.state != Path::State::at_barrier)
      limit = std::min(limit, path.state == Path::State::ready ? path.order : 0);
  }
  return limit;
}

bool must_yield(const Instruction& instruction, const Path& path, const Frame& frame, Context& context) {
  if (path.state == Path::State::yielding) return false;
  Mask elsewhere = 0;
  for (const Path& other : frame.paths) elsewhere |= other.state == Path::State::at_barrier ? 0 : other.lanes;
  if (instruction.flow == Flow::warp_sync)
    return (context[instruction.in.back()][first_lane(path.lanes)] & elsewhere) != 0;
  if (instruction.flow == Flow::poll) ++context.warp.polls;
  return elsewhere != 0 && context.warp.polls >= polls_before_yielding && std::exchange(context.warp.polls, 0) != 0;
}

void begin_instruction(const Instruction& instruction, Mask lanes, Context& context) {
  ++context.cluster.steps;
  context.active = lanes;
  if (instruction.is_guarded()) context.active &= context.lanes_where(instruction.guard, instruction.guard_is_negated);
  Runs& runs = context.cluster.counts.runs[instruction.id];
  runs.warps += 1;
  runs.lanes += lane_count(lanes);
  runs.guarded_lanes += lane_count(context.active);
  if (!context.launch.tracks_made_up) return;
  Mask made_up = context.made_up[instruction.guard];
  for (const Slot slot : instruction.in) made_up |= context.made_up[slot];
  context.result_is_made_up = instruction.support != Support::executed || (made_up & lanes) != 0;
}

void execute(const Instruction& instruction, Context& context) {
  if (context.active == 0) return;
  instruction.run(instruction, context);
  if (!context.launch.tracks_made_up) return;
  for (const Slot slot : instruction.out)
    context.made_up[slot] =
        (context.made_up[slot] & ~context.active) | (context.result_is_made_up ? context.active : 0);
}

/// The active lanes that agree with the first on the instruction's input, a table index or a function's address.
Mask lanes_going_together(const Instruction& instruction, const Context& context) {
  if (instruction.in.empty()) return context.active;
  const Lanes& where = context[instruction.in.front()];
  Mask together = 0;
  each_lane(context.active, [&](unsigned lane) {
    if (where[lane] == where[first_lane(context.active)]) together |= Mask{1} << lane;
  });
  return together;
}

/// A branch or a call. Lanes that are bound for another place than the first stay, and go in a later step.
void jump(const Instruction& instruction, const Path& path, Context& context) {
  Frame& frame = context.warp.frames.back();
  const Mask together = lanes_going_together(instruction, context);
  settle(frame, {path.at, path.order, context.active & ~together});
  const std::uint64_t choice = context[instruction.input(0)][first_lane(together)];
  if (instruction.flow == Flow::branch && choice < instruction.targets.size()) {
    return settle(frame, moved(*frame.routine, path, instruction.targets[choice], together));
  }
  const Program& program = context.launch.program;
  const std::uint64_t position = choice - function_address(0);
  const std::size_t routine = position < program.routine_of_function.size() ? program.routine_of_function[position] : 0;
  if (instruction.flow == Flow::branch || routine == 0) {
    fault(context, instruction, first_lane(together), fmt::format("jumps to {:#x}, where there is no code", choice),
          "check the data that the target comes from");
  }
  settle(frame, moved(*frame.routine, path, path.at + 1, together));
  push_frame(context, program.routines[routine], &instruction, together);
}

void arrive(const Instruction& instruction, const Path& path, Context& context) {
  const unsigned lane = first_lane(context.active);
  Barrier& barrier = context.block.barriers[barrier_of(context.warp, {path.at, path.order, context.active})];
  const std::size_t operands = instruction.in.size() - instruction.out.size();  // A reduction adds its predicate.
  barrier.expected_threads = operands > 1 ? context[instruction.in[1]][lane] : 0;
  if (!instruction.out.empty()) {
    barrier.threads += std::popcount(context.active);
    barrier.votes += std::popcount(context.active & context.lanes_where(instruction, instruction.in.size() - 1));
    context.made_up[instruction.out.front()] = context.result_is_made_up ? all_lanes : 0;
  }
  Frame& frame = context.warp.frames.back();
  if (!instruction.has("arrive")) return settle(frame, {path.at, path.order, context.active, Path::State::at_barrier});
  ++barrier.arrived_warps;
  settle(frame, moved(*frame.routine, path, path.at + 1, context.active));
}

void end_threads(Warp& warp, Mask lanes) {
  warp.live &= ~lanes;
  for (Frame& frame : warp.frames) {
    for (Path& path : frame.paths) path.lanes &= ~lanes;
    std::erase_if(frame.paths, [](const Path& path) { return path.lanes == 0; });
  }
}

/// Hands the lanes of a path on to where a control instruction sends them.
void transfer(const Instruction& instruction, const Path& path, Context& context) {
  Frame& frame = context.warp.frames.back();
  if (context.active != path.lanes)
    settle(frame, moved(*frame.routine, path, path.at + 1, path.lanes & ~context.active));
  if (instruction.flow == Flow::branch || instruction.flow == Flow::call) {
    jump(instruction, path, context);
  } else if (instruction.flow == Flow::barrier) {
    arrive(instruction, path, context);
  } else if (instruction.flow == Flow::exit || frame.call == nullptr) {
    end_threads(context.warp, context.active);
  }
}

/// Runs a path until it splits, calls or waits, up to another path, or to the end of the turn.
void run_path(Path path, std::int64_t last_step, Context& context) {
  Frame& frame = context.warp.frames.back();
  context.registers = &context.warp.registers[frame.first_slot];
  context.made_up = &context.warp.made_up[frame.first_slot];
  const std::uint32_t limit = order_limit(frame);
  do {
    const Instruction& instruction = frame.routine->code[path.at];
    const bool may_wait = instruction.flow == Flow::warp_sync || instruction.flow == Flow::poll;
    // The polls may be inside the function that a loop calls.
    if ((may_wait || instruction.flow == Flow::call) && must_yield(instruction, path, frame, context)) {
      path.state = Path::State::yielding;
      break;
    }
    begin_instruction(instruction, path.lanes, context);
    std::uint32_t next = path.at + 1;
    if (instruction.flow == Flow::next || may_wait) {
      execute(instruction, context);
      if (instruction.flow == Flow::poll || context.polled_in_vain) context.global_requests = requests_per_turn;
    } else {
      if (context.result_is_made_up && instruction.flow != Flow::barrier)
        context.cluster.counts.remark(Remark::made_up_branch, instruction.line);
      const bool jumps_whole =
          instruction.flow == Flow::branch && instruction.in.empty() && context.active == path.lanes;
      if (jumps_whole) next = instruction.targets.front();
      if (!jumps_whole && context.active != 0) return transfer(instruction, path, context);
    }
    path = moved(*frame.routine, path, next, path.lanes);
  } while (path.order < limit && context.global_requests < requests_per_turn && context.cluster.steps < last_step);
  settle(frame, path);
}

}  // namespace

std::size_t barrier_of(const Warp& warp, const Path& path) {
  const Frame& frame = warp.frames.back();
  const Instruction& instruction = frame.routine->code[path.at];
  if (instruction.mode == cluster_barrier) return cluster_barrier;
  return warp.registers[frame.first_slot + instruction.in.front()][first_lane(path.lanes)] % cluster_barrier;
}

void run_turn(Context& context) {
  Warp& warp = context.warp;
  const std::int64_t last_step = context.cluster.step_after(steps_per_turn);
  while (!warp.frames.empty() && context.cluster.steps < last_step && context.global_requests < requests_per_turn) {
    Frame& frame = warp.frames.back();
    if (frame.paths.empty()) {
      pop_frame(warp);
    } else if (const std::optional<Path> path = take_path(frame)) {
      run_path(*path, last_step, context);
    } else {
      warp.is_waiting = true;
      ++context.block.barriers[barrier_of(warp, frame.paths.front())].arrived_warps;
      return;
    }
  }
}

void pass_barrier(Warp& warp, const Barrier& barrier) {
  Frame& frame = warp.frames.back();
  warp.is_waiting = false;
  for (Path& path : frame.paths) {
    const Instruction& instruction = frame.routine->code[path.at];
    if (!instruction.out.empty()) {
      const bool holds = instruction.has("and") ? barrier.votes == barrier.threads : barrier.votes != 0;
      const std::uint64_t result = instruction.has("popc") ? barrier.votes : holds ? 1 : 0;
      each_lane(path.lanes,
                [&](unsigned lane) { warp.registers[frame.first_slot + instruction.out[0]][lane] = result; });
    }
    path = moved(*frame.routine, path, path.at + 1, path.lanes);
  }
}

}  // namespace portent::ptx
