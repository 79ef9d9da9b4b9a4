#include "traces/import/architecture.hpp"

#include "base/error.hpp"
#include "devices/catalog.hpp"

namespace portent {

std::string architecture_of_gpu(const std::string& name) {
  if (name.empty()) return {};
  try {
    return identify_device(builtin_catalog(), {.name = name}).device.architecture;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace portent
