#include "api/caveats.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"

namespace portent {
namespace {

std::string some_of(std::vector<std::string> specs) {
  constexpr std::ptrdiff_t named = 4;
  const auto others = std::ssize(specs) - named;
  if (others <= 1) return join(specs, ", ");
  specs.resize(named);
  return fmt::format("{} and {} more", join(specs, ", "), others);
}

}  // namespace

void tell_caveats(const Prediction& prediction, const studies::Listener& listener) {
  for (const std::string& line : prediction.notes) listener.note(line);
  std::map<std::string, std::vector<std::string>> specs_by_warning;
  for (const DevicePrediction& device : prediction.devices) {
    for (const std::string& warning : device.warnings) specs_by_warning[warning].push_back(device.device.spec);
  }
  for (const auto& [warning, specs] : specs_by_warning) listener.warn(fmt::format("{}: {}", some_of(specs), warning));
}

}  // namespace portent
