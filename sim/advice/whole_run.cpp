#include "sim/advice/whole_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/ceilings.hpp"
#include "sim/profile_gaps.hpp"

namespace portent {

WholeRun::WholeRun(const Trace& trace, const Device* reference, const Device* target, const Constants& constants)
    : trace_(trace), reference_(reference), target_(target), constants_(constants) {
  if (trace.kernels.empty()) {
    throw Error("the input holds no kernel launch", "give the profile itself, not only a file that describes the GPU");
  }
  starts_.reserve(trace.kernels.size());
  times_s_.reserve(trace.kernels.size());
  for (std::size_t i = 0; i < trace.kernels.size(); ++i) {
    const Start& start = starts_.emplace_back(with_tuner(i, start_of));
    times_s_.push_back(start.time_s ? start.time_s->value : 0);
  }
  if (std::ranges::none_of(starts_, [](const Start& start) { return start.time_s || start.launch.cannot_launch; })) {
    throw Error(
        fmt::format("cannot simulate {}: {}", quote(trace.kernels.front().name), starts_.front().launch.failure),
        "collect a fuller profile with `portent profile`");
  }
  if (trace.timeline && reference != nullptr) application_.emplace(trace, *reference);
}

Device WholeRun::reference_as_run(std::size_t kernel) const {
  Device device = *reference_;
  device.settings = settings_of_run(trace_.kernels[kernel], device);
  return device;
}

std::vector<std::size_t> WholeRun::longest(std::size_t count) const {
  std::vector<std::size_t> order(times_s_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return times_s_[i]; });
  order.resize(std::min(count, order.size()));
  return order;
}

ApplicationTime WholeRun::replay(const std::vector<double>& times_s, bool keep_placements) const {
  std::vector<double> ratios;
  ratios.reserve(times_s.size());
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    const Kernel& kernel = trace_.kernels[i];
    const double measured_s = kernel.observed.duration_s.value_or(0) * static_cast<double>(kernel.launches);
    ratios.push_back(measured_s > 0 && times_s[i] > 0 ? times_s[i] / measured_s : 1);
  }
  return application_->replay(ratios, device(), keep_placements);
}

double WholeRun::whole_s(const std::vector<double>& times_s) const {
  return application_ ? replay(times_s).wall_s : std::accumulate(times_s.begin(), times_s.end(), 0.0);
}

std::vector<std::string> notes_on(const Trace& trace, const std::optional<Identified>& reference) {
  std::vector<std::string> notes = profile_gaps(trace, reference ? std::optional(reference->device) : std::nullopt);
  if (reference) notes.insert(notes.begin(), reference->notes.begin(), reference->notes.end());
  return notes;
}

}  // namespace portent
