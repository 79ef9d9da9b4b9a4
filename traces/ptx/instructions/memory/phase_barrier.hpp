#pragma once

#include <cstdint>
#include <optional>

#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {

/// Tells the mbarrier at `address` that a copy has brought these bytes. With none stated, it brings all that are due.
void complete_bytes(const Instruction& instruction, Context& context, std::uint64_t address,
                    std::optional<std::uint64_t> bytes);
void arrive_at(const Instruction& instruction, Context& context, std::uint64_t address);

/// For mbarrier, and for cp.async.mbarrier.arrive.
Binding bind_phase_barrier(Instruction& instruction);

/// The same place in the shared memory of the cluster's block of this rank. A generic address stays one.
inline std::uint64_t in_block_of_rank(std::uint64_t address, std::uint64_t rank) {
  constexpr std::uint64_t field = window_bytes - (std::uint64_t{1} << rank_shift);
  return (address & ~field) | (((rank + 1) << rank_shift) & field);
}

/// Calls `action` with a function that moves a shared address into each block that the instruction sends to.
template <class Action>
void each_receiver(const Instruction& instruction, std::uint64_t ranks, Action action) {
  if (!instruction.has("multicast::cluster")) return action([](std::uint64_t address) { return address; });
  each_lane(static_cast<Mask>(ranks & low_bits(16)),
            [&](unsigned rank) { action([rank](std::uint64_t address) { return in_block_of_rank(address, rank); }); });
}

}  // namespace portent::ptx
