#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/atomic.hpp"

namespace portent::ptx {
namespace {

/// The lanes that take part with `lane`. The forms without .sync take all that are active.
Mask members_of(const Instruction& instruction, const Context& context, unsigned lane) {
  if (instruction.flow != Flow::warp_sync) return context.active;
  return context.active & static_cast<Mask>(context[instruction.in.back()][lane]);
}

/// The modes are up, down, bfly and idx.
void run_shuffle(const Instruction& instruction, Context& context) {
  const Lanes values = context[instruction.in[0]];
  each_lane(context.active, [&](unsigned own) {
    const int lane = static_cast<int>(own);
    const int b = static_cast<int>(context[instruction.in[1]][own] & 31);
    const int c = static_cast<int>(context[instruction.in[2]][own] & 0xffff);
    const int segment = (c >> 8) & 31;
    const int bound = (lane & segment) | (c & 31 & ~segment);
    const int source = std::array{lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)}[instruction.mode];
    const bool is_valid = instruction.mode == 0 ? source >= bound : source <= bound;
    context[instruction.out[0]][own] = values[is_valid ? source : lane];
    context[instruction.output(1)][own] = is_valid ? 1 : 0;
  });
}

/// The modes are all, any, uni and ballot.
void run_vote(const Instruction& instruction, Context& context) {
  const Mask holds = context.lanes_where(instruction, 0);
  each_lane(context.active, [&](unsigned lane) {
    const Mask members = members_of(instruction, context, lane);
    const Mask votes = holds & members;
    const bool outcome =
        std::array{votes == members, votes != 0, votes == members || votes == 0, false}[instruction.mode];
    context[instruction.out[0]][lane] = instruction.mode == 3 ? votes : outcome ? 1 : 0;
  });
}

/// The modes are any and all.
void run_match(const Instruction& instruction, Context& context) {
  const Lanes values = context[instruction.in[0]];
  const std::uint64_t mask = low_bits(instruction.type.bits);
  each_lane(context.active, [&](unsigned lane) {
    const Mask members = members_of(instruction, context, lane);
    Mask same = 0;
    each_lane(members,
              [&](unsigned other) { same |= ((values[other] ^ values[lane]) & mask) == 0 ? Mask{1} << other : 0; });
    context[instruction.out[0]][lane] = instruction.mode == 0 || same == members ? same : 0;
    context[instruction.output(1)][lane] = same == members ? 1 : 0;
  });
}

void run_warp_reduction(const Instruction& instruction, Context& context) {
  const Lanes values = context[instruction.in[0]];
  each_lane(context.active, [&](unsigned lane) {
    std::uint64_t result = values[lane];
    each_lane(members_of(instruction, context, lane) & ~(Mask{1} << lane),
              [&](unsigned other) { result = combine(instruction, result, values[other], 0); });
    context[instruction.out[0]][lane] = result;
  });
}

void run_active_mask(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) { context[instruction.out[0]][lane] = context.active; });
}

void run_election(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) {
    context[instruction.out[0]][lane] = first_lane(context.active);
    context[instruction.out[1]][lane] = lane == first_lane(context.active) ? 1 : 0;
  });
}

}  // namespace

std::optional<Binding> bind_collective(Instruction& instruction) {
  const auto with_mode = [&](std::optional<std::uint32_t> mode, Binding binding) -> std::optional<Binding> {
    if (!mode) return std::nullopt;
    instruction.mode = *mode;
    if (!instruction.has("sync")) return binding;
    instruction.flow = Flow::warp_sync;
    ++binding.inputs;
    return binding;
  };
  const std::string_view name = instruction.name;
  if (name == "shfl") return with_mode(modifier_index(instruction, {"up", "down", "bfly", "idx"}), {run_shuffle, 1, 3});
  if (name == "vote") return with_mode(modifier_index(instruction, {"all", "any", "uni", "ballot"}), {run_vote, 1, 1});
  if (name == "match") return with_mode(modifier_index(instruction, {"any", "all"}), {run_match, 1, 1});
  if (name == "redux") return with_mode(combination_of(instruction), {run_warp_reduction, 1, 1});
  if (name == "elect") return with_mode(0, {run_election, 2, 0});
  if (name == "activemask") return Binding{run_active_mask, 1, 0};
  return std::nullopt;
}

}  // namespace portent::ptx
