#include "base/error.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace portent {
namespace {

std::string placed(const Location& where, const std::string& problem) {
  if (where.file.empty()) return problem;
  if (where.line == 0) return fmt::format("{}: {}", printable(where.file), problem);
  return fmt::format("{}:{}: {}", printable(where.file), where.line, problem);
}

}  // namespace

Error::Error(const std::string& problem, const std::string& remedy)
    : std::runtime_error(remedy.empty() ? problem : fmt::format("{}; {}", problem, remedy)) {}

Error::Error(const Location& where, const std::string& problem, const std::string& remedy)
    : Error(placed(where, problem), remedy) {}

}  // namespace portent
