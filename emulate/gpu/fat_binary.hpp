#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace portent::emulation {

/// The bytes of the container that a compiler put at `start`, by its own header; none if it is something else.
std::string_view fat_binary_at(const void* start);

/// Its PTX for the latest architecture up to `capability` (90 for 9.0), or else for the earliest. Nothing if it holds
/// only machine code. Throws Error if it is damaged.
std::optional<std::string> ptx_in(std::string_view fat_binary, int capability);

}  // namespace portent::emulation
