#include "traces/ptx/instructions/memory/atomic.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <mutex>

#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/access.hpp"

namespace portent::ptx {
namespace {

enum Combining : std::uint32_t {
  sum,
  least,
  most,
  both,
  either,
  differing,
  exchange,
  swap_if_equal,
  count_up,
  count_down
};

std::uint64_t combine_reals(const Instruction& instruction, std::uint64_t old, std::uint64_t operand) {
  const Type& type = instruction.type;
  std::uint64_t result = 0;
  for (int shift = 0; shift < std::min(type.total_bits(), 64); shift += type.bits) {
    const double a = decode_real(old >> shift, type);
    const double b = decode_real(operand >> shift, type);
    const double value = instruction.mode == sum     ? a + b
                         : instruction.mode == least ? std::fmin(a, b)
                                                     : std::fmax(a, b);
    result |= encode_real(value, type) << shift;
  }
  return result;
}

/// On memory that other threads of the emulator may be updating too.
template <class Word>
std::uint64_t update_word(const Instruction& instruction, std::byte* place, std::uint64_t b, std::uint64_t c) {
  const std::atomic_ref<Word> word(*reinterpret_cast<Word*>(place));
  Word old = word.load();
  for (Word next = 0; (next = static_cast<Word>(combine(instruction, old, b, c))) != old;) {
    if (word.compare_exchange_weak(old, next)) break;
  }
  return old;
}

std::uint64_t update_element(const Instruction& instruction, std::byte* place, bool is_contested, std::uint64_t b,
                             std::uint64_t c) {
  const std::size_t size = element_bytes(instruction);
  if (is_contested && size == 2) return update_word<std::uint16_t>(instruction, place, b, c);
  if (is_contested && size == 4) return update_word<std::uint32_t>(instruction, place, b, c);
  if (is_contested && size == 8) return update_word<std::uint64_t>(instruction, place, b, c);
  std::uint64_t old = 0;
  std::memcpy(&old, place, size);
  const std::uint64_t result = combine(instruction, old, b, c);
  std::memcpy(place, &result, size);
  return old;
}

void run_atomic(const Instruction& instruction, Context& context) {
  const std::size_t size = element_bytes(instruction);
  const std::size_t elements = element_count(instruction);
  const Access access(instruction, context, Direction::atomic, elements * size);
  each_lane(context.active, [&](unsigned lane) {
    std::array<std::byte, max_access_bytes> copy;
    std::byte* const place = access.places()[lane];
    if (place == nullptr) access.read(lane, copy.data());
    for (std::size_t i = 0; i < elements; ++i) {
      context[instruction.output(i)][lane] = update_element(
          instruction, (place != nullptr ? place : copy.data()) + i * size, place != nullptr && access.is_global(lane),
          context[instruction.in[1 + i]][lane], context[instruction.input(1 + elements + i)][lane]);
    }
    if (place == nullptr) access.write(lane, copy.data());
  });
  // Adding zero is a common way to wait.
  if (instruction.flow == Flow::poll ||
      (instruction.mode == sum && instruction.is_in_loop && instruction.used_results > 0))
    access.note_poll();
}

/// exch and cas of 128 bits.
void run_wide_exchange(const Instruction& instruction, Context& context) {
  static std::mutex mutex;
  const Access access(instruction, context, Direction::atomic, 16);
  const std::scoped_lock lock(mutex);
  each_lane(context.active, [&](unsigned lane) {
    using Wide = std::array<std::uint64_t, 2>;
    const auto operand = [&](std::size_t at) {
      return Wide{context[instruction.input(at)][lane], context[instruction.input(at + 1)][lane]};
    };
    Wide old{};
    access.read(lane, std::as_writable_bytes(std::span(old)).data());
    const Wide next = instruction.mode != swap_if_equal ? operand(1) : old == operand(1) ? operand(3) : old;
    access.write(lane, std::as_bytes(std::span(next)).data());
    for (std::size_t i = 0; i < old.size(); ++i) context[instruction.output(i)][lane] = old[i];
  });
  access.note_poll();
}

}  // namespace

std::optional<std::uint32_t> combination_of(const Instruction& instruction) {
  return modifier_index(instruction, {"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"});
}

std::uint64_t combine(const Instruction& instruction, std::uint64_t old, std::uint64_t b, std::uint64_t c) {
  if (instruction.type.is_real() && instruction.mode <= most) return combine_reals(instruction, old, b);
  const Width width(instruction.type);
  old = width.extend(old);
  b = width.extend(b);
  switch (instruction.mode) {
    case sum:
      return old + b;
    case least:
      return width.less(b, old) ? b : old;
    case most:
      return width.less(old, b) ? b : old;
    case both:
      return old & b;
    case either:
      return old | b;
    case differing:
      return old ^ b;
    case swap_if_equal:
      return old == b ? c : old;
    case count_up:
      return old >= b ? 0 : old + 1;
    case count_down:
      return old == 0 || old > b ? b : old - 1;
    default:
      return b;
  }
}

std::optional<Binding> bind_atomic(Instruction& instruction) {
  const std::optional<std::uint32_t> combination =
      instruction.is({"atom", "red"}) ? combination_of(instruction) : std::nullopt;
  if (!combination || !fits_one_access(instruction)) return std::nullopt;
  instruction.mode = *combination;
  if (*combination == exchange || *combination == swap_if_equal) instruction.flow = Flow::poll;
  const std::size_t elements = element_count(instruction);
  return Binding{instruction.type.bits > 64 ? run_wide_exchange : run_atomic, instruction.name == "atom" ? elements : 0,
                 1 + elements};
}

}  // namespace portent::ptx
