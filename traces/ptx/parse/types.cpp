#include "traces/ptx/parse/types.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace portent::ptx {
namespace {

constexpr Type real_type(int bits, int exponent, int mantissa) { return {Kind::real, bits, 1, exponent, mantissa}; }

constexpr auto named_types = std::to_array<std::pair<std::string_view, Type>>({
    {"b32", {Kind::bits, 32}},
    {"b64", {Kind::bits, 64}},
    {"b16", {Kind::bits, 16}},
    {"b8", {Kind::bits, 8}},
    {"b1", {Kind::bits, 1}},
    {"b128", {Kind::bits, 128}},
    {"u32", u32_type},
    {"u64", {Kind::unsigned_integer, 64}},
    {"u16", {Kind::unsigned_integer, 16}},
    {"u8", {Kind::unsigned_integer, 8}},
    {"u4", {Kind::unsigned_integer, 4}},
    {"s32", {Kind::signed_integer, 32}},
    {"s64", {Kind::signed_integer, 64}},
    {"s16", {Kind::signed_integer, 16}},
    {"s8", {Kind::signed_integer, 8}},
    {"s4", {Kind::signed_integer, 4}},
    {"pred", {Kind::predicate, 1}},
    {"f32", f32_type},
    {"f64", f64_type},
    {"f16", real_type(16, 5, 10)},
    {"bf16", real_type(16, 8, 7)},
    {"tf32", real_type(32, 8, 10)},
    {"e4m3", real_type(8, 4, 3)},
    {"e5m2", real_type(8, 5, 2)},
    {"e3m2", real_type(8, 3, 2)},
    {"e2m3", real_type(8, 2, 3)},
    {"e2m1", real_type(4, 2, 1)},
});

int exponent_bias(const Type& type) { return (1 << (type.exponent_bits - 1)) - 1; }
/// TF32 sits in the upper bits of its word.
int padding_bits(const Type& type) { return type.bits == 32 ? 23 - type.mantissa_bits : 0; }
bool has_infinity(const Type& type) { return type.exponent_bits >= 5; }

/// E4M3 gives only its last code to NaN, and the still smaller formats give none.
std::uint64_t largest_finite_code(const Type& type) {
  const std::uint64_t last = low_bits(type.exponent_bits + type.mantissa_bits);
  if (has_infinity(type)) return last - low_bits(type.mantissa_bits) - 1;
  return type.exponent_bits == 4 ? last - 1 : last;
}

bool rounds_outward(Rounding rounding, bool negative, std::uint64_t kept, std::uint64_t rest, std::uint64_t half) {
  switch (rounding) {
    case Rounding::nearest_even:
      return rest > half || (rest == half && (kept & 1) != 0);
    case Rounding::nearest_away:
      return rest >= half;
    case Rounding::down:
      return negative && rest != 0;
    case Rounding::up:
      return !negative && rest != 0;
    default:
      return false;
  }
}

/// Exponent and mantissa fields of a finite value other than zero; above the largest code where it overflows.
std::uint64_t magnitude_code(double value, const Type& type, Rounding rounding) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const int exponent = static_cast<int>((bits >> 52) & 0x7ff) - 1023;
  const int smallest = 1 - exponent_bias(type);
  const std::uint64_t significand = (bits & low_bits(52)) | (std::uint64_t{1} << 52);
  const int dropped = std::min(52 - type.mantissa_bits + std::max(0, smallest - exponent), 63);
  const std::uint64_t kept = significand >> dropped;
  const bool outward =
      rounds_outward(rounding, value < 0, kept, significand & low_bits(dropped), std::uint64_t{1} << (dropped - 1));
  // The leading one of `kept` carries into the exponent field, which makes subnormal numbers come out too.
  return (static_cast<std::uint64_t>(std::max(exponent - smallest, 0)) << type.mantissa_bits) + kept +
         (outward ? 1 : 0);
}

}  // namespace

std::optional<Type> parse_type(std::string_view name) {
  const bool is_pair = name.ends_with("x2");
  if (is_pair) name.remove_suffix(2);
  for (auto [known, type] : named_types) {
    if (known != name) continue;
    type.packed = is_pair ? 2 : 1;
    return type;
  }
  return std::nullopt;
}

double value_of_element(std::uint64_t bits, const Type& type) {
  if (type.is_real()) return decode_real(bits, type);
  const std::uint64_t whole = Width(type).extend(bits);
  return type.is_signed() ? static_cast<double>(static_cast<std::int64_t>(whole)) : static_cast<double>(whole);
}

double decode_real(std::uint64_t bits, const Type& type) {
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const int magnitude_bits = type.exponent_bits + type.mantissa_bits;
  const std::uint64_t code = bits & low_bits(magnitude_bits);
  const double sign = ((bits >> magnitude_bits) & 1) != 0 ? -1 : 1;
  const std::uint64_t mantissa = code & low_bits(type.mantissa_bits);
  if (code > largest_finite_code(type)) {
    return mantissa == 0 ? sign * std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  }
  const int field = static_cast<int>(code >> type.mantissa_bits);
  const int exponent = std::max(field, 1) - exponent_bias(type) - type.mantissa_bits + 1023;
  const auto scale = std::bit_cast<double>(static_cast<std::uint64_t>(exponent) << 52);
  return sign * scale *
         static_cast<double>(field == 0 ? mantissa : mantissa | (std::uint64_t{1} << type.mantissa_bits));
}

std::uint64_t encode_real(double value, const Type& type, Rounding rounding, bool stay_finite) {
  if (type.bits == 64) return std::bit_cast<std::uint64_t>(value);
  if (type.mantissa_bits == 23 && rounding == Rounding::nearest_even) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  const int magnitude_bits = type.exponent_bits + type.mantissa_bits;
  if (std::isnan(value)) return low_bits(magnitude_bits) << padding_bits(type);
  const std::uint64_t largest = largest_finite_code(type);
  std::uint64_t code = value == 0 ? 0 : magnitude_code(value, type, rounding);
  if (code > largest) {
    const bool overflows = std::isinf(value) || rounds_outward(rounding, value < 0, 0, 2, 1);
    code = overflows && has_infinity(type) && !stay_finite ? largest + 1 : largest;
  }
  const std::uint64_t sign = std::signbit(value) ? std::uint64_t{1} << magnitude_bits : 0;
  return (sign | code) << padding_bits(type);
}

}  // namespace portent::ptx
