#include "sim/files/quoted_system.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>
#include <vector>

#include "base/number.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

/// Sellers add the board's maker and line, its cooling, slot and condition to a GPU's name. Other words may make it
/// another GPU or a whole server, so they stay.
bool is_sellers_word(std::string_view written) {
  static const std::vector<std::string_view> words = split(
      "asus asrock dell evga gainward gigabyte hpe inno3d leadtek lenovo msi palit pny powercolor sapphire supermicro "
      "xfx zotac aorus eagle nitro+ pulse rog strix suprim trinity trio tuf ventus windforce founders fe gaming oc "
      "card module computing passive active blower cooling low profile single-slot dual-slot fhfl "
      "x16 3.0 4.0 5.0 gen3 gen4 gen5 new used refurbished oem retail bulk",
      ' ');
  std::string word = to_lower(written);
  std::erase_if(word, [](char c) { return c == '(' || c == ')' || c == ','; });
  return std::ranges::count(words, word) > 0;
}

/// The number of GPUs that a word such as "8x", "x4", "8-GPU" or "NVL72" gives.
std::optional<std::int64_t> count_in(std::string_view word) {
  for (const std::string_view after : {"x", "\u00D7", "-gpu"}) {
    if (word.ends_with(after)) return parse_integer(word.substr(0, word.size() - after.size()));
  }
  if (word.starts_with("nvl")) return parse_integer(word.substr(3));
  return word == "x2" || word == "x4" || word == "x8" ? parse_integer(word.substr(1)) : std::nullopt;
}

/// With a count as a word of its own: "8xH100" and "8 x H100" become "8x H100".
std::string with_count_apart(std::string_view name) {
  const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
  const std::string_view rest = trim(name.substr(digits));
  for (const std::string_view times : {"x", "X", "\u00D7"}) {
    if (digits > 0 && digits < 4 && rest.starts_with(times))
      return std::string(name.substr(0, digits)).append("x ").append(rest.substr(times.size()));
  }
  return std::string(name);
}

}  // namespace

QuotedSystem system_in(std::string_view name) {
  constexpr double baseboard_gpus = 8;
  QuotedSystem system;
  std::vector<std::string> kept;
  bool is_baseboard = false;
  bool follows_generation = false;
  const std::string spaced = with_count_apart(boost::replace_all_copy(std::string(name), "\u00A0", " "));
  for (const std::string_view word : split(spaced, ' ')) {
    const std::string lower = to_lower(word);
    // "PCIe 4.0 x8" counts lanes.
    const bool is_generation = matches_glob("?.0", lower) || matches_glob("gen?", lower);
    if (std::exchange(follows_generation, is_generation) && lower.starts_with('x')) continue;
    // "7900 XTX" and "MI300X" hold no count.
    if (const auto count = count_in(lower); count > 0 && count <= 576) {
      system.gpus = static_cast<double>(*count);
    } else if (lower == "hgx" || lower == "dgx") {
      is_baseboard = true;
    } else if (!word.empty() && !is_sellers_word(word)) {
      kept.emplace_back(word);
    }
  }
  if (is_baseboard && !system.gpus) system.gpus = baseboard_gpus;
  system.gpu = kept.empty() ? std::string(name) : join(kept, " ");
  if (is_baseboard && !contains_ignoring_case(system.gpu, "sxm")) system.gpu += " SXM";
  return system;
}

}  // namespace portent
