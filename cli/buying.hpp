#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "devices/prices.hpp"
#include "sim/compare/assumptions.hpp"

namespace portent {

/// The arguments of the commands that weigh costs.
struct BuyingArguments {
  std::string prices;
  Assumptions figures;
  std::string vendor;
};

/// --prices, a flag for each assumption and constraint, and --vendor.
std::vector<Option> buying_options(BuyingArguments& arguments);
/// Throws UsageError for a figure that cannot be meant.
Assumptions assumptions_of(const BuyingArguments& arguments);
/// A GPU that two specs select must not be its own runner-up.
std::vector<Device> without_repeats(std::vector<Device> devices);
/// An empty list for an empty path.
PriceList prices_at(const std::string& path, const Catalog& catalog);

}  // namespace portent
