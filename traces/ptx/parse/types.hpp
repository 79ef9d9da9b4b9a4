#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace portent::ptx {

enum class Kind : std::uint8_t { none, bits, unsigned_integer, signed_integer, real, predicate };

/// A PTX type: `packed` elements of `bits` each.
struct Type {
  Kind kind = Kind::none;
  int bits = 0;
  int packed = 1;
  int exponent_bits = 0;  ///< Of a real.
  int mantissa_bits = 0;

  bool is_real() const { return kind == Kind::real; }
  bool is_signed() const { return kind == Kind::signed_integer; }
  int total_bits() const { return bits * packed; }
  std::size_t bytes() const { return static_cast<std::size_t>((total_bits() + 7) / 8); }
  bool operator==(const Type&) const = default;
};

inline constexpr Type f32_type{Kind::real, 32, 1, 8, 23};
inline constexpr Type f64_type{Kind::real, 64, 1, 11, 52};
inline constexpr Type u32_type{Kind::unsigned_integer, 32};

/// From its name without the dot: "u32", "bf16x2".
std::optional<Type> parse_type(std::string_view name);

constexpr std::uint64_t low_bits(int count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}
constexpr std::size_t align_up(std::size_t value, std::size_t unit) { return (value + unit - 1) / unit * unit; }

/// Cuts a register to the width of a type and extends it to 64 bits, by its sign if the type has one. With it one
/// 64-bit routine serves every integer type.
struct Width {
  explicit Width(const Type& type)
      : bits(type.total_bits()), mask(low_bits(bits)), sign(type.is_signed() ? mask ^ (mask >> 1) : 0) {}

  std::uint64_t extend(std::uint64_t value) const { return ((value & mask) ^ sign) - sign; }
  /// Of two extended values.
  bool less(std::uint64_t a, std::uint64_t b) const {
    const std::uint64_t flip = sign != 0 ? 0 : std::uint64_t{1} << 63;
    return static_cast<std::int64_t>(a ^ flip) < static_cast<std::int64_t>(b ^ flip);
  }

  int bits;
  std::uint64_t mask;
  std::uint64_t sign;
};

enum class Rounding : std::uint8_t { nearest_even, nearest_away, zero, down, up };

/// The value of one element of a real type, held in the low bits.
double decode_real(std::uint64_t bits, const Type& type);
/// The same for integers too.
double value_of_element(std::uint64_t bits, const Type& type);
/// With `stay_finite`, a value too large for the type becomes its largest and not infinity.
std::uint64_t encode_real(double value, const Type& type, Rounding rounding = Rounding::nearest_even,
                          bool stay_finite = false);

}  // namespace portent::ptx
