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

double value_of_element(std::uint64_t bits, const Type& type) {
  if (type.is_real()) return decode_real(bits, type);
  const std::uint64_t whole = Width(type).extend(bits);
  return type.is_signed() ? static_cast<double>(static_cast<std::int64_t>(whole)) : static_cast<double>(whole);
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

void run_integer_conversion(const Instruction& instruction, Context& context) {
  const Width from(instruction.source_type);
  const Width to(instruction.type);
  const Lanes& source = context[instruction.in[0]];
  Lanes& result = context[instruction.out[0]];
  each_lane(context.active, [&](unsigned lane) { result[lane] = to.extend(from.extend(source[lane])); });
}

}  // namespace

std::optional<Binding> bind_conversion(Instruction& instruction) {
  const bool has_types = instruction.type.kind != Kind::none && instruction.type.total_bits() <= 64;
  if (instruction.name != "cvt" || !has_types || instruction.has("pack")) return std::nullopt;
  if (instruction.has("sat")) instruction.mode |= saturates;
  if (modifier_index(instruction, {"rni", "rzi", "rmi", "rpi"})) instruction.mode |= to_whole;
  if (instruction.has("satfinite")) instruction.mode |= stays_finite;
  if (instruction.has("relu")) instruction.mode |= drops_negative;
  const bool is_plain = !instruction.type.is_real() && !instruction.source_type.is_real() && instruction.mode == 0;
  return Binding{is_plain ? run_integer_conversion : run_conversion, 1, 1};
}

}  // namespace portent::ptx
