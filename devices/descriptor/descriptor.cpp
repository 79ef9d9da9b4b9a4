#include "devices/descriptor/descriptor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "devices/identify/gpu_names.hpp"

namespace portent {
namespace {

int trust_in(Origin origin) {
  if (origin == Origin::measured) return 2;
  return origin == Origin::datasheet ? 1 : 0;
}

}  // namespace

const Statement* find_statement(const DeviceDescriptor& descriptor, std::string_view key) {
  const auto found = std::ranges::find(descriptor.statements, find_figure(key), &Statement::figure);
  return found == descriptor.statements.end() ? nullptr : &*found;
}

void state(DeviceDescriptor& descriptor, std::string_view key, double value, Provenance provenance,
           const Location& where) {
  const Figure& figure = known_figure(key, "figure", where);
  if (!std::isfinite(value) || value < figure.lowest || value > figure.highest) {
    throw Error(where, fmt::format("{} = {} is not between {} and {}", key, value, figure.lowest, figure.highest),
                "check its unit, which ends the key's name, or leave it out if it is unknown");
  }
  if (counts_whole_things(figure) && value != std::floor(value)) {
    throw Error(where, fmt::format("{} = {} is not a whole number", key, value), "round it");
  }
  const auto earlier = std::ranges::find(descriptor.statements, &figure, &Statement::figure);
  if (earlier == descriptor.statements.end()) {
    descriptor.statements.push_back({&figure, value, std::move(provenance)});
  } else if (trust_in(provenance.origin) >= trust_in(earlier->provenance.origin)) {
    *earlier = {&figure, value, std::move(provenance)};
  }
}

bool is_valid_id(std::string_view id) {
  constexpr std::size_t longest = 100;
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '+' || c == '-';
  };
  return !id.empty() && id.size() <= longest && std::isalnum(static_cast<unsigned char>(id.front())) != 0 &&
         std::ranges::all_of(id, allowed) && !equals_ignoring_case(id, "all");
}

std::string id_from_name(std::string_view name) {
  const std::string id = join(name_words(name), "-");
  return is_valid_id(id) ? id : "gpu";
}

}  // namespace portent
