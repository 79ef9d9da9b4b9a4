#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "devices/descriptor/descriptor.hpp"

namespace portent {

/// By their keys in a file.
inline constexpr std::array<std::pair<std::string_view, std::string DeviceDescriptor::*>, 7> descriptor_text_fields{{
    {"id", &DeviceDescriptor::id},
    {"name", &DeviceDescriptor::name},
    {"base", &DeviceDescriptor::base},
    {"architecture", &DeviceDescriptor::architecture},
    {"family", &DeviceDescriptor::family},
    {"memory_type", &DeviceDescriptor::memory_type},
    {"host_link", &DeviceDescriptor::host_link},
}};

}  // namespace portent
