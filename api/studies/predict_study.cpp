#include <utility>

#include "api/studies.hpp"
#include "api/support/caveats.hpp"
#include "api/support/checks.hpp"
#include "api/support/inputs.hpp"
#include "sim/advice/assume.hpp"

namespace portent::studies {
namespace {

/// Where there are very many, they are held only for the GPU that is being printed.
bool holds_all_kernels(const PredictRequest& request, std::size_t kernels, std::size_t devices) {
  constexpr std::size_t most_held = 200'000;
  return request.keep_placements || (request.holds_kernels && (devices == 1 || kernels * devices <= most_held));
}

}  // namespace

Predicted predict(const Inputs& inputs, const PredictRequest& request, const Listener& listener) {
  check_bounds("--top", request.top, 1);
  check_bounds("--tokens", request.tokens, 1, 1e15);
  const std::vector<advice::Supposition> suppositions = suppositions_of(request.assumed);
  const Catalog catalog = catalog_of(inputs);
  const std::vector<Device> targets = select_devices(catalog, inputs.devices);
  const auto loaded = std::make_shared<const LoadedRun>(inputs, catalog, listener, request.is_gpu_time);
  const PredictOptions options{
      .model = request.model, .explain = request.explain, .keep_placements = request.keep_placements};
  Predicted result{.trace = loaded->trace, .request = request};
  if (holds_all_kernels(request, loaded->trace->kernels.size(), targets.size())) {
    result.prediction = advice::predict_supposing(loaded->run, targets, suppositions, options);
  } else {
    advice::check_patterns({loaded->trace.get()}, suppositions);
    result.prediction = advice::predict_keeping(loaded->run, targets, suppositions, {}, {.model = request.model});
    result.kernel_source = [=](const Device& target) {
      return std::move(advice::predict_part_supposing(loaded->run, {target}, suppositions, options).devices.front());
    };
  }
  result.prediction.tokens = request.tokens;
  tell_caveats(result.prediction, listener);
  return result;
}

}  // namespace portent::studies
