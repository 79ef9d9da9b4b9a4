#include <fmt/format.h>

#include <algorithm>

#include "api/studies.hpp"
#include "api/support/checks.hpp"
#include "api/support/inputs.hpp"
#include "base/error.hpp"

namespace portent::studies {
namespace {

std::size_t top_kernels(std::optional<std::int64_t> top) {
  check_bounds("--top", top, 1);
  return top ? static_cast<std::size_t>(*top) : advice::AdviceOptions{}.top;
}

Device only_device(const Catalog& catalog, const std::vector<std::string>& specs, std::string_view flag) {
  std::vector<Device> devices = select_devices(catalog, specs);
  if (devices.size() != 1) {
    throw UsageError(fmt::format("{} selects {} GPUs", flag, devices.size()),
                     "name one; `portent predict` and `portent compare` rank several");
  }
  return std::move(devices.front());
}

}  // namespace

Ported port(const Inputs& inputs, const PortRequest& request, const Listener& listener) {
  const std::size_t top = top_kernels(request.top);
  const advice::PortOptions options{.chain = {.keep_results = request.keep_results},
                                    .suppositions = suppositions_of(request.assumed)};
  const Catalog catalog = catalog_of(inputs);
  const Device target = only_device(catalog, {request.to}, "--to");
  const LoadedRun loaded(inputs, catalog, listener);
  Ported result{loaded.trace, advice::study_port(loaded.run, target, options), top};
  std::ranges::for_each(result.study.notes, listener.note);
  return result;
}

Advised advise(const Inputs& inputs, const AdviseRequest& request, const Listener& listener) {
  const advice::AdviceOptions options{.top = top_kernels(request.top), .chain = {.keep_results = request.keep_results}};
  const Catalog catalog = catalog_of(inputs);
  std::optional<Device> target;
  if (!inputs.devices.empty()) target = only_device(catalog, inputs.devices, "--device");
  const LoadedRun loaded(inputs, catalog, listener);
  Advised result{loaded.trace, advice::advise(loaded.run, catalog, target ? &*target : nullptr, options)};
  std::ranges::for_each(result.advice.notes, listener.note);
  return result;
}

}  // namespace portent::studies
