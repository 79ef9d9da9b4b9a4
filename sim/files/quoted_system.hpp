#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace portent {

/// What a seller's name for a product says of its GPUs.
struct QuotedSystem {
  std::string gpu;             ///< Without the words that sellers add.
  std::optional<double> gpus;  ///< In "8x H100", "HGX B200" or "GB200 NVL72".
};

QuotedSystem system_in(std::string_view name);

}  // namespace portent
