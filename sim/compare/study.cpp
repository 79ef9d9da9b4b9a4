#include "sim/compare/study.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/text.hpp"

namespace portent {
namespace {

std::optional<double> read_share(const TomlTable& table, std::string_view key) {
  const std::optional<double> share = table.number(key);
  if (share && !is_valid_share(*share)) {
    throw Error(table.location(key), fmt::format("{} cannot be {}", key, *share), "give a number above 0");
  }
  return share;
}

StudyApplication read_application(const TomlTable& table) {
  table.allow_only({"name", "input", "reference", "weight", "runs_per_day"});
  StudyApplication application{table.text("name").value_or(""), table.texts("input"),
                               table.text("reference").value_or(""), read_share(table, "weight"),
                               read_share(table, "runs_per_day")};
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

Assumptions read_assumptions(const TomlTable& file) {
  Assumptions assumptions{.vendor = read_choice(file, "vendor", parse_vendor, "give nvidia or amd")};
  for (const AssumptionField& field : assumption_fields()) {
    const std::optional<double> value = file.number(field.key);
    if (const std::string range = value ? allowed_range_if_outside(field, *value) : ""; !range.empty()) {
      throw Error(file.location(field.key), fmt::format("{} cannot be {}", field.key, *value),
                  fmt::format("give a number {}", range));
    }
    assumptions.*field.member = value;
  }
  return assumptions;
}

}  // namespace

Study read_study(const TomlTable& file) {
  std::vector<std::string> keys{"application", "devices", "catalog", "prices", "rank_by", "vendor"};
  for (const AssumptionField& field : assumption_fields()) keys.emplace_back(field.key);
  file.allow_only(keys);

  Study study{.devices = file.texts("devices"),
              .catalogs = file.texts("catalog"),
              .prices = file.text("prices").value_or(""),
              .rank_by = read_choice(file, "rank_by", parse_objective, "give time, energy or cost"),
              .assumptions = read_assumptions(file)};
  for (const TomlTable& table : file.tables("application")) study.applications.push_back(read_application(table));
  if (study.applications.empty()) {
    throw Error({file.location().file}, "the study has no application", "add [[application]] and input = \"FILE\"");
  }
  return study;
}

bool is_valid_share(double share) { return share >= 1e-15 && share <= 1e15; }

std::vector<double> weights_of(const Study& study) {
  std::vector<double> weights;
  weights.reserve(study.applications.size());
  for (const StudyApplication& application : study.applications) {
    const bool by_day = application.runs_per_day.has_value();
    if ((by_day && application.weight) || by_day != study.applications.front().runs_per_day.has_value()) {
      throw Error(fmt::format("the mix has both weights and runs a day, at {}", quote(application.name)),
                  "give every application the one or the other");
    }
    weights.push_back(application.runs_per_day.value_or(application.weight.value_or(1)));
  }
  return weights;
}

Assumptions assumptions_of(const Study& study) {
  Assumptions assumptions = study.assumptions;
  const std::vector<double> weights = weights_of(study);
  if (!assumptions.required_runs_per_day && study.applications.front().runs_per_day) {
    assumptions.required_runs_per_day = std::accumulate(weights.begin(), weights.end(), 0.0);
  }
  return assumptions;
}

}  // namespace portent
