// PTX names a new register for nearly every result. Letting short-lived ones share keeps a warp in the CPU's cache.

#include <limits>
#include <map>

#include "traces/ptx/link/program.hpp"

namespace portent::ptx {
namespace {

constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

struct Lifetime {
  std::uint32_t first = never;  ///< The instructions that name the slot.
  std::uint32_t last = 0;
  bool is_brief = false;  ///< Written by the first, and not used outside that one's basic block.
};

/// Calls `visit(slot, is_plain_result)` for all that an instruction names, its results last.
template <class One, class Visit>
void each_slot(One& instruction, Visit visit) {
  visit(instruction.guard, false);
  for (auto& slot : instruction.in) visit(slot, false);
  for (auto& place : instruction.arguments) visit(place.slot, false);
  for (auto& place : instruction.results) visit(place.slot, false);
  for (auto& slot : instruction.out) visit(slot, !instruction.is_guarded() && !instruction.reads_results);
}

std::vector<Lifetime> lifetimes_of(const Routine& routine) {
  std::vector<Lifetime> lives(routine.slots.size());
  for (const BasicBlock& block : routine.blocks) {
    for (std::uint32_t i = block.begin; i < block.end; ++i) {
      each_slot(routine.code[i], [&](Slot slot, bool is_plain_result) {
        Lifetime& life = lives[slot];
        if (life.first == never) life = {i, i, is_plain_result && routine.slots[slot].preset == Preset::none};
        life.last = i;
        // A shuffle may read a lane that is elsewhere.
        if (life.first < block.begin || (routine.code[i].name == "shfl" && !is_plain_result)) life.is_brief = false;
      });
    }
  }
  lives[zero_slot].is_brief = lives[discard_slot].is_brief = false;
  for (const auto* places : {&routine.parameters, &routine.results}) {
    for (const Place& place : *places) lives[place.slot].is_brief = false;
  }
  return lives;
}

void renumber_slots(Routine& routine) {
  const std::vector<Lifetime> lives = lifetimes_of(routine);
  std::vector<Slot> numbers(lives.size(), never);
  std::vector<SlotInfo> slots;
  const auto add = [&](Slot slot) {
    slots.push_back(routine.slots[slot]);
    slots.back().is_written_first = lives[slot].is_brief;
    return static_cast<Slot>(slots.size() - 1);
  };
  for (Slot slot = 0; slot < lives.size(); ++slot) {
    if (!lives[slot].is_brief) numbers[slot] = add(slot);
  }

  std::map<int, std::vector<Slot>> vacant;  // By width, since some handlers ask what an operand is.
  for (std::uint32_t i = 0; i < routine.code.size(); ++i) {
    std::vector<Slot> ending;
    each_slot(routine.code[i], [&](Slot& slot, bool /*is_plain_result*/) {
      std::vector<Slot>& pool = vacant[routine.slots[slot].bits];
      if (numbers[slot] == never) {
        numbers[slot] = pool.empty() ? add(slot) : pool.back();
        if (!pool.empty()) pool.pop_back();
      }
      const bool ends = slots[numbers[slot]].is_written_first && lives[slot].last == i;
      slot = numbers[slot];
      if (ends && std::ranges::count(ending, slot) == 0) ending.push_back(slot);
    });
    for (const Slot slot : ending) vacant[slots[slot].bits].push_back(slot);
  }
  for (auto* places : {&routine.parameters, &routine.results}) {
    for (Place& place : *places) place.slot = numbers[place.slot];
  }
  routine.slots = std::move(slots);
}

}  // namespace

Program share_registers(Program program) {
  for (Routine& routine : program.routines) renumber_slots(routine);
  return program;
}

}  // namespace portent::ptx
