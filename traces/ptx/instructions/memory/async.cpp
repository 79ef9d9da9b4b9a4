#include <algorithm>
#include <bit>
#include <vector>

#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/access.hpp"
#include "traces/ptx/instructions/memory/phase_barrier.hpp"

// Asynchronous copies complete at once here, so waiting for them takes no step.

namespace portent::ptx {
namespace {

/// cp.async [shared], [global], size, and optionally how many of those bytes to read; the rest become zeros.
void run_async_copy(const Instruction& instruction, Context& context) {
  const std::size_t size = std::bit_floor(std::clamp<std::size_t>(context[instruction.in[2]][0], 4, 16));
  const bool is_partial = instruction.in.size() > (instruction.has("L2::cache_hint") ? 4U : 3U);
  const bool by_predicate = is_partial && context.warp.frames.back().routine->slots[instruction.in[3]].bits == 1;
  const auto bytes_read = [&](unsigned lane) -> std::size_t {
    if (!is_partial) return size;
    const std::uint64_t operand = context[instruction.in[3]][lane];
    return by_predicate ? (operand != 0 ? 0 : size) : std::min<std::size_t>(operand, size);
  };
  Mask reading = 0;
  each_lane(context.active, [&](unsigned lane) { reading |= bytes_read(lane) != 0 ? Mask{1} << lane : 0; });
  const Access source(instruction, context, {Direction::load, Space::global, size, reading, 1},
                      context[instruction.in[1]], instruction.offsets[1]);
  const Access destination(instruction, context, Direction::store, size);
  each_lane(context.active, [&](unsigned lane) {
    std::array<std::byte, 16> bytes{};
    if (has_lane(reading, lane)) source.read(lane, bytes.data());
    std::fill(bytes.begin() + bytes_read(lane), bytes.end(), std::byte{0});
    destination.write(lane, bytes.data());
  });
}

/// cp.async.bulk [to], [from], size, and for a copy to shared memory [barrier], ranks.
void run_bulk_copy(const Instruction& instruction, Context& context) {
  const Space from = instruction.space == Space::shared && instruction.has("global") ? Space::global : Space::shared;
  each_lane(context.active, [&](unsigned lane) {
    const auto input = [&](std::size_t index) { return context[instruction.input(index)][lane]; };
    const std::uint64_t size = input(2) & low_bits(32);
    if (size > context.block.shared.size())
      fault(context, instruction, lane, "copies more bytes than its block has shared memory", "check the size");
    std::vector<std::byte> bytes(size);
    move_range(instruction, context, {.space = from, .address_input = 1}, input(1) + instruction.offsets[1], bytes);
    each_receiver(instruction, input(4), [&](auto there) {
      move_range(instruction, context, {Direction::store, instruction.space}, there(input(0) + instruction.offsets[0]),
                 bytes);
      if (instruction.has("mbarrier::complete_tx::bytes"))
        complete_bytes(instruction, context, there(input(3) + instruction.offsets[2]), size);
    });
  });
}

}  // namespace

std::optional<Binding> bind_async(Instruction& instruction) {
  if (instruction.name == "mbarrier") return bind_phase_barrier(instruction);
  if (instruction.name != "cp") return std::nullopt;
  if (instruction.has("noinc")) return bind_phase_barrier(instruction);
  if (modifier_index(instruction, {"commit_group", "wait_group", "wait_all", "mbarrier", "prefetch"}))
    return Binding{give_zeros};
  if (instruction.has("tensor")) return bind_tensor_copy(instruction);
  if (instruction.has("reduce")) instruction.support = Support::counted;
  return Binding{instruction.has("bulk") ? run_bulk_copy : run_async_copy, 0, 3};
}

}  // namespace portent::ptx
