#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace portent {

/// A price as a spreadsheet shows it, taken apart: "US$ 2.49 / hr" is "2.49", "USD", per hour.
struct MoneyText {
  std::string amount;
  std::string currency;  ///< Empty if it names none.
  bool per_hour = false;
};

MoneyText split_money(std::string_view text);
/// The ISO code for a code, a sign or a name; a sign that several currencies share ("$") stands for itself.
std::optional<std::string> parse_currency(std::string_view text);
/// The more exact of two names that can mean one currency, as "$" and "USD" can; nothing if they cannot.
std::optional<std::string> common_currency(const std::string& a, const std::string& b);
/// Whether the countries of this currency write a decimal point, not a comma.
bool is_written_with_point(std::string_view currency);

/// "$25,000", "2.49 EUR", "0.000312": whole units from a thousand up, and three digits below one.
std::string format_money(double amount, std::string_view currency);

}  // namespace portent
