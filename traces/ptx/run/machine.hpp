#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "traces/kernel.hpp"
#include "traces/ptx/analyse/counts.hpp"
#include "traces/ptx/link/program.hpp"
#include "traces/ptx/run/host.hpp"
#include "traces/ptx/run/lanes.hpp"
#include "traces/ptx/run/memory.hpp"

namespace portent::ptx {

/// What all blocks of a launch share, and none changes.
struct Launch {
  const Program& program;  ///< As share_registers() gives it.
  Dim3 grid;
  Dim3 block;
  Dim3 cluster{1, 1, 1};
  std::size_t dynamic_shared_bytes = 0;
  const std::vector<Buffer>& buffers;  ///< By rising address.
  std::int64_t budget = 0;             ///< Warp instructions of one cluster.
  bool tracks_made_up = true;
  /// Null for a launch by itself. With a host, a kernel gets away with what it would on a GPU.
  const Host* host = nullptr;
  /// Without a host: the start of a vast buffer in which textures are taken to lie, or 0.
  std::uint64_t texture_room = 0;

  Dim3 clusters() const { return {grid[0] / cluster[0], grid[1] / cluster[1], grid[2] / cluster[2]}; }
};

/// Lanes of a warp that stand at the same instruction.
struct Path {
  enum class State : std::uint8_t { ready, yielding, at_barrier };

  std::uint32_t at = 0;
  std::uint32_t order = 0;
  Mask lanes = 0;
  State state = State::ready;
};

/// A call in progress. Lanes that took no part in it wait in the frames below.
struct Frame {
  const Routine* routine = nullptr;
  const Instruction* call = nullptr;
  Mask lanes = 0;
  std::size_t first_slot = 0;
  std::size_t stack_offset = 0;
  std::vector<Path> paths;
};

struct Warp {
  unsigned index = 0;
  Mask live = 0;
  Mask carry = 0;
  std::vector<Frame> frames;
  std::vector<Lanes> registers;
  std::vector<Mask> made_up;      ///< By slot: the lanes whose value stems from made-up data.
  std::vector<std::byte> stacks;  ///< One after the other.
  bool is_waiting = false;        ///< At a barrier.
  std::int64_t polls = 0;
  std::array<std::uint64_t, 4> last_polls{};  ///< A hash of what each asked and found.
  /// The last global store since the last barrier.
  const Instruction* last_store = nullptr;
  Mask last_store_lanes = 0;

  std::size_t stack_bytes() const { return stacks.size() / warp_lanes; }
};

struct Barrier {
  std::uint64_t arrived_warps = 0;
  std::uint64_t expected_threads = 0;  ///< 0 for all that have not exited.
  std::uint64_t threads = 0;           ///< That have voted in a reduction, and how many for true.
  std::uint64_t votes = 0;
};
/// It follows the block's own barriers.
inline constexpr std::size_t cluster_barrier = 16;

/// All that tells the size of a tensor copy whose map is made up.
struct TileClues {
  std::set<std::uint64_t> loaded_to;  ///< Offsets in shared memory.
  double loads = 0;
  double announced_bytes = 0;
  double written_bytes = 0;  ///< To shared memory, since the last tensor store.
};

struct Block {
  Dim3 index{};
  unsigned rank = 0;  ///< In its cluster.
  std::vector<std::byte> shared;
  std::vector<Warp> warps;
  std::array<Barrier, cluster_barrier + 1> barriers{};
  /// By Space: whether made-up data has been stored there.
  std::array<bool, 8> holds_made_up{};
  TileClues tiles;
  std::vector<std::uint32_t> tensor_memory;  ///< Empty until it is used.
  std::uint32_t tensor_columns_taken = 0;
};

/// The 32-byte sectors of global memory that a cluster asked for, in order: each number times 2, plus 1 for a write.
using SectorStream = std::vector<std::uint64_t>;

struct BufferAccess {
  bool is_read = false;
  bool is_written = false;
};
using BufferAccesses = std::map<const Buffer*, BufferAccess>;

/// Blocks that run together: one, unless the kernel asks for more. It moves from place to place in the grid, and its
/// counts add up.
struct Cluster {
  const Launch& launch;
  MemoryLayer& memory;
  bool counts_traffic = true;  ///< Sectors and passes through the banks, which take the most time to count.
  std::int64_t index = 0;
  std::vector<Block> blocks;
  std::int64_t steps = 0;  ///< In this place.
  bool polls_global = false;
  Counts counts;
  SectorStream stream;
  /// Reads and writes have room of their own in the stream, so that the results at the end of a long block are in it.
  std::array<std::size_t, 2> stream_room{};
  std::unordered_map<std::uint64_t, double> atomic_turns;  ///< By sector, while the stream has room for writes.
  BufferAccesses accesses;
  std::vector<const Buffer*> last_buffers;  ///< By Instruction::id.

  /// So many steps from now, or just past the budget if that comes first.
  std::int64_t step_after(std::int64_t count) const {
    return steps <= launch.budget ? std::min(steps + count, launch.budget + 1) : steps + count;
  }
};

/// What a handler works on.
struct Context {
  const Launch& launch;
  Cluster& cluster;
  Block& block;
  Warp& warp;
  Lanes* registers = nullptr;
  Mask* made_up = nullptr;
  Mask active = 0;
  bool result_is_made_up = false;  ///< Starts as that of the inputs; a load adds that of the memory.
  int global_requests = 0;         ///< In this turn of the warp, not counting stores, which it need not wait for.
  bool polled_in_vain = false;     ///< In this turn.

  Lanes& operator[](Slot slot) const { return registers[slot]; }
  /// An input in the first active lane.
  std::uint64_t uniform(const Instruction& instruction, std::size_t input) const {
    return registers[instruction.input(input)][first_lane(active)];
  }
  bool is_made_up(Slot slot) const { return (made_up[slot] & active) != 0; }
  /// The lanes in which a predicate holds.
  Mask lanes_where(Slot slot, bool negated) const {
    const Mask holds = mask_of(registers[slot]);
    return negated ? ~holds : holds;
  }
  Mask lanes_where(const Instruction& instruction, std::size_t input) const {
    return lanes_where(instruction.input(input), has_lane(instruction.negated_inputs, input));
  }
};

/// The position of a linear index in a shape, x fastest.
Dim3 position_in(const Dim3& shape, std::int64_t index);
/// "thread (3, 0, 0) of block (1, 0, 0)".
std::string thread_name(const Launch& launch, const Block& block, const Warp& warp, unsigned lane);
/// Throws Error with the instruction's line, and the thread before `problem`.
[[noreturn]] void fault(const Context& context, const Instruction& instruction, unsigned lane,
                        const std::string& problem, const std::string& remedy);

}  // namespace portent::ptx
