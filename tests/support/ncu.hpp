#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "base/process.hpp"

namespace portent::test {

/// Nsight Compute's command, which reads reports and lists metrics with no GPU. Without it this prints a notice of the
/// skip.
inline std::optional<std::string> real_ncu() {
  const char* named = std::getenv("PORTENT_NCU");
  auto ncu = find_program(named != nullptr ? named : "ncu");
  if (!ncu) MESSAGE("skipped: Nsight Compute's ncu is not on PATH, and PORTENT_NCU does not name it");
  return ncu;
}

}  // namespace portent::test
