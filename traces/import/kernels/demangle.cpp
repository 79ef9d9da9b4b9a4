#include "traces/import/kernels/demangle.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <span>
#include <vector>

namespace portent {
namespace {

/// A symbol may refer back to its earlier parts, so each few characters can double its length, and the runtime's
/// demangler cannot be stopped. This follows just enough of the Itanium ABI to tell how long those parts are.
class GrowthEstimate {
 public:
  explicit GrowthEstimate(std::string_view symbol) : rest_(symbol) {}

  double demangled_bytes() {
    while (!rest_.empty()) take_token();
    return total_;
  }

 private:
  struct Bracket {
    char opener = 0;
    double start = 0;  ///< The total before the part that it belongs to.
  };

  std::size_t take_number(std::string_view digits) {
    constexpr std::size_t past_any_symbol = 1 << 20;
    std::size_t number = 0;
    for (; !rest_.empty() && digits.find(rest_[0]) != std::string_view::npos; rest_.remove_prefix(1))
      number = std::min(number * digits.size() + digits.find(rest_[0]), past_any_symbol);
    return number;
  }

  bool is_within(char opener) const { return !open_.empty() && open_.back().opener == opener; }

  void add(double bytes) {
    part_start_ = is_within('N') ? open_.back().start : total_;
    total_ += bytes;
  }
  void end_part() { parts_.push_back(total_ - part_start_); }

  /// "S_" is the first part and "S0_" the second; "T_" is an argument of the template. Parts are numbered here only
  /// roughly, so the longest nearby is taken.
  void take_reference(char kind) {
    constexpr std::size_t doubt = 2;
    const bool is_first = rest_.starts_with('_');
    const std::size_t index = is_first ? 0 : take_number("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1;
    if (!rest_.starts_with('_') || parts_.empty()) return add(1);
    rest_.remove_prefix(1);
    const std::size_t last = std::min(index + doubt, parts_.size() - 1);
    const std::size_t first = last - std::min(last, 2 * doubt);
    add(kind == 'T' ? longest_argument_ : std::ranges::max(std::span(parts_).subspan(first, last - first + 1)));
    if (kind == 'T') end_part();
  }

  void close_bracket() {
    if (open_.empty()) return;
    const Bracket closed = open_.back();
    open_.pop_back();
    part_start_ = closed.start;
    if (closed.opener == 'I' || closed.opener == 'F') end_part();
    const std::size_t around = open_.size() - (is_within('N') ? 1 : 0);
    const bool is_of_function = around == 0 || open_[around - 1].opener == 'Z';
    if (closed.opener == 'I' && is_of_function) longest_argument_ = total_ - part_start_;
  }

  void take_token() {
    constexpr std::string_view decimal = "0123456789";
    const char c = rest_[0];
    if (decimal.find(c) != std::string_view::npos) {
      const std::size_t length = take_number(decimal);
      const bool is_name = !rest_.starts_with('_') || rest_.starts_with("__") || rest_.starts_with("_G");
      if (!is_name || (is_within('L') && rest_.starts_with('E'))) return;
      add(static_cast<double>(length));
      rest_.remove_prefix(std::min(length, rest_.size()));
      return end_part();
    }
    rest_.remove_prefix(1);
    if (c == 'S' || c == 'T') return take_reference(c);
    if (c == 'E') return close_bracket();
    if (std::string_view("IJNLXFZ").find(c) != std::string_view::npos)
      return open_.push_back({c, c == 'I' ? part_start_ : total_});
    add(1);
    if (std::string_view("PKRO").find(c) != std::string_view::npos) end_part();
  }

  std::string_view rest_;
  std::vector<Bracket> open_;
  std::vector<double> parts_;
  double total_ = 0;
  double part_start_ = 0;
  double longest_argument_ = 1;
};

}  // namespace

std::string demangled(std::string_view symbol) {
  constexpr double most_bytes = 4e6;
  std::string text(symbol);
  if (!symbol.starts_with("_Z") || GrowthEstimate(symbol.substr(2)).demangled_bytes() > most_bytes) return text;
  return boost::core::demangle(text.c_str());
}

}  // namespace portent
