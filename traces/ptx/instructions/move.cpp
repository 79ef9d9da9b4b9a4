#include <algorithm>
#include <utility>

#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/phase_barrier.hpp"

namespace portent::ptx {
namespace {

PORTENT_VECTORISED void run_move(const Instruction& instruction, Context& context) {
  const std::uint64_t mask = low_bits(instruction.type.total_bits());
  if (instruction.reads_clock) context[instruction.in[0]].fill(context.cluster.steps);
  for (std::size_t i = 0; i < instruction.out.size(); ++i) {
    const Lanes& source = context[instruction.in[i]];
    set_lanes(context[instruction.out[i]], context.active, [&](unsigned lane) { return source[lane] & mask; });
  }
}

PORTENT_VECTORISED void run_halving(const Instruction& instruction, Context& context) {
  const int bits = instruction.type.total_bits() / 2;
  const std::uint64_t mask = low_bits(bits);
  const Lanes first = context[instruction.in[0]];
  const Lanes& second = context[instruction.input(1)];
  if (instruction.in.size() == 2)
    return set_lanes(context[instruction.out[0]], context.active,
                     [&](unsigned lane) { return (first[lane] & mask) | (second[lane] & mask) << bits; });
  set_lanes(context[instruction.out[0]], context.active, [&](unsigned lane) { return first[lane] & mask; });
  set_lanes(context[instruction.out[1]], context.active, [&](unsigned lane) { return first[lane] >> bits & mask; });
}

void run_rank_of_address(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) {
    const std::uint64_t field = context[instruction.in[0]][lane] % window_bytes >> rank_shift;
    context[instruction.out[0]][lane] = field == 0 ? context.block.rank : field - 1;
  });
}

/// mov.b64 d, {a, b} and mov.b64 {a, b}, d: the same bits, cut into another number of parts.
void run_regroup(const Instruction& instruction, Context& context) {
  __extension__ using Whole = unsigned __int128;
  const int bits = std::min(instruction.type.total_bits(), 128);
  const int in_bits = bits / static_cast<int>(instruction.in.size());
  const int out_bits = bits / static_cast<int>(instruction.out.size());
  each_lane(context.active, [&](unsigned lane) {
    Whole whole = 0;
    int shift = 0;
    for (const Slot part : instruction.in)
      whole |= Whole{context[part][lane] & low_bits(in_bits)} << std::exchange(shift, shift + in_bits);
    shift = 0;
    for (const Slot part : instruction.out) {
      context[part][lane] =
          static_cast<std::uint64_t>(whole >> std::exchange(shift, shift + out_bits)) & low_bits(out_bits);
    }
  });
}

std::uint32_t window_of(Space space) {
  return space == Space::shared ? shared_window : space == Space::local ? local_window : 0;
}

/// The mode is the window's start, or 0 to ask for global memory.
std::uint64_t lies_in_window(const IntegerInputs& x) {
  return (x.mode == 0 ? x.a >= function_window : x.a - x.mode < window_bytes) ? 1 : 0;
}

}  // namespace

std::optional<Binding> bind_move(Instruction& instruction) {
  if (instruction.name == "getctarank") return Binding{run_rank_of_address, 1, 1};
  if (instruction.name == "mapa" && instruction.type.kind != Kind::none)
    return lane_binding(2, [](const IntegerInputs& x) { return in_block_of_rank(x.a, x.b); });
  if (instruction.name == "mov" && instruction.type.kind != Kind::none) {
    if (instruction.in.size() * instruction.out.size() == 2 && instruction.type.total_bits() <= 64)
      return Binding{run_halving, 1, 1};
    const bool regroups = instruction.in.size() != instruction.out.size();
    return Binding{regroups ? run_regroup : run_move, 1, regroups ? 1 : instruction.out.size()};
  }
  if (!instruction.is({"cvta", "isspacep"})) return std::nullopt;
  instruction.mode = window_of(instruction.space);
  if (instruction.name == "isspacep") {
    instruction.type = {Kind::bits, 64};
    return integer_binding(1, [](const IntegerInputs& x) { return lies_in_window(x); });
  }
  if (instruction.has("to")) return integer_binding(1, [](const IntegerInputs& x) { return x.a - x.mode; });
  return integer_binding(1, [](const IntegerInputs& x) { return x.a + x.mode; });
}

}  // namespace portent::ptx
