#include <algorithm>
#include <cmath>

#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

enum ConversionMode : std::uint32_t { saturates = 1, to_whole = 2, stays_finite = 4, drops_negative = 8 };

double whole_number(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::zero:
      return std::trunc(value);
    case Rounding::down:
      return std::floor(value);
    case Rounding::up:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

std::uint64_t clamp_to_integer(double value, const Width& to) {
  const std::uint64_t largest = to.mask ^ to.sign;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(largest)) return largest;
  if (value <= -static_cast<double>(to.sign)) return 0 - to.sign;
  return value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) : static_cast<std::uint64_t>(value);
}

std::uint64_t convert_element(std::uint64_t bits, const Instruction& instruction) {
  double value = value_of_element(bits, instruction.source_type);
  if ((instruction.mode & to_whole) != 0) value = whole_number(value, instruction.rounding);
  if (!instruction.type.is_real()) return clamp_to_integer(value, Width(instruction.type));
  if ((instruction.mode & saturates) != 0) value = value > 0 ? std::min(value, 1.0) : 0;
  if ((instruction.mode & drops_negative) != 0 && value < 0) value = 0;
  return encode_real(value, instruction.type, instruction.rounding, (instruction.mode & stays_finite) != 0);
}

/// A pair comes from one packed input, or from two inputs of which the first gives the upper element.
void run_conversion(const Instruction& instruction, Context& context) {
  const bool has_two_inputs = instruction.in.size() > 1 && instruction.type.packed == 2;
  each_lane(context.active, [&](unsigned lane) {
    const std::uint64_t first = context[instruction.in[0]][lane];
    std::uint64_t result = convert_element(has_two_inputs ? context[instruction.in[1]][lane] : first, instruction);
    if (instruction.type.packed == 2) {
      const std::uint64_t upper = has_two_inputs ? first : first >> (instruction.source_type.bits % 64);
      result |= convert_element(upper, instruction) << instruction.type.bits;
    }
    context[instruction.out[0]][lane] = result;
  });
}

PORTENT_VECTORISED void run_integer_conversion(const Instruction& instruction, Context& context) {
  const Width from(instruction.source_type);
  const Width to(instruction.type);
  const Lanes& source = context[instruction.in[0]];
  set_lanes(context[instruction.out[0]], context.active,
            [&](unsigned lane) { return to.extend(from.extend(source[lane])); });
}

template <class To, class From>
PORTENT_VECTORISED void run_nearest_conversion(const Instruction& instruction, Context& context) {
  const Lanes& source = context[instruction.in[0]];
  set_lanes(context[instruction.out[0]], context.active,
            [&](unsigned lane) { return bits_of(static_cast<To>(number_in<From>(source[lane]))); });
}

/// Of single or double precision to a whole number, as the same type or as an integer; or to the range 0 to 1.
template <class Real>
PORTENT_VECTORISED void run_rounding(const Instruction& instruction, Context& context) {
  const Lanes& source = context[instruction.in[0]];
  Lanes& result = context[instruction.out[0]];
  const Width to(instruction.type);
  const bool stays_real = instruction.type.is_real();
  const bool rounds = (instruction.mode & to_whole) != 0;
  const Rounding rounding = instruction.rounding;
  each_lane(context.active, [&](unsigned lane) {
    const double value = number_in<Real>(source[lane]);
    const double whole = rounds ? whole_number(value, rounding) : value > 0 ? std::min(value, 1.0) : 0;
    result[lane] = stays_real ? bits_of(static_cast<Real>(whole)) : clamp_to_integer(whole, to);
  });
}

template <class To>
Handler nearest_conversion(const Type& from) {
  if (from == f32_type) return run_nearest_conversion<To, float>;
  if (from == f64_type) return run_nearest_conversion<To, double>;
  if (from.is_real() || from.bits < 32 || from.bits > 64) return run_conversion;
  if (from.bits == 32)
    return from.is_signed() ? run_nearest_conversion<To, std::int32_t> : run_nearest_conversion<To, std::uint32_t>;
  return from.is_signed() ? run_nearest_conversion<To, std::int64_t> : run_nearest_conversion<To, std::uint64_t>;
}

Handler conversion_handler(const Instruction& instruction) {
  const Type& to = instruction.type;
  const Type& from = instruction.source_type;
  if (instruction.mode == 0 && !to.is_real() && !from.is_real()) return run_integer_conversion;
  if (instruction.mode == 0 && instruction.rounding == Rounding::nearest_even) {
    if (to == f32_type) return nearest_conversion<float>(from);
    if (to == f64_type) return nearest_conversion<double>(from);
  }
  const bool only_rounds =
      instruction.mode == to_whole ? to == from || !to.is_real() : instruction.mode == saturates && to == from;
  if (only_rounds && from == f32_type) return run_rounding<float>;
  return only_rounds && from == f64_type ? run_rounding<double> : run_conversion;
}

/// cvt.pack d, a, b, c: two saturated integers, above which the low bits of c move up.
void run_packing(const Instruction& instruction, Context& context) {
  const Width to(instruction.type);
  each_lane(context.active, [&](unsigned lane) {
    const auto part = [&](std::size_t input) {
      return clamp_to_integer(number_in<std::int32_t>(context[instruction.in[input]][lane]), to) & to.mask;
    };
    context[instruction.out[0]][lane] =
        ((context[instruction.input(2)][lane] << to.bits | part(0)) << to.bits | part(1)) & low_bits(32);
  });
}

}  // namespace

std::optional<Binding> bind_conversion(Instruction& instruction) {
  const bool has_types = instruction.type.kind != Kind::none && instruction.type.total_bits() <= 64;
  if (instruction.name != "cvt" || !has_types) return std::nullopt;
  if (instruction.has("pack"))
    return instruction.type.bits <= 16 ? std::optional(Binding{run_packing, 1, 2}) : std::nullopt;
  if (instruction.has("sat")) instruction.mode |= saturates;
  if (instruction.rounds_to_whole()) instruction.mode |= to_whole;
  if (instruction.has("satfinite")) instruction.mode |= stays_finite;
  if (instruction.has("relu")) instruction.mode |= drops_negative;
  return Binding{conversion_handler(instruction), 1, 1};
}

}  // namespace portent::ptx
