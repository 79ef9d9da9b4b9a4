#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// In each of the ways that tools spell them.
std::string without_anonymous_namespaces(std::string_view name);

/// Without return type, arguments and the depths of templates, and at most `width` bytes. One that is still too long
/// loses its middle.
std::string short_kernel_name(const std::string& name, std::size_t width = 48);

/// Short names for one list. Where different names would look alike, each shows where it differs.
std::vector<std::string> short_kernel_names(const std::vector<std::string_view>& names);

}  // namespace portent
