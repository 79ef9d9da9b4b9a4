#pragma once

#include <string_view>

#include "devices/descriptor.hpp"

namespace portent {

/// The built-in GPU whose ceilings are nearest to those that the descriptor states. `vendor` may be empty.
const Device& most_similar_gpu(const DeviceDescriptor& measured, std::string_view vendor);

/// For a descriptor that borrows the datasheet of `base`, another GPU: estimates the SM count and the bandwidth that it
/// does not state, where the base's cannot explain its measured rates.
void stretch_datasheet(DeviceDescriptor& measured, const Device& base);

}  // namespace portent
