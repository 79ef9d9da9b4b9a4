#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The checks of an option's value, wherever it was given. Each throws UsageError.

namespace portent {

[[noreturn]] void refuse_value(std::string_view flag, std::string_view value, const std::string& remedy);
/// An absent number passes.
void check_bounds(std::string_view flag, std::optional<double> number, double least, double most = HUGE_VAL);
/// The choice that the value names, in any case.
std::string chosen(std::string_view flag, std::string_view value, const std::vector<std::string>& choices);

}  // namespace portent
