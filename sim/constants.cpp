#include "sim/constants.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/toml.hpp"
#include "sim/model.hpp"

namespace portent {

std::string constants_to_toml(const Constants& constants) {
  std::string text = "# The constants of the replay model, as `portent calibrate` writes them.\n";
  for (const ConstantSpec& spec : constant_specs()) {
    text += fmt::format("\n# {} [{}; {} to {}]\n{} = {:.4g}\n", spec.meaning, spec.unit, spec.low, spec.high, spec.name,
                        constants.*spec.member);
  }
  return text;
}

Constants parse_constants(const std::string& file_name, std::string_view text) {
  const TomlTable table = TomlTable::parse(Source::from_memory(file_name, std::string(text)));
  std::vector<std::string> names;
  for (const ConstantSpec& spec : constant_specs()) names.emplace_back(spec.name);
  table.allow_only(names);
  Constants constants;
  for (const ConstantSpec& spec : constant_specs()) {
    const std::optional<double> value = table.number(spec.name);
    if (!value) {
      throw Error(table.location(), fmt::format("the constant {} is missing", spec.name),
                  "write the file with `portent calibrate`");
    }
    if (*value < spec.low || *value > spec.high) {
      throw Error(table.location(spec.name), fmt::format("{} = {} is out of bounds", spec.name, *value),
                  fmt::format("give a value from {} to {}", spec.low, spec.high));
    }
    constants.*spec.member = *value;
  }
  return constants;
}

const Constants& builtin_constants() {
  static const Constants constants = parse_constants("constants.toml", embedded_text("sim/data/constants.toml"));
  return constants;
}

}  // namespace portent
