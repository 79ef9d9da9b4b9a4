#include "api/support/caveats.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"

namespace portent {

void tell_caveats(const Prediction& prediction, const studies::Listener& listener) {
  for (const std::string& line : prediction.notes) listener.note(line);
  std::map<std::string, std::vector<std::string>> specs_by_warning;
  for (const DevicePrediction& device : prediction.devices) {
    for (const std::string& warning : device.warnings) specs_by_warning[warning].push_back(device.device.spec);
  }
  for (const auto& [warning, specs] : specs_by_warning)
    listener.warn(fmt::format("{}: {}", join_first(specs, 4), warning));
}

}  // namespace portent
