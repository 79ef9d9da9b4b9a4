#include "sim/caveats/missing_precisions.hpp"

#include <fmt/format.h>

#include "devices/pipe.hpp"
#include "traces/totals.hpp"

namespace portent {
namespace {

/// Less of the kernel time than this is not worth a warning.
constexpr double least_missed_share = 0.005;

bool lacks_precision(const Device& device, Precision wanted) { return pipe_for(device, wanted).precision != wanted; }

std::string cost_of_stand_in(Precision wanted, const Pipe& pipe) {
  const double widening = bytes_of(pipe.precision) / bytes_of(wanted);
  const std::string_view name = name_of(pipe.precision);
  if (!pipe.is_matrix)
    return fmt::format("in {} on the vector units, at a small part of the rate of matrix units", name);
  if (wanted == Precision::tf32) return fmt::format("in {}, at half the rate of such units or less", name);
  if (widening == 1) return fmt::format("in {}, as fast but with a narrower range", name);
  return fmt::format(
      "in {}, at 1/{:g} of the rate of such units; their operands are taken to stay {} in memory, and widened they "
      "would "
      "take {:g} times the bytes",
      name, widening, name_of(wanted), widening);
}

}  // namespace

std::vector<std::string> missing_precisions(const PreparedRun& run, const std::vector<Kernel>& launched,
                                            const Device& target) {
  ByPrecision<std::optional<double>> missed_s;
  for (const std::size_t i : run.kernels()) {
    const std::optional<Operation>& call = launched[i].operation;
    if (!call || !call->precision || !call->uses_matrix_units.value_or(true)) continue;
    const Precision wanted = *call->precision;
    const Kernel& profiled = run.trace().kernels[i];
    const bool was_missed = run.reference() != nullptr && lacks_precision(*run.reference(), wanted) &&
                            profiled.operation && profiled.operation->precision == wanted;
    if (lacks_precision(target, wanted) && !was_missed)
      missed_s[wanted] = missed_s[wanted].value_or(0) + measured_time_s(profiled);
  }
  const double all_s = measured_kernel_time_s(run.trace()).value_or(0);
  std::vector<std::string> warnings;
  for (const Precision wanted : all_precisions) {
    if (!missed_s[wanted] || *missed_s[wanted] < least_missed_share * all_s) continue;
    const std::string share =
        all_s > 0 ? fmt::format(" ({:.0f}% of the profiled kernel time)", 100 * *missed_s[wanted] / all_s) : "";
    warnings.push_back(fmt::format("no matrix units for {}, so those calls{} run {}", name_of(wanted), share,
                                   cost_of_stand_in(wanted, pipe_for(target, wanted))));
  }
  return warnings;
}

}  // namespace portent
