#include "base/money.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace portent {
namespace {

struct Currency {
  std::string_view code;
  std::string_view shared_sign;
  bool decimal_point = true;
  std::array<std::string_view, 4> other_names{};
};

constexpr std::array currencies{
    Currency{"$", "", true, {"dollar", "dollars"}},
    Currency{"\u00A5", "", true, {"\uFFE5"}},
    Currency{"kr", "", false, {"kr."}},
    Currency{"USD", "$", true, {"us$", "us $", "$us"}},
    Currency{"CAD", "$", true, {"ca$", "c$"}},
    Currency{"AUD", "$", true, {"au$", "a$"}},
    Currency{"NZD", "$", true, {"nz$"}},
    Currency{"SGD", "$", true, {"s$"}},
    Currency{"HKD", "$", true, {"hk$"}},
    Currency{"TWD", "$", true, {"nt$"}},
    Currency{"MXN", "$", true, {"mx$"}},
    Currency{"EUR", "", false, {"\u20AC", "euro", "euros"}},
    Currency{"GBP", "", true, {"\u00A3"}},
    Currency{"CHF", "", true, {"fr.", "sfr."}},
    Currency{"JPY", "\u00A5", true, {"\u5186", "yen"}},
    Currency{"CNY", "\u00A5", true, {"\u5143", "rmb", "yuan"}},
    Currency{"INR", "", true, {"\u20B9", "rs", "rs."}},
    Currency{"KRW", "", true, {"\u20A9"}},
    Currency{"ILS", "", true, {"\u20AA"}},
    Currency{"AED"},
    Currency{"SAR"},
    Currency{"SEK", "kr", false},
    Currency{"NOK", "kr", false},
    Currency{"DKK", "kr", false},
    Currency{"PLN", "", false, {"z\u0142"}},
    Currency{"CZK", "", false, {"K\u010D"}},
    Currency{"HUF", "", false, {"ft"}},
    Currency{"RON", "", false, {"lei"}},
    Currency{"TRY", "", false, {"\u20BA"}},
    Currency{"BRL", "", false, {"r$"}},
    Currency{"ZAR", "", false},
};

const Currency* find_currency(std::string_view name) {
  const auto is_name = [&](std::string_view other) { return !other.empty() && equals_ignoring_case(name, other); };
  const auto found = std::ranges::find_if(currencies, [&](const Currency& currency) {
    return is_name(currency.code) || std::ranges::any_of(currency.other_names, is_name);
  });
  return found == currencies.end() ? nullptr : &*found;
}

/// Takes the first of these endings that `text` has off it.
bool remove_ending(std::string_view& text, std::initializer_list<std::string_view> endings) {
  for (const std::string_view ending : endings) {
    if (text.size() < ending.size() || !equals_ignoring_case(text.substr(text.size() - ending.size()), ending))
      continue;
    text = trim(text.substr(0, text.size() - ending.size()));
    return true;
  }
  return false;
}

/// Takes the longest name of a currency that stands at either end of `text` off it.
std::string remove_currency(std::string_view& text) {
  constexpr std::size_t longest_name = 7;
  for (std::size_t size = std::min(longest_name, text.size()); size > 0; --size) {
    const Currency* before = find_currency(text.substr(0, size));
    const Currency* currency = before != nullptr ? before : find_currency(text.substr(text.size() - size));
    if (currency == nullptr) continue;
    text = trim(text.substr(before != nullptr ? size : 0, text.size() - size));
    return std::string(currency->code);
  }
  return {};
}

}  // namespace

MoneyText split_money(std::string_view text) {
  MoneyText money;
  text = trim(text);
  std::string_view rate = text;
  money.per_hour = remove_ending(rate, {"hour", "hr", "h", "std"}) && remove_ending(rate, {"/", "per", "an"});
  if (money.per_hour) text = rate;

  // Accountants put a negative amount in brackets.
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed || text.starts_with('-')) {
    money.amount = '-';
    text = trim(text.substr(1, text.size() - (bracketed ? 2 : 1)));
  }
  money.currency = remove_currency(text);
  // "$100 USD" names it twice.
  std::string_view bare = text;
  if (const auto both = common_currency(money.currency, remove_currency(bare))) {
    money.currency = *both;
    text = bare;
  }
  money.amount += text;
  // "1.200,-" has no cents; writing them out keeps the proof of the decimal mark.
  for (const std::string_view mark : {",", "."}) {
    if (text.ends_with(fmt::format("{}-", mark))) money.amount.replace(money.amount.size() - 1, 1, "00");
  }
  return money;
}

std::optional<std::string> parse_currency(std::string_view text) {
  const Currency* currency = find_currency(trim(text));
  return currency != nullptr ? std::optional(std::string(currency->code)) : std::nullopt;
}

std::optional<std::string> common_currency(const std::string& a, const std::string& b) {
  const auto covers = [](const std::string& vague, const std::string& exact) {
    const Currency* currency = find_currency(exact);
    return vague.empty() || vague == exact || (currency != nullptr && currency->shared_sign == vague);
  };
  if (covers(a, b)) return b;
  return covers(b, a) ? std::optional(a) : std::nullopt;
}

bool is_written_with_point(std::string_view currency) {
  const Currency* known = find_currency(currency);
  return known != nullptr && known->decimal_point;
}

std::string format_money(double amount, std::string_view currency) {
  std::string digits;
  if (amount >= 999.995) {
    digits = fmt::format("{:.0f}", amount);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  } else {
    const int decimals = amount > 0 && amount < 1 ? 2 - static_cast<int>(std::floor(std::log10(amount))) : 2;
    digits = fmt::format("{:.{}f}", amount, decimals);
  }
  if (currency == "$" || currency == "\u00A5" || currency.empty()) return fmt::format("{}{}", currency, digits);
  return fmt::format("{} {}", digits, currency);
}

}  // namespace portent
