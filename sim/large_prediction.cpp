#include "sim/large_prediction.hpp"

#include <utility>

#include "sim/advice/assume.hpp"

namespace portent {

Prediction predict_keeping(const PreparedRun& run, const std::vector<Device>& targets,
                           const std::vector<advice::Supposition>& suppositions, const std::vector<std::size_t>& kept,
                           const PredictOptions& options) {
  if (suppositions.empty() || targets.empty()) return predict_run_keeping(run, targets, kept, options);
  // Each GPU has kernels of its own, so one GPU's are held at a time.
  Prediction all;
  for (const Device& target : targets) {
    Prediction one = advice::predict_part_supposing(run, {target}, suppositions, options);
    std::vector<KernelPrediction> listed;
    listed.reserve(kept.size());
    for (const std::size_t i : kept) listed.push_back(std::move(one.devices.front().kernels.at(i)));
    one.devices.front().kernels = std::move(listed);
    if (all.devices.empty()) {
      all = std::move(one);
    } else {
      all.devices.push_back(std::move(one.devices.front()));
    }
  }
  return all;
}

}  // namespace portent
