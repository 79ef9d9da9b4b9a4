#include <algorithm>
#include <bit>

#include "traces/ptx/instructions/access.hpp"
#include "traces/ptx/instructions/bind.hpp"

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

/// One thread moves a whole range, which goes as requests of 32 times 16 bytes.
void run_bulk_copy(const Instruction& instruction, Context& context) {
  constexpr std::size_t piece = 16;
  const Space from = instruction.space == Space::shared && instruction.has("global") ? Space::global : Space::shared;
  each_lane(context.active, [&](unsigned issuer) {
    Lanes steps{};
    for (unsigned lane = 0; lane < warp_lanes; ++lane) steps[lane] = lane * piece;
    const std::uint64_t pieces = (context[instruction.in[2]][issuer] & low_bits(32)) / piece;
    for (std::uint64_t done = 0; done < pieces; done += warp_lanes) {
      const auto lanes = static_cast<Mask>(low_bits(static_cast<int>(pieces - done)));
      const Access source(instruction, context, {Direction::load, from, piece, lanes, 1}, steps,
                          context[instruction.in[1]][issuer] + instruction.offsets[1] + done * piece);
      const Access destination(instruction, context, {Direction::store, instruction.space, piece, lanes}, steps,
                               context[instruction.in[0]][issuer] + instruction.offsets[0] + done * piece);
      each_lane(lanes, [&](unsigned lane) {
        std::array<std::byte, piece> bytes{};
        source.read(lane, bytes.data());
        destination.write(lane, bytes.data());
      });
    }
  });
}

/// The 64 bits of an mbarrier object, in a layout of our own.
struct PhaseBarrier {
  std::uint16_t expected;
  std::int16_t pending;
  std::uint32_t phase;
};

/// The modes, in the order of bind_phase_barrier().
enum PhaseOperation : std::uint32_t { initialise, arrives, arrives_and_leaves, tests, tries, expects_bytes };

std::uint64_t apply_phase_operation(const Instruction& instruction, PhaseBarrier& barrier, std::uint64_t operand) {
  const std::uint32_t phase = barrier.phase;
  if (instruction.mode == initialise) {
    barrier = {static_cast<std::uint16_t>(operand), static_cast<std::int16_t>(operand), 0};
  } else if (instruction.mode == tests || instruction.mode == tries) {
    return (phase ^ operand) & 1;
  } else if (instruction.mode != expects_bytes) {
    const std::uint64_t count = instruction.in.size() > 1 && !instruction.has("expect_tx") ? operand : 1;
    if (instruction.mode == arrives_and_leaves) barrier.expected = static_cast<std::uint16_t>(barrier.expected - count);
    barrier.pending = static_cast<std::int16_t>(barrier.pending - count);
    if (barrier.pending <= 0) barrier = {barrier.expected, static_cast<std::int16_t>(barrier.expected), phase + 1};
  }
  return phase;
}

void run_phase_barrier(const Instruction& instruction, Context& context) {
  const bool was_made_up = context.result_is_made_up;
  const Access access(instruction, context, Direction::load, sizeof(PhaseBarrier));
  context.result_is_made_up = was_made_up;
  each_lane(context.active, [&](unsigned lane) {
    std::array<std::byte, sizeof(PhaseBarrier)> bytes{};
    access.read(lane, bytes.data());
    auto barrier = std::bit_cast<PhaseBarrier>(bytes);
    const std::uint64_t operand = context[instruction.input(1)][lane] & low_bits(32);
    if (instruction.has("expect_tx")) context.block.counts.announced_bytes += static_cast<double>(operand);
    context[instruction.output(0)][lane] = apply_phase_operation(instruction, barrier, operand);
    access.write(lane, std::bit_cast<decltype(bytes)>(barrier).data());
  });
}

Binding bind_phase_barrier(Instruction& instruction) {
  const auto mode =
      modifier_index(instruction, {"init", "arrive", "arrive_drop", "test_wait", "try_wait", "expect_tx"});
  if (!mode) return {give_zeros};
  instruction.mode = *mode;
  if (*mode == tests || *mode == tries) instruction.flow = Flow::poll;
  return {run_phase_barrier, 0, 1};
}

}  // namespace

std::optional<Binding> bind_async(Instruction& instruction) {
  if (instruction.name == "mbarrier") return bind_phase_barrier(instruction);
  if (instruction.name != "cp") return std::nullopt;
  if (instruction.has("noinc")) return bind_phase_barrier(instruction);
  if (modifier_index(instruction, {"commit_group", "wait_group", "wait_all", "mbarrier", "prefetch"}))
    return Binding{give_zeros};
  if (instruction.has("tensor")) {
    instruction.support = Support::counted;
    return Binding{give_zeros};
  }
  if (instruction.has("reduce")) instruction.support = Support::counted;
  return Binding{instruction.has("bulk") ? run_bulk_copy : run_async_copy, 0, 3};
}

}  // namespace portent::ptx
