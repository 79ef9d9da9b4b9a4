#include "sim/prepared_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/caveats/profile_gaps.hpp"
#include "sim/replay/anchor.hpp"
#include "traces/totals.hpp"

namespace portent {

PreparedRun::PreparedRun(const Trace& trace, std::optional<Identified> reference, const Constants& constants)
    : trace_(&trace), constants_(&constants), reference_(std::move(reference)), sightings_(trace.kernels.size()) {
  if (trace.kernels.empty())
    throw Error("the input holds no kernel launch", "give the profile itself, not only a file that describes the GPU");
  for (std::size_t i = 0; i < trace.kernels.size(); ++i) {
    if (lack_of(trace.kernels[i], this->reference()).empty()) kernels_.push_back(i);
  }
  if (kernels_.empty()) {
    throw Error(fmt::format("cannot predict {}: {}", quote(trace.kernels.front().name),
                            lack_of(trace.kernels.front(), this->reference())),
                "add a profile of the same run that has them, or collect one with `portent profile`");
  }
  if (trace.timeline && reference_) application_.emplace(trace, reference_->device, constants);
  if (!application_ || !trace.timeline->is_modelled) return;
  modelled_s_.resize(trace.kernels.size());
  for (const Event& event : trace.timeline->events) {
    if (event.kind == EventKind::kernel) modelled_s_[event.kernel] += event.duration_s;
  }
}

void PreparedRun::add_profile(Identified gpu, const std::vector<const Kernel*>& matches) {
  const Device& device = *further_gpus_.emplace_back(std::make_shared<const Device>(std::move(gpu.device)));
  std::vector<std::size_t> unmatched;
  for (const std::size_t i : kernels_) {
    if (matches.at(i) == nullptr) {
      unmatched.push_back(i);
    } else {
      sightings_[i].push_back({matches[i], &device});
    }
  }
  if (unmatched.size() == kernels_.size()) {
    throw Error(fmt::format("the further profile on {} has a time for none of the kernels, such as {}", device.spec,
                            quote(trace_->kernels[unmatched.front()].name)),
                "profile the same program with the same input");
  }
  further_notes_.insert(further_notes_.end(), gpu.notes.begin(), gpu.notes.end());
  if (unmatched.empty()) return;
  further_notes_.push_back(fmt::format(
      "the further profile on {} has no match for {} of {} kernels, such as {}, so it does not enter their prediction",
      device.spec, unmatched.size(), kernels_.size(), quote(trace_->kernels[unmatched.front()].name)));
}

std::optional<double> PreparedRun::measured_s() const {
  const auto is_timed = [&](std::size_t i) { return measured_time_s(trace_->kernels[i]) > 0; };
  return std::ranges::all_of(kernels_, is_timed) ? measured_kernel_time_s(*trace_) : std::nullopt;
}

std::vector<std::string> PreparedRun::notes() const {
  std::vector<std::string> notes = profile_gaps(*this);
  if (reference_) notes.insert(notes.begin(), reference_->notes.begin(), reference_->notes.end());
  notes.insert(notes.end(), further_notes_.begin(), further_notes_.end());
  return notes;
}

ApplicationTime PreparedRun::replay(const std::vector<double>& times_s, const Device& target, bool keep_placements,
                                    Pace pace) const {
  std::vector<double> ratios(times_s.size(), 1);
  for (const std::size_t i : kernels_) {
    const double before_s = modelled_s_.empty() ? measured_time_s(trace_->kernels[i]) : modelled_s_[i];
    if (before_s > 0 && times_s[i] > 0) ratios[i] = times_s[i] / before_s;
  }
  return application_->replay(ratios, target, keep_placements, pace);
}

}  // namespace portent
