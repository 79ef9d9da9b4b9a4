#include <algorithm>
#include <limits>

#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

using In = const IntegerInputs&;
__extension__ using Unsigned128 = unsigned __int128;

std::int64_t as_signed(std::uint64_t value) { return static_cast<std::int64_t>(value); }

std::uint64_t high_product(std::uint64_t a, std::uint64_t b, const Width& width) {
  if (width.bits < 64) return (a * b) >> width.bits;
  const auto high = static_cast<std::uint64_t>((Unsigned128{a} * b) >> 64);
  return high - (width.less(a, 0) ? b : 0) - (width.less(b, 0) ? a : 0);
}

std::uint64_t saturated(std::uint64_t value) {
  using Limits = std::numeric_limits<std::int32_t>;
  return std::clamp<std::int64_t>(as_signed(value), Limits::min(), Limits::max());
}

/// A GPU does not trap on division: by zero it gives all ones.
std::uint64_t quotient(In x) {
  if (x.b == 0) return ~std::uint64_t{0};
  if (x.width.sign == 0) return x.a / x.b;
  return as_signed(x.b) == -1 ? 0 - x.a : as_signed(x.a) / as_signed(x.b);
}

/// Double precision divides integers of up to 32 bits exactly, and has vector instructions for it.
std::uint64_t narrow_quotient(In x) {
  const std::uint64_t by_zero = all_bits_if(x.b == 0);
  const double ratio = static_cast<double>(as_signed(x.a)) / static_cast<double>(as_signed(x.b - by_zero));
  return static_cast<std::int64_t>(ratio) | by_zero;
}

std::uint64_t product24(In x) {
  const Width narrow(Type{x.width.sign != 0 ? Kind::signed_integer : Kind::unsigned_integer, 24});
  return (narrow.extend(x.a) * narrow.extend(x.b)) >> (x.mode != 0 ? 16 : 0);
}

enum CarryMode : std::uint32_t {
  takes_carry = 1,
  gives_carry = 2,
  subtracts = 4,
  multiplies = 8,
  takes_high_half = 16
};

/// add.cc, addc, sub.cc, subc, mad.cc and madc, from which wider integers are built.
void run_with_carry(const Instruction& instruction, Context& context) {
  const Width width(instruction.type);
  const std::uint32_t mode = instruction.mode;
  Mask& carries = context.warp.carry;
  each_lane(context.active, [&](unsigned lane) {
    std::uint64_t a = width.extend(context[instruction.in[0]][lane]);
    std::uint64_t b = width.extend(context[instruction.in[1]][lane]);
    if ((mode & multiplies) != 0) {
      a = (mode & takes_high_half) != 0 ? high_product(a, b, width) : a * b;
      b = context[instruction.input(2)][lane];
    }
    const Unsigned128 rest =
        Unsigned128{b & width.mask} + ((mode & takes_carry) != 0 && has_lane(carries, lane) ? 1 : 0);
    const Unsigned128 sum = (mode & subtracts) != 0 ? (a & width.mask) - rest : (a & width.mask) + rest;
    context[instruction.out[0]][lane] = static_cast<std::uint64_t>(sum) & width.mask;
    if ((mode & gives_carry) != 0) carries = (carries & ~(Mask{1} << lane)) | (sum > width.mask ? Mask{1} << lane : 0);
  });
}

Binding bind_carry(Instruction& instruction) {
  const auto flag = [](bool is_set, std::uint32_t bit) { return is_set ? bit : 0U; };
  instruction.mode = flag(instruction.name.ends_with('c'), takes_carry) | flag(instruction.has("cc"), gives_carry) |
                     flag(instruction.is({"sub", "subc"}), subtracts) |
                     flag(instruction.is({"mad", "madc"}), multiplies) | flag(instruction.has("hi"), takes_high_half);
  return {run_with_carry, 1, 2};
}

