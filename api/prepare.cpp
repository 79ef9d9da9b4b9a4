#include "api/prepare.hpp"

#include "sim/files/files.hpp"
#include "traces/import/merge/match_profiles.hpp"
#include "traces/totals.hpp"

namespace portent {

Constants load_constants(const std::string& path) { return read_constants(Source::open(path)); }

std::optional<Identified> reference_of(const Trace& trace, const Catalog& catalog) {
  // Counts alone can be replayed without knowing where they were taken.
  if (!measured_kernel_time_s(trace) && trace.reference.spec.empty() && trace.reference.name.empty())
    return std::nullopt;
  return identify_device(catalog, trace.reference);
}

PreparedRun prepare_run(const Trace& trace, const Catalog& catalog, const Constants& constants) {
  PreparedRun run(trace, trace.kernels.empty() ? std::nullopt : reference_of(trace, catalog), constants);
  for (const FurtherProfile& further : trace.also)
    run.add_profile(identify_device(catalog, further.reference), match_kernels(trace.kernels, further.kernels));
  return run;
}

Prediction predict(const Trace& trace, const Catalog& catalog, const std::vector<Device>& targets,
                   const PredictOptions& options) {
  return predict_run(
      prepare_run(trace, catalog, options.constants != nullptr ? *options.constants : builtin_constants()), targets,
      options);
}

}  // namespace portent
