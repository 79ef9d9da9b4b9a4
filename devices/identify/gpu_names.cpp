#include "devices/identify/gpu_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

constexpr std::string_view name_digits = "0123456789";

bool is_filler(std::string_view word) {
  constexpr std::array<std::string_view, 27> fillers{
      "nvidia",  "geforce",    "tesla",       "quadro",    "grid",   "amd",      "radeon",      "instinct", "tm",
      "gpu",     "per",        "gcd",         "oam",       "vf",     "hf",       "accelerator", "with",     "design",
      "edition", "generation", "workstation", "blackwell", "series", "graphics", "tensor",      "core",     "ecc"};
  return std::ranges::find(fillers, word) != fillers.end();
}

/// 80 from "80gb", if the unit is "gb".
std::optional<double> amount_in(std::string_view word, std::string_view unit) {
  if (!word.ends_with(unit) || word.find_first_not_of(name_digits) != word.size() - unit.size()) return std::nullopt;
  return parse_number(word.substr(0, word.size() - unit.size()));
}

struct Series {
  std::string letters;
  double number = 0;
};

/// "rtx" and 4070 from "rtx4070tisuper".
std::optional<Series> series_of(const std::string& model) {
  const std::size_t start = model.find_first_of(name_digits);
  if (start == 0 || start == std::string::npos) return std::nullopt;
  const auto number = parse_number(model.substr(start, model.find_first_not_of(name_digits, start) - start));
  if (!number || *number <= 0) return std::nullopt;
  return Series{model.substr(0, start), *number};
}

}  // namespace

std::string_view without_device_number(std::string_view name) {
  name = trim(name);
  const std::size_t open = name.rfind('(');
  const bool numbered = open != std::string_view::npos && name.ends_with(')') &&
                        name.find_first_not_of(name_digits, open + 1) == name.size() - 1;
  return numbered ? name.substr(0, open) : name;
}

std::vector<std::string> name_words(std::string_view name) {
  std::string text = to_lower(without_device_number(name));
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    if (word == "gb" && !words.empty()) {
      words.back() += word;
    } else if (!word.empty() && !is_filler(word)) {
      words.emplace_back(word);
    }
  }
  return words;
}

GpuName parse_gpu_name(std::string_view name) {
  GpuName result;
  bool in_mig = false;
  for (const std::string& word : name_words(name)) {
    const auto gib = word.ends_with('g') ? amount_in(word, "g") : amount_in(word, "gb");
    if (word == "mig") {
      in_mig = true;
    } else if (in_mig) {
      if (gib) (word.ends_with('g') ? result.mig_slices : result.mig_memory_gib) = gib;
    } else if (gib) {
      result.memory_gib = gib;
    } else if (word.starts_with("sxm") || word == "pcie") {
      result.form = word == "pcie" ? word : "sxm";
    } else if (!word.starts_with("hbm") && !word.starts_with("gddr")) {
      result.words.push_back(word == "mobile" ? "laptop" : word);
    }
  }
  result.model = join(result.words, "");
  return result;
}

std::optional<double> name_distance(const GpuName& a, const GpuName& b) {
  const auto unshared = [](const GpuName& one, const GpuName& other) {
    return std::ranges::count_if(
        one.words, [&other](const std::string& word) { return std::ranges::count(other.words, word) == 0; });
  };
  // A suffix such as Ti or SUPER counts for less than the next model number, and so does the form.
  const double suffixes =
      0.001 * static_cast<double>(unshared(a, b) + 2 * unshared(b, a)) + (a.form == b.form ? 0 : 0.0005);
  const auto first = series_of(a.model);
  const auto second = series_of(b.model);
  if (first && second && first->letters == second->letters) {
    return suffixes + std::abs(std::log(first->number / second->number));
  }
  if (!first && !second && !b.words.empty() && unshared(b, a) == 0) return suffixes;
  return std::nullopt;
}

}  // namespace portent
