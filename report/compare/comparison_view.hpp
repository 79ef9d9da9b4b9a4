#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/formats/json_writer.hpp"
#include "report/html/pages.hpp"
#include "sim/compare/compare.hpp"

namespace portent::procurement {

/// A table leads with the recommendation and puts the best first; CSV and JSON keep the order asked.
std::string render_comparison(const Comparison& comparison, Format format, const TextStyle& style);
/// The comparison as one JSON object.
void write_comparison(JsonWriter& json, const Comparison& comparison);

/// The same as one HTML file.
std::string comparison_page(const Comparison& study, const PageOrigin& origin);

/// For pages: the same comparison, whose sentences and tables give the GPUs' names in place of their specs.
Comparison with_names(Comparison comparison);

/// A row for each candidate, the best first or in the order asked.
Table candidates_table(const Comparison& comparison, bool ranked);
/// Of a ranking by throughput: what each offer buys, the best first or in the order asked.
Table offers_table(const Comparison& comparison, bool ranked);
/// Of each application on each candidate, over the GPU that it was profiled on.
Table speedups_table(const Comparison& comparison);

/// What to choose, in one sentence; or why nothing can be chosen.
std::string recommendation_sentence(const Comparison& comparison);
/// The price, or the power, at which the runner-up would win; empty unless two are ranked by cost or throughput.
std::string break_even_sentence(const Comparison& comparison);
/// What the costs and counts rest on.
std::string assumptions_sentence(const Comparison& comparison);

Cell money_cell(std::optional<double> amount, std::string_view currency);

/// For how many runs a cost is shown to people, since nobody reads money in fractions of a cent.
struct CostScale {
  double runs = 1;
  std::string_view unit = "run";     ///< In a title.
  std::string_view words = "a run";  ///< In a sentence.
};

CostScale cost_scale_for(double least_per_run);
CostScale cost_scale_of(const Comparison& comparison);
/// Its number stays that of one run.
Cell run_cost_cell(std::optional<double> per_run, const CostScale& scale, std::string_view currency);

/// "$25,000", "2.49 EUR/h".
std::string offer_text(const Offer& offer, std::string_view currency);

/// One member of a figure that may be absent.
template <class T>
std::optional<double> member_of(const std::optional<T>& whole, double T::* member) {
  return whole ? std::optional((*whole).*member) : std::nullopt;
}

}  // namespace portent::procurement
