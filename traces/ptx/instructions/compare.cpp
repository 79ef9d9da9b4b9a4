#include <array>
#include <cmath>

#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

/// The low four bits of a comparison's mode are the relations for which it holds; the rest is how it combines with a
/// predicate.
enum Relation : std::uint32_t { below = 1, equal = 2, above = 4, unordered = 8 };
enum Combination : std::uint32_t { alone, with_and, with_or, with_xor };

/// The lanes in which the comparison holds for one element of its inputs.
Mask compare_lanes(const Instruction& instruction, const Context& context, int element) {
  const Type& type = instruction.source_type;
  const Lanes& left = context[instruction.in[0]];
  const Lanes& right = context[instruction.in[1]];
  const Width width(type);
  Mask holds = 0;
  each_lane(context.active, [&](unsigned lane) {
    Relation relation = equal;
    if (type.is_real()) {
      const double a = decode_real(left[lane] >> (element * type.bits), type);
      const double b = decode_real(right[lane] >> (element * type.bits), type);
      relation = a < b ? below : a > b ? above : a == b ? equal : unordered;
    } else {
      const std::uint64_t a = width.extend(left[lane]);
      const std::uint64_t b = width.extend(right[lane]);
      relation = a == b ? equal : width.less(a, b) ? below : above;
    }
    holds |= (instruction.mode & relation) != 0 ? Mask{1} << lane : 0;
  });
  return holds;
}

Mask combined(Mask holds, const Instruction& instruction, const Context& context) {
  switch (instruction.mode >> 4) {
    case with_and:
      return holds & context.lanes_where(instruction, 2);
    case with_or:
      return holds | context.lanes_where(instruction, 2);
    case with_xor:
      return holds ^ context.lanes_where(instruction, 2);
    default:
      return holds;
  }
}

/// A second result is the complement, or for a packed type the upper element's outcome.
void run_setp(const Instruction& instruction, Context& context) {
  const Mask first = compare_lanes(instruction, context, 0);
  const Mask second = instruction.source_type.packed == 2 ? compare_lanes(instruction, context, 1) : ~first;
  const std::array results{combined(first, instruction, context), combined(second, instruction, context)};
  for (std::size_t i = 0; i < std::min(results.size(), instruction.out.size()); ++i) {
    Lanes& result = context[instruction.out[i]];
    each_lane(context.active, [&](unsigned lane) { result[lane] = (results[i] >> lane) & 1; });
  }
}

/// The usual setp: one result, of two numbers that `number_of` takes from the registers.
template <class Number>
void compare_plainly(const Instruction& instruction, Context& context, Number number_of) {
  const Lanes& left = context[instruction.in[0]];
  const Lanes& right = context[instruction.in[1]];
  const auto holds_for = [&](Relation relation) -> std::uint64_t { return (instruction.mode & relation) != 0 ? 1 : 0; };
  set_lanes(context[instruction.out[0]], context.active,
            [&, if_below = holds_for(below), if_equal = holds_for(equal), if_above = holds_for(above),
             otherwise = holds_for(unordered)](unsigned lane) {
              const auto a = number_of(left[lane]);
              const auto b = number_of(right[lane]);
              return blend(all_bits_if(a < b), if_below,
                           blend(all_bits_if(a > b), if_above, blend(all_bits_if(a == b), if_equal, otherwise)));
            });
}

template <class Real>
PORTENT_VECTORISED void run_real_setp(const Instruction& instruction, Context& context) {
  compare_plainly(instruction, context, [](std::uint64_t bits) { return static_cast<double>(number_in<Real>(bits)); });
}

PORTENT_VECTORISED void run_integer_setp(const Instruction& instruction, Context& context) {
  const Width width(instruction.source_type);
  const std::uint64_t flip = width.sign != 0 ? 0 : std::uint64_t{1} << 63;
  compare_plainly(instruction, context,
                  [=](std::uint64_t bits) { return static_cast<std::int64_t>(width.extend(bits) ^ flip); });
}

Handler setp_handler(const Instruction& instruction) {
  const Type& type = instruction.source_type;
  if (instruction.out.size() != 1 || instruction.mode >> 4 != alone) return run_setp;
  if (!type.is_real()) return run_integer_setp;
  return type == f32_type ? run_real_setp<float> : type == f64_type ? run_real_setp<double> : run_setp;
}

void run_set(const Instruction& instruction, Context& context) {
  const int elements = instruction.source_type.packed;
  const int bits = instruction.type.total_bits() / elements;
  const std::uint64_t yes = instruction.type.is_real() ? encode_real(1, instruction.type) : low_bits(bits);
  const Mask low = combined(compare_lanes(instruction, context, 0), instruction, context);
  const Mask high = elements == 2 ? combined(compare_lanes(instruction, context, 1), instruction, context) : 0;
  each_lane(context.active, [&](unsigned lane) {
    context[instruction.out[0]][lane] = (has_lane(low, lane) ? yes : 0) | (has_lane(high, lane) ? yes << bits : 0);
  });
}

void run_slct(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) {
    const std::uint64_t c = context[instruction.in[2]][lane];
    const bool first =
        instruction.source_type.is_real() ? decode_real(c, f32_type) >= 0 : static_cast<std::int32_t>(c) >= 0;
    context[instruction.out[0]][lane] = context[instruction.in[first ? 0 : 1]][lane];
  });
}

void run_testp(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) {
    const double value = decode_real(context[instruction.in[0]][lane], instruction.type);
    const int category =
        instruction.type.bits == 32 ? std::fpclassify(static_cast<float>(value)) : std::fpclassify(value);
    const std::array answers{std::isfinite(value),
                             std::isinf(value),
                             !std::isnan(value),
                             std::isnan(value),
                             category == FP_NORMAL || category == FP_ZERO,
                             category == FP_SUBNORMAL};
    context[instruction.out[0]][lane] = answers[instruction.mode] ? 1 : 0;
  });
}

std::optional<std::uint32_t> relations_of(const Instruction& instruction) {
  // Each name stands at the position of its set of relations.
  if (const auto named = modifier_index(instruction, {"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                                                      "equ", "leu", "gtu", "neu", "geu"})) {
    return named;
  }
  return modifier_index(instruction, {"", "lo", "", "ls", "hi", "", "hs"});
}

}  // namespace

std::optional<Binding> bind_comparison(Instruction& instruction) {
  if (instruction.type.kind == Kind::none || instruction.type.total_bits() > 64 ||
      instruction.source_type.total_bits() > 64) {
    return std::nullopt;
  }
  if (instruction.name == "selp") {
    instruction.mode = has_lane(instruction.negated_inputs, 2) ? 1 : 0;
    return integer_binding(3, [](const IntegerInputs& x) { return blend(0 - ((x.c ^ x.mode) & 1), x.a, x.b); });
  }
  if (instruction.name == "slct") return Binding{run_slct, 1, 3};
  if (instruction.name == "testp" && instruction.type.is_real()) {
    instruction.mode =
        modifier_index(instruction, {"finite", "infinite", "number", "notanumber", "normal", "subnormal"}).value_or(0);
    return Binding{run_testp, 1, 1};
  }
  const std::optional<std::uint32_t> relations =
      instruction.is({"setp", "set"}) ? relations_of(instruction) : std::nullopt;
  if (!relations) return std::nullopt;
  instruction.mode = *relations | (modifier_index(instruction, {"", "and", "or", "xor"}).value_or(alone) << 4);
  return Binding{instruction.name == "setp" ? setp_handler(instruction) : run_set, 1, 2};
}

}  // namespace portent::ptx
