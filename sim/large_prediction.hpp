#pragma once

#include <cstddef>
#include <vector>

#include "sim/advice/suppositions.hpp"
#include "sim/predict.hpp"

namespace portent {

/// advice::predict_part_supposing(), with only the `kept` kernels listed, as in predict_run_keeping().
Prediction predict_keeping(const PreparedRun& run, const std::vector<Device>& targets,
                           const std::vector<advice::Supposition>& suppositions, const std::vector<std::size_t>& kept,
                           const PredictOptions& options);

}  // namespace portent
