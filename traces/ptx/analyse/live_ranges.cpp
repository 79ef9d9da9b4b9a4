#include "traces/ptx/analyse/live_ranges.hpp"

#include <algorithm>
#include <set>

namespace portent::ptx {
namespace {

/// The stack pointer, and the temporaries of addresses and expansions.
constexpr int spare_registers = 6;
constexpr int fewest_registers = 8;
constexpr int most_registers = 255;

/// By slot, the 32-bit registers that it takes. Predicates have their own, and parameters stay in constant memory.
std::vector<int> register_widths(const Routine& routine, const std::vector<Mix>& mixes) {
  std::vector<int> widths(routine.slots.size());
  for (const Instruction& instruction : routine.code) {
    const bool has_varying_input = std::ranges::any_of(instruction.in, [&](Slot slot) { return widths[slot] > 0; });
    if (mixes[instruction.id].total() == 0 && !has_varying_input && instruction.space != Space::argument) continue;
    for (const Slot slot : instruction.out)
      widths[slot] = routine.slots[slot].bits > 1 ? (routine.slots[slot].bits + 31) / 32 : 0;
  }
  return widths;
}

/// Turns the slots alive after a block into those alive before it, and gives the most registers in between.
int walk_backwards(const Routine& routine, const BasicBlock& block, const std::vector<int>& widths,
                   std::set<Slot>& alive) {
  int held = 0;
  for (const Slot slot : alive) held += widths[slot];
  int peak = held;
  for (std::uint32_t i = block.end; i-- > block.begin;) {
    const Instruction& instruction = routine.code[i];
    for (const Slot slot : instruction.out) {
      if (!instruction.is_guarded() && alive.erase(slot) != 0) held -= widths[slot];
    }
    for (const Slot slot : instruction.in) {
      if (widths[slot] > 0 && alive.insert(slot).second) held += widths[slot];
    }
    peak = std::max(peak, held);
  }
  return peak;
}

int peak_registers(const Routine& routine, const std::vector<Mix>& mixes) {
  const std::vector<int> widths = register_widths(routine, mixes);
  std::vector<std::vector<Slot>> alive_before(routine.blocks.size());
  int peak = 0;
  for (bool has_grown = true; has_grown && peak < most_registers;) {
    has_grown = false;
    for (std::size_t i = routine.blocks.size(); i-- > 0 && peak < most_registers;) {
      std::set<Slot> alive;
      for (const std::uint32_t next : routine.blocks[i].successors)
        alive.insert(alive_before[next].begin(), alive_before[next].end());
      peak = std::max(peak, walk_backwards(routine, routine.blocks[i], widths, alive));
      has_grown = has_grown || alive.size() > alive_before[i].size();
      alive_before[i].assign(alive.begin(), alive.end());
    }
  }
  return peak;
}

}  // namespace

int estimate_registers(const Program& program, const std::vector<Mix>& mixes) {
  int deepest_callee = 0;
  for (std::size_t i = 1; i < program.routines.size(); ++i) {
    deepest_callee = std::max(deepest_callee, peak_registers(program.routines[i], mixes));
  }
  return std::clamp(peak_registers(program.routines.front(), mixes) + deepest_callee + spare_registers,
                    fewest_registers, most_registers);
}

}  // namespace portent::ptx
