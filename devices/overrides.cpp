#include "devices/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "devices/ceiling_rules.hpp"
#include "devices/lenders.hpp"
#include "devices/spec.hpp"

namespace portent {
namespace {

struct Setting {
  std::string_view key;
  double Settings::* member;
};

constexpr std::array<Setting, 12> overridable{{
    {"core_mhz", &Settings::core_mhz},
    {"mem_mhz", &Settings::mem_mhz},
    {"sms", &Settings::sms},
    {"bandwidth_gbs", &Settings::bandwidth_gbs},
    {"l2_mib", &Settings::l2_mib},
    {"l3_mib", &Settings::l3_mib},
    {"power_limit_w", &Settings::power_limit_w},
    {"memory_gib", &Settings::memory_gib},
    {"host_link_gbs", &Settings::host_link_gbs},
    {"link_gbs", &Settings::link_gbs},
    {"node_gpus", &Settings::node_gpus},
    {"network_gbs", &Settings::network_gbs},
}};

const Setting& setting_named(std::string_view key) {
  const auto found = std::ranges::find(overridable, key, &Setting::key);
  if (found != overridable.end()) return *found;
  throw Error("unknown override key " + quote(key), suggestion(key, override_keys()));
}

const Figure& overridden_figure(std::string_view key) { return known_figure(key, "override key"); }

/// The device borrows from what it was, and from the lenders that it had.
void borrow_call_figures(Device& device, const Device& base) {
  Lenders lenders = lenders_among({&base, 1});
  for (CallFigures& figures : device.library.calls) {
    for (const Lender& lender : figures.lenders) {
      if (std::ranges::count(lenders, lender.device) == 0) lenders.push_back(lender.device);
    }
    figures = {};
  }
  for (const Figure& figure : all_figures()) {
    if (is_call_figure(figure)) device.provenance.erase(std::string(figure.path));
  }
  choose_lenders(device, lenders);
}

Device redesigned(const Device& base, const std::vector<Override>& changes) {
  Device device = base;
  const auto state_all = [&] {
    for (const Override& change : changes)
      set_figure(device, *find_figure(change.key), change.value, {Origin::estimated, "an override"});
  };
  state_all();
  device.rates.fp32_packed = std::max(device.rates.fp32_packed, device.rates.fp32);
  device.stock.bandwidth_gbs *= device.bus_bits / base.bus_bits;
  rescale_ceilings(device, base,
                   [&](const Figure& figure) { return std::ranges::count(changes, figure.key, &Override::key) == 0; });
  device.settings.bandwidth_gbs *= device.stock.bandwidth_gbs / base.stock.bandwidth_gbs;
  device.settings.core_mhz *= device.stock.core_mhz / base.stock.core_mhz;
  borrow_call_figures(device, base);
  state_all();
  return device;
}

void check_override(const Override& change) {
  const Figure& figure = overridden_figure(change.key);
  if (!std::isfinite(change.value) || change.value < figure.lowest || change.value > figure.highest) {
    throw Error(fmt::format("{}={} is impossible", change.key, change.value),
                fmt::format("give a value from {} to {}", figure.lowest, figure.highest));
  }
  if (counts_whole_things(figure) && change.value != std::floor(change.value)) {
    throw Error(fmt::format("{}={} is not a whole number", change.key, change.value), "round it");
  }
}

/// The overrides that the device's spec already has, updated by the new ones.
std::vector<Override> merged_overrides(const Device& device, const std::vector<Override>& overrides) {
  std::vector<Override> all;
  if (const auto earlier = split_spec(device.spec).overrides) all = parse_overrides(*earlier);
  for (const Override& change : overrides) {
    const auto earlier = std::ranges::find(all, change.key, &Override::key);
    if (earlier == all.end()) {
      all.push_back(change);
    } else {
      *earlier = change;
    }
  }
  return all;
}

}  // namespace

std::vector<std::string> override_keys() {
  std::vector<std::string> keys;
  keys.reserve(overridable.size());
  for (const Setting& setting : overridable) keys.emplace_back(setting.key);
  return keys;
}

bool is_setting(std::string_view key) { return overridden_figure(key).path.starts_with("stock."); }

double Settings::* setting_member(std::string_view key) { return setting_named(key).member; }

std::vector<Override> parse_overrides(std::string_view text) {
  std::vector<Override> overrides;
  for (const std::string_view part : split(text, ',')) {
    const std::size_t equals = part.find('=');
    if (equals == std::string_view::npos) {
      throw Error("override " + quote(part) + " has no value", "write KEY=VALUE, as in core_mhz=1410,sms=108");
    }
    const std::string key(overridden_figure(to_lower(trim(part.substr(0, equals)))).key);
    const auto value = parse_number(part.substr(equals + 1));
    if (!value) {
      throw Error(fmt::format("{} = {} is not a number", key, quote(part.substr(equals + 1))),
                  "write a bare number; the key's name gives the unit");
    }
    if (std::ranges::find(overrides, key, &Override::key) != overrides.end()) {
      throw Error(quote(key) + " is overridden twice", "keep one value");
    }
    overrides.push_back({key, *value});
  }
  return overrides;
}

Device with_overrides(Device device, const std::vector<Override>& overrides) {
  if (overrides.empty()) return device;
  const std::vector<Override> all = merged_overrides(device, overrides);
  const auto has = [&all](std::string_view key) { return std::ranges::find(all, key, &Override::key) != all.end(); };

  std::ranges::for_each(all, check_override);
  const auto changes_design = [](const Override& change) { return !is_setting(change.key); };
  if (std::ranges::any_of(overrides, changes_design)) {
    std::vector<Override> design;
    std::ranges::copy_if(all, std::back_inserter(design), changes_design);
    // The models take two devices with one chip's id to err alike.
    Device chip = redesigned(chip_of(device), design);
    chip.id = device.id + " with other figures";
    device = redesigned(device, design);
    device.chip = std::make_shared<const Device>(std::move(chip));
  }
  device.spec.resize(split_spec(device.spec).device.size());
  for (const Override& change : all) {
    if (is_setting(change.key)) device.settings.*setting_member(change.key) = change.value;
    device.spec += fmt::format("{}{}={}", &change == &all.front() ? ':' : ',', change.key, change.value);
  }
  if (has("mem_mhz") && !has("bandwidth_gbs")) {
    device.settings.bandwidth_gbs = device.stock.bandwidth_gbs * (device.settings.mem_mhz / device.stock.mem_mhz);
  }
  device.settings.clock_is_fixed = has("core_mhz") && !has("power_limit_w");
  return device;
}

}  // namespace portent
