#include "report/operation_words.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "sim/operations/operation.hpp"
#include "traces/coverage.hpp"

namespace portent {

std::string operation_text(const Kernel& kernel) {
  if (!kernel.operation) return "";
  const Operation& call = *kernel.operation;
  std::string text(type_of(call.kind).name);
  if (call.precision) text = fmt::format("{} {}", name_of(*call.precision), text);
  if (call.m && call.n && call.k) text += fmt::format(" {:.0f}x{:.0f}x{:.0f}", *call.m, *call.n, *call.k);
  return text;
}

std::string described_operation(const Kernel& kernel) {
  std::string text = operation_text(kernel);
  if (!kernel.operation) return text;
  const Operation& call = *kernel.operation;
  if (communicates(kernel)) {
    if (call.collective) text += fmt::format(", {}", name_of(*call.collective));
    if (call.bytes) text += " of " + format_quantity(*call.bytes, Dimension::bytes);
    return call.gpus ? text + fmt::format(" on {:.0f} GPUs", *call.gpus) : text;
  }
  if (!has_known_size(call)) {
    text += ", no shape";
  } else if (call.experts && call.top_k) {
    text += fmt::format(", {:.0f} of {:.0f} experts", *call.top_k, *call.experts);
  }
  if (call.stored_precision) text += fmt::format(", stored as {}", name_of(*call.stored_precision));
  return text;
}

}  // namespace portent
