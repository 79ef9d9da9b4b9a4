#include "api/support/study_asked.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "api/support/buying.hpp"
#include "api/support/checks.hpp"
#include "api/support/inputs.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "sim/files/files.hpp"

namespace portent {
namespace {

/// A study's paths start from its own folder, so that it runs from anywhere.
procurement::Study study_at(const std::string& path) {
  procurement::Study study = read_study(Source::open(path));
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  const auto place = [&](std::string& file) {
    if (!file.empty() && !file.starts_with(example_prefix)) file = (folder / file).string();
  };
  const auto place_if_file = [&](std::string& spec) {
    if (contains_ignoring_case(spec, ".toml") || contains_ignoring_case(spec, ".csv")) place(spec);
  };
  place(study.prices);
  std::ranges::for_each(study.catalogs, place);
  std::ranges::for_each(study.devices, place_if_file);
  for (procurement::StudyApplication& application : study.applications) {
    std::ranges::for_each(application.inputs, place);
    std::ranges::for_each(application.also, place);
    place_if_file(application.reference);
  }
  return study;
}

procurement::Study study_in(const studies::Inputs& inputs) {
  require_inputs(inputs);
  if (inputs.inputs.size() == 1 && names_study(inputs, inputs.inputs[0])) return study_at(inputs.inputs[0]);
  procurement::Study study;
  for (const std::string& input : inputs.inputs) {
    if (names_study(inputs, input)) {
      throw UsageError(fmt::format("the study {} stands among other inputs", quote(input)), "list them in the study");
    }
    study.applications.push_back({.name = input, .inputs = {input}});
  }
  return study;
}

/// The value of a flag that is given once for all applications or once for each.
template <class Value>
std::optional<Value> value_for(std::size_t index, const procurement::Study& study, const std::vector<Value>& values,
                               std::string_view flag) {
  if (values.size() > 1 && values.size() != study.applications.size()) {
    throw UsageError(fmt::format("{} is given {} times for {}", flag, values.size(),
                                 counted(std::ssize(study.applications), "application", "applications")),
                     "give it once for each, in their order");
  }
  return values.empty() ? std::nullopt : std::optional(values[std::min(index, values.size() - 1)]);
}

std::optional<double> share_for(std::size_t index, const procurement::Study& study, const std::vector<double>& values,
                                std::string_view flag) {
  const std::optional<double> share = value_for(index, study, values, flag);
  if (share && !procurement::is_valid_share(*share))
    refuse_value(flag, fmt::to_string(*share), procurement::share_remedy);
  return share;
}

void override_applications(procurement::Study& study, const studies::Inputs& inputs,
                           const studies::CompareRequest& request) {
  refuse_also_among(study.applications.size(), inputs);
  if (!inputs.also.empty()) study.applications.front().also = inputs.also;
  for (std::size_t i = 0; i < study.applications.size(); ++i) {
    procurement::StudyApplication& application = study.applications[i];
    if (!inputs.ranges.empty()) application.ranges = inputs.ranges;
    if (!inputs.reference.empty()) application.reference = inputs.reference;
    if (const auto spec = value_for(i, study, request.references, "--reference")) application.reference = *spec;
    if (const auto tokens = share_for(i, study, request.tokens, "--tokens")) application.tokens = tokens;
    if (request.weights.empty() && request.runs_per_day.empty()) continue;
    application.hours_share.reset();
    application.weight = share_for(i, study, request.weights, "--weight");
    application.runs_per_day = share_for(i, study, request.runs_per_day, "--runs-per-day");
  }
  const auto has_tokens = [](const procurement::StudyApplication& application) {
    return application.tokens.has_value();
  };
  if (std::ranges::any_of(study.applications, has_tokens) && !std::ranges::all_of(study.applications, has_tokens))
    throw Error("only some applications say how many tokens they make", "give tokens for all, or for none");
}

}  // namespace

bool names_study(const studies::Inputs& inputs, const std::string& input) {
  return !inputs.traces.contains(input) && to_lower(input).ends_with(".toml");
}

procurement::Study study_asked(const studies::Inputs& inputs, const studies::CompareRequest& request) {
  const procurement::Assumptions assumptions = assumptions_of(request.buying);
  procurement::Study study = study_in(inputs);
  override_applications(study, inputs, request);
  if (const auto objective = objective_of(request.rank_by, comparison_rankings)) study.rank_by = objective;
  if (!inputs.devices.empty()) study.devices = inputs.devices;
  if (!request.buying.prices.empty()) study.prices = request.buying.prices;
  study.catalogs.insert(study.catalogs.end(), inputs.catalogs.begin(), inputs.catalogs.end());
  study.assumptions = procurement::overridden(study.assumptions, assumptions);
  return study;
}

}  // namespace portent
