#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "traces/ptx/instructions/access.hpp"
#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

/// With room to copy a whole register to or from the last element.
using LaneBytes = std::array<std::byte, max_access_bytes + sizeof(std::uint64_t)>;

/// A 128-bit value moves as two elements.
std::size_t element_bytes(const Instruction& instruction) { return std::min<std::size_t>(instruction.type.bytes(), 8); }

std::size_t element_count(const Instruction& instruction) {
  const std::size_t vector = std::size_t{1} << modifier_index(instruction, {"v1", "v2", "v4", "v8"}).value_or(0);
  return instruction.type.bits > 64 ? 2 * vector : vector;
}

/// The mode is the number of elements, here and for stores.
template <class Element>
void run_load(const Instruction& instruction, Context& context) {
  const Access access(instruction, context, Direction::load, instruction.mode * sizeof(Element));
  const Width width(instruction.type);
  const std::size_t count = instruction.mode;
  std::array<Lanes*, 8> results{};
  for (std::size_t i = 0; i < count; ++i) results[i] = &context[instruction.out[i]];
  if (count == 1 && access.read_made_up(*results[0])) {
    for (std::uint64_t& value : *results[0]) value = width.extend(value);
    return;
  }
  LaneBytes bytes{};
  std::optional<std::uint64_t> address_read;
  each_lane(context.active, [&](unsigned lane) {
    const std::byte* source = access.on_chip(lane);
    if (source == nullptr) {
      if (std::exchange(address_read, access.address(lane)) != access.address(lane)) access.read(lane, bytes.data());
      source = bytes.data();
    }
    for (std::size_t i = 0; i < count; ++i) {
      Element value = 0;
      std::memcpy(&value, source + i * sizeof value, sizeof value);
      (*results[i])[lane] = width.extend(value);
    }
  });
}

void run_store(const Instruction& instruction, Context& context) {
  const std::size_t size = element_bytes(instruction);
  const Access access(instruction, context, Direction::store, instruction.mode * size);
  LaneBytes bytes{};
  each_lane(context.active, [&](unsigned lane) {
    for (std::size_t i = 0; i < instruction.mode; ++i) {
      std::memcpy(&bytes[i * size], &context[instruction.in[1 + i]][lane], sizeof(std::uint64_t));
    }
    access.write(lane, bytes.data());
  });
}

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

void run_atomic(const Instruction& instruction, Context& context) {
  const std::size_t size = element_bytes(instruction);
  const std::size_t elements = element_count(instruction);
  const Access access(instruction, context, Direction::atomic, elements * size);
  each_lane(context.active, [&](unsigned lane) {
    LaneBytes bytes{};
    access.read(lane, bytes.data());
    for (std::size_t i = 0; i < elements; ++i) {
      std::uint64_t old = 0;
      std::memcpy(&old, &bytes[i * size], size);
      const std::uint64_t result = combine(instruction, old, context[instruction.in[1 + i]][lane],
                                           context[instruction.input(1 + elements + i)][lane]);
      std::memcpy(&bytes[i * size], &result, size);
      context[instruction.output(i)][lane] = old;
    }
    access.write(lane, bytes.data());
  });
}

/// The layout of a texture or surface is not known, so each lane is taken to bring its own texel.
void run_texture(const Instruction& instruction, Context& context) {
  context.block.counts.unaddressed_bytes += 4.0 * std::popcount(context.active);
  give_zeros(instruction, context);
}

Handler load_handler(std::size_t size) {
  switch (size) {
    case 1:
      return run_load<std::uint8_t>;
    case 2:
      return run_load<std::uint16_t>;
    case 4:
      return run_load<std::uint32_t>;
    default:
      return run_load<std::uint64_t>;
  }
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

std::optional<Binding> bind_load_store(Instruction& instruction) {
  if (instruction.is({"tex", "tld4", "suld", "sust", "sured"})) {
    instruction.support = Support::counted;
    return Binding{run_texture};
  }
  if (!instruction.is({"ld", "ldu", "st", "atom", "red"})) return std::nullopt;
  const std::size_t elements = element_count(instruction);
  const std::size_t size = element_bytes(instruction);
  if (size == 0 || elements * size > max_access_bytes) return std::nullopt;
  instruction.mode = static_cast<std::uint32_t>(elements);
  if (instruction.name == "st") return Binding{run_store, 0, 1 + elements};
  if (instruction.is({"ld", "ldu"})) {
    if (modifier_index(instruction, {"volatile", "acquire", "relaxed", "cv"})) instruction.flow = Flow::poll;
    return Binding{load_handler(size), elements, 1};
  }
  const std::optional<std::uint32_t> combination = combination_of(instruction);
  if (!combination) return std::nullopt;
  instruction.mode = *combination;
  if (*combination == exchange || *combination == swap_if_equal) instruction.flow = Flow::poll;
  return Binding{run_atomic, instruction.name == "atom" ? elements : 0, 1 + elements};
}

}  // namespace portent::ptx
