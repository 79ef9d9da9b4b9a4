#pragma once

#include <vector>

#include "sim/advice/suppositions.hpp"
#include "sim/predict.hpp"

namespace portent::advice {

/// predict(), with the suppositions applied in order. A step is fitted to each target. One that changes nothing is
/// named in the device's warnings. Where the work is scaled, speed-ups are over the reference with that work too.
/// Throws Error for a pattern that matches no kernel.
Prediction predict_supposing(const PreparedRun& run, const std::vector<Device>& targets,
                             const std::vector<Supposition>& suppositions, const PredictOptions& options = {});

/// The same for one of several programs, of which a pattern need not concern each.
Prediction predict_part_supposing(const PreparedRun& run, const std::vector<Device>& targets,
                                  const std::vector<Supposition>& suppositions, const PredictOptions& options);

/// The same, with only the `kept` kernels listed, as in predict_run_keeping().
Prediction predict_keeping(const PreparedRun& run, const std::vector<Device>& targets,
                           const std::vector<Supposition>& suppositions, const std::vector<std::size_t>& kept,
                           const PredictOptions& options);

}  // namespace portent::advice
