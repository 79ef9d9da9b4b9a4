#pragma once

#include <optional>
#include <string_view>

namespace portent {

struct SpecParts {
  std::string_view device;
  std::optional<std::string_view> overrides;
};

/// Cuts "v100-pcie:sms=40" in two. A colon that is part of a path, or of "tag:amd", starts no overrides.
inline SpecParts split_spec(std::string_view spec) {
  const std::size_t colon = spec.rfind(':');
  if (colon == std::string_view::npos || spec.substr(0, colon) == "tag") return {spec};
  const std::string_view rest = spec.substr(colon + 1);
  if (rest.find('/') != std::string_view::npos || rest.ends_with(".toml") || rest.ends_with(".csv")) return {spec};
  return {spec.substr(0, colon), rest};
}

}  // namespace portent
