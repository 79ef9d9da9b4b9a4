#include "sim/model.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace portent {

Model find_model(std::string_view name) {
  std::vector<std::string> names;
  for (const Model& model : registered_models()) {
    if (equals_ignoring_case(model.name, name)) return model;
    names.emplace_back(model.name);
  }
  const std::optional<std::string> meant = closest_match(name, names);
  throw UsageError(fmt::format("there is no model {}", quote(name)),
                   meant ? fmt::format("did you mean {}?", *meant) : fmt::format("use one of {}", join(names, ", ")));
}

}  // namespace portent
