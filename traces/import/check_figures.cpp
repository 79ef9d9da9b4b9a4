#include "traces/import/check_figures.hpp"

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/measurement.hpp"
#include "base/text.hpp"
#include "traces/fields.hpp"

namespace portent {
namespace {

void check_figure(Quantity figure, std::string_view name, std::string_view owner, const Location& where) {
  const std::string_view fault =
      fault_of_measurement(figure.value_or(0), figure.is_derived() ? largest_derived_figure : largest_measurement);
  if (fault.empty()) return;
  throw Error(where, fmt::format("{} of {} is {}, which {}", name, quote(owner), *figure, fault),
              "correct the value that it comes from, or export the profile again");
}

void check_kernels(const std::vector<Kernel>& kernels, const Location& where) {
  for (const Kernel& kernel : kernels) {
    const auto check = [&](const auto& part, const auto& fields) {
      for (const auto& field : fields) check_figure(part.*field.member, field.name, kernel.name, where);
    };
    check(kernel.shape, shape_fields);
    check(kernel.work, work_fields);
    for (const Quantity ops : kernel.work.matrix_ops.values) check_figure(ops, "matrix_ops", kernel.name, where);
    check(kernel.observed, observation_fields);
    check(kernel.observed.utilisation, utilisation_fields);
    check(kernel.observed.stalls, stall_fields);
    if (kernel.operation) check(*kernel.operation, operation_fields);
  }
}

}  // namespace

void check_figures(const Trace& trace, const Location& where) {
  check_kernels(trace.kernels, where);
  for (const FurtherProfile& profile : trace.also) check_kernels(profile.kernels, where);
  check_figure(trace.peak_memory_bytes, "the peak memory", "the run", where);
  if (!trace.timeline) return;
  for (const Event& event : trace.timeline->events)
    check_figure(Quantity::measured(event.bytes), "the size", "a copy", where);
}

}  // namespace portent