/// dp4a and dp2a. The mode is the first byte of b that takes part.
void run_dot_product(const Instruction& instruction, Context& context) {
  const int terms = instruction.name == "dp4a" ? 4 : 2;
  const Width left(Type{instruction.type.kind, 32 / terms});
  const Width right(Type{instruction.source_type.kind, 8});
  each_lane(context.active, [&](unsigned lane) {
    const std::uint64_t a = context[instruction.in[0]][lane];
    const std::uint64_t b = context[instruction.in[1]][lane] >> (8 * instruction.mode);
    std::uint64_t sum = context[instruction.in[2]][lane];
    for (int i = 0; i < terms; ++i) sum += left.extend(a >> (i * left.bits)) * right.extend(b >> (i * 8));
    context[instruction.out[0]][lane] = sum & low_bits(32);
  });
}

/// A multiplication is a multiply-add whose third input is left out, and so zero.
Binding bind_product(Instruction& instruction) {
  const std::size_t inputs = instruction.name.starts_with("mad") ? 3 : 2;
  instruction.mode = instruction.has("hi") ? 1 : 0;
  if (instruction.name.ends_with("24")) return integer_binding(inputs, [](In x) { return product24(x) + x.c; });
  if (instruction.has("wide")) return integer_binding<true>(inputs, [](In x) { return x.a * x.b + x.c; });
  if (instruction.has("hi") && instruction.type.bits < 64)
    return integer_binding(inputs, [](In x) { return ((x.a * x.b) >> (x.width.bits % 64)) + x.c; });
  if (instruction.has("hi")) return lane_binding(inputs, [](In x) { return high_product(x.a, x.b, x.width) + x.c; });
  return integer_binding(inputs, [](In x) { return x.a * x.b + x.c; });
}

Binding bind_extreme(Instruction& instruction) {
  instruction.mode = (instruction.name == "max" ? 1U : 0U) | (instruction.has("relu") ? 2U : 0U);
  return integer_binding(2, [](In x) {
    const std::uint64_t chosen = blend(all_bits_if(x.width.less(x.a, x.b)) ^ all_bits_if((x.mode & 1) == 0), x.b, x.a);
    return chosen & ~(all_bits_if((x.mode & 2) != 0) & all_bits_if(x.width.less(chosen, 0)));
  });
}

}  // namespace

std::optional<Binding> bind_integer(Instruction& instruction) {
  const Type& type = instruction.type;
  if (type.kind == Kind::none || type.is_real() || type.packed != 1 || type.bits > 64) return std::nullopt;
  const std::string_view name = instruction.name;
  if (instruction.is({"addc", "subc", "madc"}) || (instruction.is({"add", "sub", "mad"}) && instruction.has("cc"))) {
    return bind_carry(instruction);
  }
  if (name == "add" && instruction.has("sat")) return integer_binding(2, [](In x) { return saturated(x.a + x.b); });
  if (name == "sub" && instruction.has("sat")) return integer_binding(2, [](In x) { return saturated(x.a - x.b); });
  if (name == "add") return integer_binding(2, [](In x) { return x.a + x.b; });
  if (name == "sub") return integer_binding(2, [](In x) { return x.a - x.b; });
  if (instruction.is({"mul", "mad", "mul24", "mad24"})) return bind_product(instruction);
  if (name == "div" && type.bits < 64) return integer_binding(2, [](In x) { return narrow_quotient(x); });
  if (name == "rem" && type.bits < 64) return integer_binding(2, [](In x) { return x.a - narrow_quotient(x) * x.b; });
  if (name == "div") return lane_binding(2, [](In x) { return quotient(x); });
  if (name == "rem") return lane_binding(2, [](In x) { return x.a - quotient(x) * x.b; });
  if (name == "neg") return integer_binding(1, [](In x) { return 0 - x.a; });
  if (name == "abs") return integer_binding(1, [](In x) { return x.width.less(x.a, 0) ? 0 - x.a : x.a; });
  if (name == "sad")
    return integer_binding(3, [](In x) { return x.c + (x.width.less(x.a, x.b) ? x.b - x.a : x.a - x.b); });
  if (instruction.is({"min", "max"})) return bind_extreme(instruction);
  if (!instruction.is({"dp4a", "dp2a"})) return std::nullopt;
  instruction.mode = instruction.has("hi") ? 2 : 0;
  return Binding{run_dot_product, 1, 3};
}

}  // namespace portent::ptx
