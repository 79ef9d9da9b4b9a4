#include "traces/ptx/instructions/memory/phase_barrier.hpp"

#include "traces/ptx/instructions/memory/access.hpp"

namespace portent::ptx {
namespace {

/// The 64 bits of an mbarrier object, in a layout of our own.
struct PhaseBarrier {
  std::uint16_t expected;
  std::int16_t pending;
  std::uint16_t due_words;     ///< Of 4 bytes, modulo 2^16, since a copy may end before it is announced.
  std::uint8_t ignores_bytes;  ///< Since a copy of unknown size has reported to it.
  std::uint8_t phase;

  void settle() {
    if (ignores_bytes != 0) due_words = 0;
    if (pending > 0 || due_words != 0) return;
    pending = static_cast<std::int16_t>(expected);
    phase = phase == 0 ? 1 : 0;
  }
  void expect(std::int64_t bytes) { due_words = static_cast<std::uint16_t>(due_words + bytes / 4); }
};
static_assert(sizeof(PhaseBarrier) == 8);

/// The modes, in the order of bind_phase_barrier().
enum PhaseOperation : std::uint32_t {
  initialise,
  arrives,
  arrives_and_leaves,
  tests,
  tries,
  expects_bytes,
  gets_bytes
};

std::uint64_t apply_phase_operation(const Instruction& instruction, PhaseBarrier& barrier, std::uint64_t operand) {
  const std::uint32_t phase = barrier.phase;
  if (instruction.mode == tests || instruction.mode == tries) return (phase ^ operand) & 1;
  if (instruction.mode == initialise) {
    barrier = {static_cast<std::uint16_t>(operand), static_cast<std::int16_t>(operand)};
    return 0;
  }
  const bool announces = instruction.has("expect_tx");
  if (announces) barrier.expect(static_cast<std::int64_t>(operand));
  if (instruction.mode == gets_bytes) barrier.expect(-static_cast<std::int64_t>(operand));
  if (instruction.mode == arrives || instruction.mode == arrives_and_leaves) {
    const std::uint64_t count = instruction.in.size() > 1 && !announces ? operand : 1;
    if (instruction.mode == arrives_and_leaves) barrier.expected = static_cast<std::uint16_t>(barrier.expected - count);
    barrier.pending = static_cast<std::int16_t>(barrier.pending - count);
  }
  barrier.settle();
  return phase;
}

template <class Change>
void change_barrier(const Access& access, unsigned lane, Change change) {
  std::array<std::byte, sizeof(PhaseBarrier)> bytes{};
  access.read(lane, bytes.data());
  auto barrier = std::bit_cast<PhaseBarrier>(bytes);
  change(barrier);
  access.write(lane, std::bit_cast<decltype(bytes)>(barrier).data());
}

template <class Change>
void change_barrier_at(const Instruction& instruction, Context& context, std::uint64_t address, Change change) {
  const Access access(instruction, context,
                      {.direction = Direction::atomic,
                       .space = Space::shared,
                       .size = sizeof(PhaseBarrier),
                       .lanes = 1,
                       .is_counted = false},
                      context[zero_slot], address % window_bytes);
  change_barrier(access, 0, [&](PhaseBarrier& barrier) {
    change(barrier);
    barrier.settle();
  });
}

void run_phase_barrier(const Instruction& instruction, Context& context) {
  const bool was_made_up = context.result_is_made_up;
  const Access access(instruction, context, Direction::load, sizeof(PhaseBarrier));
  context.result_is_made_up = was_made_up;
  each_lane(context.active, [&](unsigned lane) {
    const std::uint64_t operand = context[instruction.input(1)][lane] & low_bits(32);
    if (instruction.has("expect_tx")) {
      context.cluster.counts.announced_bytes += static_cast<double>(operand);
      context.block.tiles.announced_bytes += static_cast<double>(operand);
    }
    change_barrier(access, lane, [&](PhaseBarrier& barrier) {
      context[instruction.output(0)][lane] = apply_phase_operation(instruction, barrier, operand);
    });
  });
  if (instruction.flow == Flow::poll) access.note_poll();
}

}  // namespace

void complete_bytes(const Instruction& instruction, Context& context, std::uint64_t address,
                    std::optional<std::uint64_t> bytes) {
  change_barrier_at(instruction, context, address, [&](PhaseBarrier& barrier) {
    if (!bytes) barrier.ignores_bytes = 1;
    barrier.expect(-static_cast<std::int64_t>(bytes.value_or(0)));
  });
}

void arrive_at(const Instruction& instruction, Context& context, std::uint64_t address) {
  change_barrier_at(instruction, context, address, [](PhaseBarrier& barrier) { --barrier.pending; });
}

Binding bind_phase_barrier(Instruction& instruction) {
  const auto mode = modifier_index(
      instruction, {"init", "arrive", "arrive_drop", "test_wait", "try_wait", "expect_tx", "complete_tx"});
  if (!mode) return {give_zeros};
  instruction.mode = *mode;
  if (*mode == tests || *mode == tries) instruction.flow = Flow::poll;
  return {run_phase_barrier, 0, 1};
}

}  // namespace portent::ptx
