#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace portent {

/// How a file writes numbers: 1,234.5 (point) or 1.234,5 (comma). Spaces and apostrophes group digits in both.
enum class DecimalMark : std::uint8_t { point, comma };

/// The whole of `text` as a number, padding allowed. Nothing if it is not one, if its digit groups are not of three, or
/// if it is not finite.
std::optional<double> parse_number(std::string_view text, DecimalMark mark = DecimalMark::point);
/// The same for a whole number, exact to 64 bits, as timestamps need.
std::optional<std::int64_t> parse_integer(std::string_view text, DecimalMark mark = DecimalMark::point);
/// Whether a cell says "no value": empty, n/a, None, -, (!) nan and the like.
bool is_missing(std::string_view text);

/// Decides a file's decimal mark from its cells. "1,35" and "1.234.567" prove a comma; "1,024" proves nothing.
class DecimalMarkVote {
 public:
  /// Cells that are not numbers are ignored.
  void see(std::string_view cell);
  /// Nothing until a cell has proved one.
  std::optional<DecimalMark> proven() const;

 private:
  std::size_t points_ = 0;
  std::size_t commas_ = 0;
};

}  // namespace portent
