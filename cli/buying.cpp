#include "cli/buying.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace portent {
namespace {

std::string flag_of(const AssumptionField& field) {
  std::string flag = fmt::format("--{}", field.key);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

}  // namespace

std::vector<Option> buying_options(BuyingArguments& arguments) {
  std::vector<Option> options{
      {"--prices", &arguments.prices, "A spreadsheet of GPUs, each with a purchase price or a price per hour.", "CSV"}};
  for (const AssumptionField& field : assumption_fields()) {
    options.push_back(
        {flag_of(field), &(arguments.figures.*field.member), std::string(field.help), std::string(field.value_name)});
  }
  options.push_back({"--vendor", &arguments.vendor, "Choose among this vendor's GPUs only.", "", {"nvidia", "amd"}});
  return options;
}

Assumptions assumptions_of(const BuyingArguments& arguments) {
  Assumptions assumptions = arguments.figures;
  assumptions.vendor = parse_vendor(arguments.vendor);
  for (const AssumptionField& field : assumption_fields()) {
    const std::optional<double> value = assumptions.*field.member;
    if (const std::string range = value ? allowed_range_if_outside(field, *value) : ""; !range.empty()) {
      throw UsageError(fmt::format("{} cannot be {}", flag_of(field), *value), fmt::format("give a number {}", range));
    }
  }
  return assumptions;
}

std::vector<Device> without_repeats(std::vector<Device> devices) {
  std::set<std::string> seen;
  std::erase_if(devices, [&](const Device& device) { return !seen.insert(device.spec).second; });
  return devices;
}

PriceList prices_at(const std::string& path, const Catalog& catalog) {
  return path.empty() ? PriceList{} : read_prices(Source::open(path), catalog);
}

}  // namespace portent
