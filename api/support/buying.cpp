#include "api/support/buying.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "api/support/checks.hpp"
#include "sim/files/files.hpp"

namespace portent {

std::string flag_of(const procurement::AssumptionField& field) {
  std::string flag = fmt::format("--{}", field.key);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

procurement::Assumptions assumptions_of(const studies::Buying& buying) {
  procurement::Assumptions assumptions = buying.figures;
  for (const procurement::AssumptionField& field : procurement::assumption_fields())
    check_bounds(flag_of(field), assumptions.*field.member, field.lowest, field.highest);
  if (!buying.vendor.empty())
    assumptions.vendor = procurement::parse_vendor(chosen("--vendor", buying.vendor, vendor_choices));
  return assumptions;
}

std::optional<procurement::Objective> objective_of(const std::string& rank_by,
                                                   const std::vector<std::string>& choices) {
  return rank_by.empty() ? std::nullopt : procurement::parse_objective(chosen("--rank-by", rank_by, choices));
}

std::vector<Device> without_repeats(std::vector<Device> devices) {
  std::set<std::string> seen;
  std::erase_if(devices, [&](const Device& device) { return !seen.insert(device.spec).second; });
  return devices;
}

std::vector<Device> compared_devices(const Catalog& catalog, const std::vector<std::string>& specs,
                                     const procurement::PriceList& prices) {
  return without_repeats(select_devices(catalog, specs.empty() ? procurement::priced_specs(prices) : specs));
}

procurement::PriceList prices_at(const std::string& path, const Catalog& catalog) {
  return path.empty() ? procurement::PriceList{} : read_prices(Source::open(path), catalog);
}

}  // namespace portent
