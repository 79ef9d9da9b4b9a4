#include <fmt/format.h>

#include <algorithm>
#include "base/formats/toml.hpp"
#include "sim/files/files.hpp"

namespace portent {

std::string constants_to_toml(const Constants& constants) {
  std::string text = "# The constants of the replay model, as `portent calibrate` writes them.\n";
  for (const ConstantSpec& spec : constant_specs) {
    if (!spec.is_fitted() && constants.*spec.member == spec.prior) continue;
    text += fmt::format("\n# {} [{}; {} to {}]\n{} = {:.4g}\n", spec.meaning, spec.unit, spec.low, spec.high, spec.name,
                        constants.*spec.member);
  }
  return text;
}

Constants read_constants(Source source) {
  const TomlTable table = TomlTable::parse(std::move(source));
  std::vector<std::string> names;
  names.reserve(constant_specs.size());
  for (const ConstantSpec& spec : constant_specs) names.emplace_back(spec.name);
  table.allow_only(names);
  // With a file of the first release, the constants that came later keep their built-in values.
  constexpr std::ptrdiff_t first_release_constants = 39;
  const bool is_of_first_release = std::ranges::count_if(constant_specs, [&](const ConstantSpec& spec) {
                                     return spec.is_fitted() && table.number(spec.name);
                                   }) == first_release_constants;
  Constants constants = builtin_constants();
  for (const ConstantSpec& spec : constant_specs) {
    const std::optional<double> value = table.number(spec.name);
    if (!value && (is_of_first_release || !spec.is_fitted())) continue;
    if (!value)
      throw Error(table.location(), fmt::format("the constant {} is missing", spec.name),
                  "write the file with `portent calibrate`");
    if (*value < spec.low || *value > spec.high) {
      throw Error(table.location(spec.name), fmt::format("{} = {} is out of bounds", spec.name, *value),
                  fmt::format("give a value from {} to {}", spec.low, spec.high));
    }
    constants.*spec.member = *value;
  }
  return constants;
}

}  // namespace portent
