#include <algorithm>
#include <array>
#include <bit>

#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

using Bits = const IntegerInputs&;

std::uint64_t shift_right(Bits x) {
  const std::uint64_t fill = all_bits_if(x.width.sign != 0) & (0 - (x.a >> 63));
  return (((x.a ^ fill) >> (x.b & 63)) & all_bits_if(x.b < 64)) ^ fill;
}

/// The mode has bit 0 for a shift to the left and bit 1 for .clamp.
std::uint64_t funnel_shift(Bits x) {
  const std::uint64_t amount = (x.mode & 2) != 0 ? std::min<std::uint64_t>(x.c & low_bits(32), 32) : x.c & 31;
  const std::uint64_t both = (x.b << 32) | x.a;
  return (x.mode & 1) != 0 ? (both << amount) >> 32 : both >> amount;
}

std::uint64_t extract_field(Bits x) {
  const int length = static_cast<int>(x.c & 0xff);
  if (length == 0) return 0;
  const std::uint64_t shifted = shift_right({x.a, x.b & 0xff, 0, 0, x.width, 0});
  return Width(Type{x.width.sign != 0 ? Kind::signed_integer : Kind::bits, length}).extend(shifted);
}

std::uint64_t insert_field(Bits x) {
  const std::uint64_t position = x.c & 0xff;
  if (position >= 64) return x.b;
  const std::uint64_t field = low_bits(static_cast<int>(x.d & 0xff)) << position;
  return (x.b & ~field) | ((x.a << position) & field);
}

std::uint64_t find_top_bit(Bits x) {
  const std::uint64_t value = (x.width.less(x.a, 0) ? ~x.a : x.a) & x.width.mask;
  if (value == 0) return low_bits(32);
  const int position = 63 - std::countl_zero(value);
  return x.mode != 0 ? x.width.bits - 1 - position : position;
}

/// The position of the c-th set bit of a, counting from bit b upwards or downwards.
std::uint64_t find_nth_bit(Bits x) {
  const std::int64_t offset = static_cast<std::int32_t>(x.c);
  if (offset == 0) return x.b < 32 && ((x.a >> x.b) & 1) != 0 ? x.b : low_bits(32);
  std::int64_t left = std::abs(offset);
  for (std::uint64_t position = x.b; position < 32; position += offset > 0 ? 1 : -1) {
    left -= static_cast<std::int64_t>((x.a >> position) & 1);
    if (left == 0) return position;
  }
  return low_bits(32);
}

std::uint64_t reverse_bits(Bits x) {
  std::uint64_t reversed = 0;
  for (int i = 0; i < x.width.bits; ++i) reversed = (reversed << 1) | ((x.a >> i) & 1);
  return reversed;
}

/// Mode 0 takes the selectors from c; the others are f4e, b4e, rc8, ecl, ecr and rc16.
std::uint64_t permute_bytes(Bits x) {
  static constexpr std::array<std::array<std::uint16_t, 4>, 6> fixed{{{0x3210, 0x4321, 0x5432, 0x6543},
                                                                      {0x5670, 0x6701, 0x7012, 0x0123},
                                                                      {0x0000, 0x1111, 0x2222, 0x3333},
                                                                      {0x3210, 0x3211, 0x3222, 0x3333},
                                                                      {0x0000, 0x1110, 0x2210, 0x3210},
                                                                      {0x1010, 0x3232, 0x1010, 0x3232}}};
  const std::uint64_t selectors = x.mode == 0 ? x.c : fixed[x.mode - 1][x.c & 3];
  const std::uint64_t both = (x.b << 32) | x.a;
  std::uint64_t result = 0;
  for (int i = 0; i < 4; ++i) {
    const std::uint64_t selector = selectors >> (4 * i);
    const std::uint64_t byte = (both >> (8 * (selector & 7))) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

std::uint64_t look_up_logic(Bits x) {
  std::uint64_t result = 0;
  for (int row = 0; row < 8; ++row) {
    if (((x.d >> row) & 1) == 0) continue;
    result |= ((row & 4) != 0 ? x.a : ~x.a) & ((row & 2) != 0 ? x.b : ~x.b) & ((row & 1) != 0 ? x.c : ~x.c);
  }
  return result;
}

/// A position or length, with mode 1 for .clamp and 0 for .wrap.
int bit_count(std::uint64_t value, std::uint32_t mode) {
  return static_cast<int>(mode != 0 ? std::min<std::uint64_t>(value, 32) : value & 31);
}

std::optional<Binding> bind_bit_fields(Instruction& instruction) {
  const std::string_view name = instruction.name;
  if (name == "bfe") return lane_binding(3, [](Bits x) { return extract_field(x); });
  if (name == "bfi") return lane_binding(4, [](Bits x) { return insert_field(x); });
  if (name == "fns") return lane_binding(3, [](Bits x) { return find_nth_bit(x); });
  if (name == "brev") return lane_binding(1, [](Bits x) { return reverse_bits(x); });
  if (name == "popc") return integer_binding(1, [](Bits x) -> std::uint64_t { return std::popcount(x.a); });
  if (name == "clz")
    return integer_binding(1, [](Bits x) -> std::uint64_t { return std::countl_zero(x.a) - 64 + x.width.bits; });
  instruction.mode = instruction.has("shiftamt") || instruction.has("clamp") ? 1 : 0;
  if (name == "bfind") return lane_binding(1, [](Bits x) { return find_top_bit(x); });
  if (name == "bmsk") {
    return lane_binding(2, [](Bits x) { return low_bits(bit_count(x.b, x.mode)) << bit_count(x.a, x.mode); });
  }
  if (name != "szext") return std::nullopt;
  return lane_binding(2, [](Bits x) {
    return extract_field({x.a, 0, static_cast<std::uint64_t>(bit_count(x.b, x.mode)), 0, x.width, 0});
  });
}

}  // namespace

std::optional<Binding> bind_bits(Instruction& instruction) {
  if (instruction.type.kind == Kind::none || instruction.type.total_bits() > 64) return std::nullopt;
  const std::string_view name = instruction.name;
  if (name == "and") return integer_binding(2, [](Bits x) { return x.a & x.b; });
  if (name == "or") return integer_binding(2, [](Bits x) { return x.a | x.b; });
  if (name == "xor") return integer_binding(2, [](Bits x) { return x.a ^ x.b; });
  if (name == "not") return integer_binding(1, [](Bits x) { return ~x.a; });
  if (name == "cnot") return integer_binding(1, [](Bits x) -> std::uint64_t { return x.a == 0 ? 1 : 0; });
  if (name == "shl") return integer_binding(2, [](Bits x) { return (x.a << (x.b & 63)) & all_bits_if(x.b < 64); });
  if (name == "shr") return integer_binding(2, [](Bits x) { return shift_right(x); });
  if (name == "lop3") return lane_binding(4, [](Bits x) { return look_up_logic(x); });
  if (name == "shf") {
    instruction.mode = (instruction.has("l") ? 1U : 0U) | (instruction.has("clamp") ? 2U : 0U);
    return integer_binding(3, [](Bits x) { return funnel_shift(x); });
  }
  if (name == "prmt") {
    instruction.mode = modifier_index(instruction, {"", "f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}).value_or(0);
    return lane_binding(3, [](Bits x) { return permute_bytes(x); });
  }
  return bind_bit_fields(instruction);
}

}  // namespace portent::ptx
