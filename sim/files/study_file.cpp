#include <fmt/format.h>

#include "base/formats/toml.hpp"
#include "base/text.hpp"
#include "sim/files/files.hpp"

namespace portent {
namespace {

std::optional<double> read_share(const TomlTable& table, std::string_view key) {
  const std::optional<double> share = table.number(key);
  if (share && !procurement::is_valid_share(*share)) {
    throw Error(table.location(key), fmt::format("{} cannot be {}", key, *share), procurement::share_remedy);
  }
  return share;
}

procurement::StudyApplication read_application(const TomlTable& table) {
  table.allow_only(
      {"name", "input", "reference", "weight", "runs_per_day", "tokens", "also", "hours_share", "assume", "range"});
  procurement::StudyApplication application{table.text("name").value_or(""),
                                            table.texts("input"),
                                            table.text("reference").value_or(""),
                                            read_share(table, "weight"),
                                            read_share(table, "runs_per_day"),
                                            read_share(table, "tokens"),
                                            table.texts("also"),
                                            read_share(table, "hours_share"),
                                            table.texts("assume"),
                                            table.texts("range")};
  if (application.inputs.empty()) {
    throw Error(table.location(), "the application has no input", "add input = \"profile.csv\"");
  }
  if (application.name.empty()) application.name = application.inputs.front();
  return application;
}

template <class Parse>
auto read_choice(const TomlTable& file, std::string_view key, Parse parse, const std::string& choices) {
  const std::optional<std::string> text = file.text(key);
  const auto choice = parse(text.value_or(""));
  if (text && !choice) throw Error(file.location(key), fmt::format("{} cannot be {}", key, quote(*text)), choices);
  return choice;
}

procurement::Assumptions read_assumptions(const TomlTable& file) {
  procurement::Assumptions assumptions{
      .vendor = read_choice(file, "vendor", procurement::parse_vendor, "give nvidia or amd")};
  for (const procurement::AssumptionField& field : procurement::assumption_fields()) {
    const std::optional<double> value = file.number(field.key);
    if (value && (*value < field.lowest || *value > field.highest)) {
      throw Error(file.location(field.key), fmt::format("{} cannot be {}", field.key, *value),
                  fmt::format("give a number from {:g} to {:g}", field.lowest, field.highest));
    }
    assumptions.*field.member = value;
  }
  return assumptions;
}

}  // namespace

procurement::Study read_study(Source source) {
  const TomlTable file = TomlTable::parse(std::move(source));
  std::vector<std::string> keys{"application", "devices", "catalog", "prices", "rank_by", "vendor"};
  for (const procurement::AssumptionField& field : procurement::assumption_fields()) keys.emplace_back(field.key);
  file.allow_only(keys);

  procurement::Study study{
      .devices = file.texts("devices"),
      .catalogs = file.texts("catalog"),
      .prices = file.text("prices").value_or(""),
      .rank_by = read_choice(file, "rank_by", procurement::parse_objective, "give time, energy, cost or throughput"),
      .assumptions = read_assumptions(file)};
  for (const TomlTable& table : file.tables("application")) study.applications.push_back(read_application(table));
  if (study.applications.empty()) {
    throw Error({file.location().file}, "the study has no application", "add [[application]] and input = \"FILE\"");
  }
  return study;
}

}  // namespace portent
