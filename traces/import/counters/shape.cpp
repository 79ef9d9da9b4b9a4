#include "traces/import/counters/shape.hpp"

#include <algorithm>

#include "base/number.hpp"
#include "base/text.hpp"

namespace portent {

std::optional<Dim3> shape_of(double x, double y, double z) {
  constexpr double largest = 0x1p40;
  const auto is_size = [](double size) {
    return size >= 1 && size <= largest && size == static_cast<double>(static_cast<std::int64_t>(size));
  };
  if (!is_size(x) || !is_size(y) || !is_size(z)) return std::nullopt;
  return Dim3{static_cast<std::int64_t>(x), static_cast<std::int64_t>(y), static_cast<std::int64_t>(z)};
}

std::optional<Dim3> parse_shape(std::string_view text) {
  text = trim(text);
  if (text.size() > 2 && (text.front() == '(' || text.front() == '[')) text = text.substr(1, text.size() - 2);
  const auto is_separator = [](char c) { return c == ',' || c == ';' || c == 'x' || c == 'X'; };
  std::array<double, 3> sizes{1, 1, 1};
  for (double& size : sizes) {
    const std::size_t end = std::ranges::find_if(text, is_separator) - text.begin();
    const std::optional<double> number = parse_number(text.substr(0, end));
    if (!number) return std::nullopt;
    size = *number;
    if (end == text.size()) return shape_of(sizes[0], sizes[1], sizes[2]);
    text.remove_prefix(end + 1);
  }
  return std::nullopt;
}

}  // namespace portent
