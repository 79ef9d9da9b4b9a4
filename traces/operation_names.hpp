#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// In the order of OperationKind.
inline constexpr std::array<std::string_view, 4> operation_kind_names{"gemm", "convolution", "attention",
                                                                      "communication"};

/// Those names, in any letter case.
inline std::optional<OperationKind> parse_operation_kind(std::string_view text) {
  for (std::size_t i = 0; i < operation_kind_names.size(); ++i) {
    if (equals_ignoring_case(text, operation_kind_names[i])) return static_cast<OperationKind>(i);
  }
  return std::nullopt;
}

}  // namespace portent
