#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace portent {

inline constexpr double kibi = 1024.0;
inline constexpr double mebi = kibi * kibi;
inline constexpr double gibi = kibi * mebi;

enum class Dimension : std::uint8_t { count, fraction, seconds, hertz, bytes, bytes_per_second, watts, joules };

/// A value in this unit times `factor` is in the dimension's base unit. "%" is a fraction with factor 0.01.
struct Unit {
  Dimension dimension = Dimension::count;
  double factor = 1.0;
};

/// Units as profilers and people write them: usecond, us, Ghz, cycle/nsecond, Kbyte/block, MiB, GB/s, %, inst, "".
std::optional<Unit> parse_unit(std::string_view text);

/// Three or four digits and a prefix that suits the value: "651.7 us", "1.07 GB", "2.10 G", "45%".
std::string format_quantity(double value, Dimension dimension);

}  // namespace portent
