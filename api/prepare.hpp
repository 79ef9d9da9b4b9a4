#pragma once

#include "sim/predict.hpp"

namespace portent {

/// The model's constants from a file that `portent calibrate` wrote. Throws Error.
Constants load_constants(const std::string& path);

/// The GPU that the trace was measured on; nothing for a trace that needs none. Throws as identify_device() does.
std::optional<Identified> reference_of(const Trace& trace, const Catalog& catalog);

/// Throws Error if the reference cannot be identified, or if the trace holds nothing to predict.
PreparedRun prepare_run(const Trace& trace, const Catalog& catalog, const Constants& constants = builtin_constants());

/// prepare_run(), then predict_run().
Prediction predict(const Trace& trace, const Catalog& catalog, const std::vector<Device>& targets,
                   const PredictOptions& options = {});

}  // namespace portent
