#include "devices/descriptor/architecture.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <tuple>

#include "base/text.hpp"
#include "devices/descriptor/builtin_descriptors.hpp"

namespace portent {
namespace {

struct ArchitectureVersion {
  Vendor vendor = Vendor::nvidia;
  int major = 0;
  int minor = 0;
};

std::optional<int> digits_value(std::string_view digits, int radix) {
  int value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, radix);
  if (error != std::errc() || end != digits.data() + digits.size() || value < 0) return std::nullopt;
  return value;
}

/// NVIDIA's names end in one digit of minor version; AMD's in two hexadecimal ones.
std::optional<ArchitectureVersion> version_of(std::string_view name) {
  const bool amd = name.starts_with("gfx");
  const std::size_t minor_digits = amd ? 2 : 1;
  if (!amd && !name.starts_with("sm_")) return std::nullopt;
  name.remove_prefix(3);
  if (name.size() <= minor_digits || name.size() > minor_digits + 2) return std::nullopt;
  const auto major = digits_value(name.substr(0, name.size() - minor_digits), 10);
  const auto minor = digits_value(name.substr(name.size() - minor_digits), amd ? 16 : 10);
  if (!major || !minor || *major == 0) return std::nullopt;
  return ArchitectureVersion{amd ? Vendor::amd : Vendor::nvidia, *major, *minor};
}

Device load_architecture(const DeviceDescriptor& descriptor) {
  Device architecture;
  architecture.architecture = descriptor.id;
  architecture.family = descriptor.family;
  architecture.vendor = version_of(descriptor.id)->vendor;
  for (const Statement& statement : descriptor.statements) {
    set_figure(architecture, *statement.figure, statement.value, statement.provenance);
  }
  return architecture;
}

}  // namespace

std::optional<std::string> canonical_architecture(std::string_view text) {
  std::string name = to_lower(trim(text.substr(0, text.find(':'))));
  if (!name.starts_with("gfx")) {
    if (name.starts_with("sm")) name.erase(0, 2);
    if (name.ends_with('a') || name.ends_with('f')) name.pop_back();
    std::erase_if(name, [](char c) { return c == '.' || c == '_'; });
    name.insert(0, "sm_");
  }
  if (!version_of(name)) return std::nullopt;
  return name;
}

const std::vector<Device>& builtin_architectures() {
  static const std::vector<Device> architectures = [] {
    std::vector<Device> all;
    for (const DeviceDescriptor& descriptor : builtin_descriptors(DescriptorKind::architecture))
      all.push_back(load_architecture(descriptor));
    return all;
  }();
  return architectures;
}

const Device& nearest_architecture(std::string_view name) {
  const std::vector<Device>& all = builtin_architectures();
  if (const auto same = std::ranges::find(all, name, &Device::architecture); same != all.end()) return *same;
  const ArchitectureVersion wanted = version_of(name).value();
  return *std::ranges::min_element(all, {}, [&wanted](const Device& candidate) {
    const ArchitectureVersion version = version_of(candidate.architecture).value();
    return std::tuple(version.vendor != wanted.vendor, std::abs(version.major - wanted.major),
                      std::abs(version.minor - wanted.minor), version.major, version.minor);
  });
}

}  // namespace portent
