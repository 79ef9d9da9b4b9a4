#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "devices/descriptor/descriptor_fields.hpp"

namespace portent {

/// The files of devices/catalog/ or devices/architectures/, in the order of their paths. Parsing them would be a
/// quarter of a short command's time, so the build does it: cmake/store_descriptors.cpp writes this function.
std::vector<DeviceDescriptor> builtin_descriptors(DescriptorKind kind);

struct StoredStatement {
  std::size_t figure = 0;  ///< Index in all_figures().
  double value = 0;
  Origin origin = Origin::datasheet;
  std::string_view source;
};

/// A DeviceDescriptor as constant data, without its details.
struct StoredDescriptor {
  std::string_view file;
  std::span<const std::string_view> texts;  ///< As in descriptor_text_fields.
  std::span<const std::string_view> tags;
  std::span<const std::string_view> aliases;
  std::span<const StoredStatement> statements;
};

std::vector<DeviceDescriptor> descriptors_of(std::span<const StoredDescriptor> stored);

}  // namespace portent
