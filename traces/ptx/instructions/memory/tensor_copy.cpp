// cp.async.bulk.tensor: a box of a tensor, to or from shared memory.

#include <algorithm>
#include <utility>
#include <vector>

#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/access.hpp"
#include "traces/ptx/instructions/memory/phase_barrier.hpp"
#include "traces/ptx/instructions/memory/swizzle.hpp"

namespace portent::ptx {
namespace {

/// A load is [shared], [map, {corner}], [barrier], ranks; a store is [map, {corner}], [shared]. The mode is the axes.
struct TensorCopy {
  const Instruction& instruction;
  Context& context;
  unsigned lane;
  bool is_store = instruction.space == Space::global;

  std::uint64_t input(std::size_t index) const { return context[instruction.input(index)][lane]; }
  std::uint64_t map() const { return is_store ? input(0) + instruction.offsets[0] : input(1) + instruction.offsets[1]; }
  std::int64_t corner(std::size_t axis) const { return static_cast<std::int32_t>(input((is_store ? 1 : 2) + axis)); }
  std::uint64_t shared() const {
    return (is_store ? input(1 + instruction.mode) + instruction.offsets[1] : input(0) + instruction.offsets[0]) &
           low_bits(32);
  }
  std::uint64_t barrier() const { return input(2 + instruction.mode) + instruction.offsets[2]; }
  std::uint64_t ranks() const { return input(3 + instruction.mode); }
};

std::optional<TensorMap> read_map(const TensorCopy& copy) {
  if (copy.context.launch.host == nullptr) return std::nullopt;
  TensorMap map;
  move_range(copy.instruction, copy.context, {.is_counted = false}, copy.map(),
             std::as_writable_bytes(std::span(&map, 1)));
  double bytes = static_cast<double>(map.strides[0]);
  for (std::size_t axis = 0; axis < copy.instruction.mode; ++axis) bytes *= map.box[axis];
  if (map.mark == TensorMap::known_mark && bytes > 0 && bytes <= static_cast<double>(copy.context.block.shared.size()))
    return map;
  fault(copy.context, copy.instruction, copy.lane, "copies a tensor whose map does not fit it",
        "make the map with cuTensorMapEncodeTiled");
}

/// Rows and parts of rows outside the tensor are left out.
void move_box(const TensorCopy& copy, const TensorMap& map, std::span<std::byte> box) {
  const auto element = static_cast<std::int64_t>(map.strides[0]);
  const std::int64_t first = std::max<std::int64_t>(copy.corner(0), 0);
  const std::int64_t end = std::min(copy.corner(0) + map.box[0], static_cast<std::int64_t>(map.sizes[0]));
  for (std::size_t row = 0; row < box.size() / (map.box[0] * element) && first < end; ++row) {
    std::uint64_t address = map.address + first * element;
    bool is_inside = true;
    for (std::size_t axis = 1, rest = row; axis < copy.instruction.mode; rest /= map.box[axis++]) {
      const std::uint64_t position = copy.corner(axis) + rest % map.box[axis];
      is_inside = is_inside && position < map.sizes[axis];
      address += position * map.strides[axis];
    }
    if (!is_inside) continue;
    move_range(copy.instruction, copy.context, {copy.is_store ? Direction::store : Direction::load, Space::global},
               address, box.subspan((row * map.box[0] + first - copy.corner(0)) * element, (end - first) * element));
  }
}

/// Its own inverse.
void swizzle_box(std::span<std::byte> box, std::uint64_t address, std::uint64_t swizzle_bytes) {
  for (std::uint64_t at = 0; at + swizzle_piece <= box.size(); at += swizzle_piece) {
    const std::uint64_t other = swizzled(address + at, swizzle_bytes) - address;
    if (other > at && other + swizzle_piece <= box.size())
      std::swap_ranges(&box[at], &box[at] + swizzle_piece, &box[other]);
  }
}

void copy_tensor(const TensorCopy& copy, const TensorMap& map) {
  std::size_t bytes = map.strides[0];
  for (std::size_t axis = 0; axis < copy.instruction.mode; ++axis) bytes *= map.box[axis];
  std::vector<std::byte> box(bytes);
  if (copy.is_store) {
    move_range(copy.instruction, copy.context, {Direction::load, Space::shared}, copy.shared(), box);
    swizzle_box(box, copy.shared(), map.swizzle_bytes);
    return move_box(copy, map, box);
  }
  move_box(copy, map, box);
  swizzle_box(box, copy.shared(), map.swizzle_bytes);
  each_receiver(copy.instruction, copy.ranks(), [&](auto there) {
    move_range(copy.instruction, copy.context, {Direction::store, Space::shared}, there(copy.shared()), box);
    complete_bytes(copy.instruction, copy.context, there(copy.barrier()), bytes);
  });
}

/// A load brings what its barrier is told to expect. A store takes what threads have written to shared memory since
/// the last one or, from the place of a load, that load's tile.
void count_unknown_copy(const TensorCopy& copy) {
  Block& block = copy.context.block;
  Counts& counts = copy.context.cluster.counts;
  TileClues& clues = block.tiles;
  counts.remark(Remark::made_up_tensor_map, copy.instruction.line);
  if (!copy.is_store) {
    clues.loaded_to.insert(copy.shared());
    ++clues.loads;
    block.holds_made_up[static_cast<std::size_t>(Space::shared)] = true;
    return each_receiver(copy.instruction, copy.ranks(), [&](auto there) {
      complete_bytes(copy.instruction, copy.context, there(copy.barrier()), std::nullopt);
    });
  }
  const double tile = clues.loaded_to.contains(copy.shared()) ? clues.announced_bytes / clues.loads : 0;
  counts.unaddressed_write_bytes +=
      std::min(std::max(tile, std::exchange(clues.written_bytes, 0)), static_cast<double>(block.shared.size()));
}

void run_tensor_copy(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) {
    const TensorCopy copy{instruction, context, lane};
    const std::optional<TensorMap> map = instruction.support == Support::executed ? read_map(copy) : std::nullopt;
    map ? copy_tensor(copy, *map) : count_unknown_copy(copy);
  });
}

}  // namespace

Binding bind_tensor_copy(Instruction& instruction) {
  instruction.mode = modifier_index(instruction, {"", "1d", "2d", "3d", "4d", "5d"}).value_or(1);
  if (modifier_index(instruction, {"reduce", "im2col", "im2col_no_offs", "tile::gather4", "tile::scatter4"}))
    instruction.support = Support::counted;
  return {run_tensor_copy, 0, 2 + instruction.mode};
}

}  // namespace portent::ptx
