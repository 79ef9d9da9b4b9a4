#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "traces/ptx/link/assembler.hpp"

namespace portent::ptx {
namespace {

constexpr int widest_load_log2 = 4;

int zero_bits_of_result(const Instruction& instruction, const Routine& routine, const std::vector<int>& zeros) {
  const int a = zeros[instruction.input(0)];
  const int b = zeros[instruction.input(1)];
  if (instruction.type.is_real() || instruction.has("hi") || instruction.out.size() != 1) return 0;
  if (instruction.is({"mov", "cvt", "cvta"})) return a;
  if (instruction.is({"add", "sub", "or", "xor", "selp"})) return std::min(a, b);
  if (instruction.name == "and") return std::max(a, b);
  if (instruction.is({"mul", "mad"})) return std::min(a + b, zeros[instruction.input(2)]);
  if (instruction.name != "shl") return 0;
  const SlotInfo& amount = routine.slots[instruction.input(1)];
  return amount.preset == Preset::constant ? a + static_cast<int>(amount.value % 64) : a;
}

/// By slot, how many low bits are zero on every path, up to those that the widest load needs.
std::vector<int> known_zero_bits(const Routine& routine) {
  std::vector<int> zeros;
  zeros.reserve(routine.slots.size());
  for (const SlotInfo& slot : routine.slots) {
    const bool is_known =
        slot.preset == Preset::none || slot.preset == Preset::constant || slot.preset == Preset::dynamic_shared_address;
    zeros.push_back(is_known ? std::min(std::countr_zero(slot.value), widest_load_log2) : 0);
  }
  constexpr int most_passes = 16;
  for (int pass = 0; pass < most_passes; ++pass) {
    const std::vector<int> before = zeros;
    for (const Instruction& instruction : routine.code) {
      for (const Slot slot : instruction.out)
        zeros[slot] = std::min(zeros[slot], zero_bits_of_result(instruction, routine, zeros));
    }
    if (zeros == before) return zeros;
  }
  return std::vector<int>(routine.slots.size());
}

/// By base register, size and offset.
using PendingLoads = std::map<std::tuple<Slot, std::size_t, std::uint64_t>, Instruction*>;

void merge_pending(PendingLoads& loads, const std::vector<int>& zeros) {
  for (const auto& [key, leader] : loads) {
    const auto [base, size, offset] = key;
    for (std::size_t width = std::size_t{1} << zeros[base]; width > size && leader->merged_loads == 1; width /= 2) {
      std::size_t count = 1;
      while (count * size < width && loads.contains({base, size, offset + count * size})) ++count;
      if (offset % width != 0 || count * size < width) continue;
      leader->merged_loads = count;
      for (std::size_t i = 1; i < count; ++i) loads.at({base, size, offset + i * size})->merged_loads = 0;
    }
  }
  loads.clear();
}

}  // namespace

void merge_shared_loads(Routine& routine) {
  const std::vector<int> zeros = known_zero_bits(routine);
  PendingLoads loads;
  for (const BasicBlock& block : routine.blocks) {
    for (std::uint32_t i = block.begin; i < block.end; ++i) {
      Instruction& instruction = routine.code[i];
      const std::size_t size = instruction.type.bytes() * instruction.out.size();
      const bool is_shared = instruction.space == Space::shared;
      if (instruction.opcode.starts_with("ld.shared") && instruction.support == Support::executed && size >= 4 &&
          std::has_single_bit(size) && !instruction.is_guarded()) {
        loads.try_emplace({instruction.in[0], size, instruction.offsets[0]}, &instruction);
      } else if (is_shared || instruction.flow != Flow::next) {
        merge_pending(loads, zeros);
      }
      for (const Slot slot : instruction.out) {
        const auto next = loads.lower_bound({slot, 0, 0});
        if (next != loads.end() && std::get<0>(next->first) == slot) merge_pending(loads, zeros);
      }
    }
    merge_pending(loads, zeros);
  }
}

}  // namespace portent::ptx
