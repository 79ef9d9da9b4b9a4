#include "api/studies.hpp"
#include "api/support/inputs.hpp"
#include "base/error.hpp"

namespace portent::studies {
namespace {

/// Showing a profile needs no GPU, so one that cannot be identified only earns a note.
std::optional<std::string> profiled_gpu(const Trace& trace, const Catalog& catalog, const Listener& listener) {
  if (trace.reference == DeviceClues{}) return std::nullopt;
  try {
    const Identified found = identify_device(catalog, trace.reference);
    for (const std::string& line : found.notes) listener.note(line);
    return found.device.spec;
  } catch (const Error& error) {
    listener.note(error.what());
    return std::nullopt;
  }
}

}  // namespace

Shown show(const Inputs& inputs, const Listener& listener) {
  const Catalog catalog = catalog_of(inputs);
  const auto trace = std::make_shared<const Trace>(trace_of(inputs, catalog, listener));
  return {trace, profiled_gpu(*trace, catalog, listener)};
}

}  // namespace portent::studies
