#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/compare/assumptions.hpp"
#include "sim/compare/ranking.hpp"

namespace portent::procurement {

struct StudyApplication {
  std::string name;
  std::vector<std::string> inputs;  ///< Of one run.
  std::string reference;
  std::optional<double> weight;
  std::optional<double> runs_per_day;
  std::optional<double> tokens;       ///< That one run makes.
  std::vector<std::string> also;      ///< Each a further profile of that run.
  std::optional<double> hours_share;  ///< Of today's GPU hours, in place of a weight.
  std::vector<std::string> assumed;   ///< As --assume takes them.
  std::vector<std::string> ranges;    ///< As --range takes them.
};

/// A comparison as a buyer asks for it. Paths are as written.
struct Study {
  std::vector<StudyApplication> applications;
  std::vector<std::string> devices;
  std::vector<std::string> catalogs;
  std::string prices;
  std::optional<Objective> rank_by;
  Assumptions assumptions;
};

/// Whether a weight or a number of runs a day can be meant.
bool is_valid_share(double share);
inline constexpr const char* share_remedy = "give one number above 0";
/// Each application's weight, its runs a day or its share of the hours. Throws Error for a mix of those.
std::vector<double> weights_of(const Study& study);
/// The study's assumptions; where they require no throughput, the applications' runs a day do.
Assumptions assumptions_of(const Study& study);

}  // namespace portent::procurement
