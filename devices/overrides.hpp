#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "devices/device.hpp"

namespace portent {

struct Override {
  std::string key;  ///< A member of Settings: core_mhz, mem_mhz, sms and so on.
  double value = 0;
};

std::vector<std::string> override_keys();
/// Throws Error for an unknown key.
double Settings::* setting_member(std::string_view key);
/// "core_mhz=945,mem_mhz=877". Throws Error for an unknown key or a value that is not a number.
std::vector<Override> parse_overrides(std::string_view text);
/// The device with `settings` and `spec` changed. mem_mhz scales the bandwidth unless that is overridden too, and
/// core_mhz fixes the clock unless power_limit_w is. Throws Error for an impossible value.
Device with_overrides(Device device, const std::vector<Override>& overrides);

}  // namespace portent
