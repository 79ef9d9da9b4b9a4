#pragma once

#include "api/requests.hpp"
#include "sim/compare/prices.hpp"
#include "sim/compare/ranking.hpp"

// What the studies that weigh costs share.

namespace portent {

inline const std::vector<std::string> vendor_choices{"nvidia", "amd"};

/// "--host-cost".
std::string flag_of(const procurement::AssumptionField& field);
/// Throws UsageError for a figure or a vendor that cannot be meant.
procurement::Assumptions assumptions_of(const studies::Buying& buying);
/// Nothing for an empty name. Throws UsageError for one that is not among the choices.
std::optional<procurement::Objective> objective_of(const std::string& rank_by, const std::vector<std::string>& choices);
/// A GPU that two specs select must not be its own runner-up.
std::vector<Device> without_repeats(std::vector<Device> devices);
/// Those of the specs, or without any those of the price list, or else the whole catalog.
std::vector<Device> compared_devices(const Catalog& catalog, const std::vector<std::string>& specs,
                                     const procurement::PriceList& prices);
/// An empty list for an empty path.
procurement::PriceList prices_at(const std::string& path, const Catalog& catalog);

}  // namespace portent
