#include "traces/import/timeline/timeline_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/import/timeline/timeline_records.hpp"

namespace portent {
namespace {

CallRole role_of_call(std::string_view name) {
  const auto has = [name](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (has("Launch")) return CallRole::other;
  if (has("Synchronize")) return has("Stream") || has("Event") ? CallRole::waits_for_one : CallRole::waits_for_all;
  if (has("EventQuery") || has("StreamQuery")) return CallRole::polls;
  if (has("WaitEvent")) return CallRole::stream_waits;
  if (has("Async")) return CallRole::other;
  if (has("Memcpy")) return CallRole::copy;
  return has("Free") || has("DeviceReset") ? CallRole::waits_for_all : CallRole::other;
}

constexpr std::int64_t hour_ns = std::int64_t{3600} * 1'000'000'000;

/// Bounded, so that differences of times cannot overflow.
bool is_sound_span(const Span& span) {
  constexpr std::int64_t far_ns = std::int64_t{1} << 62;
  return span.start_ns <= span.end_ns && span.start_ns > -far_ns && span.end_ns < far_ns;
}

/// CUPTI writes 0 for a time that it failed to take. A clock that starts with the run may truly read 0, though not at
/// the end of any work, and not an hour before it.
bool is_timed_span(const Span& span) {
  return is_sound_span(span) && span.end_ns != 0 && (span.start_ns != 0 || span.end_ns < hour_ns);
}

/// The stretch that holds most of the GPU's records, among those that a day without any record sets apart.
Span main_stretch(const TimelineRecords& records) {
  constexpr std::int64_t day_ns = 24 * hour_ns;
  const auto start_of = [](const GpuRecord& record) { return record.activity.span.start_ns; };
  const auto [first, last] = std::ranges::minmax(records.gpu | std::views::transform(start_of));
  if (last - first <= day_ns) return {first - day_ns, last + day_ns};
  std::vector<std::int64_t> starts(records.gpu.size());
  std::ranges::transform(records.gpu, starts.begin(), start_of);
  std::ranges::sort(starts);
  std::span<const std::int64_t> fullest;
  for (std::size_t begin = 0, end = 1; end <= starts.size(); ++end) {
    if (end < starts.size() && starts[end] - starts[end - 1] <= day_ns) continue;
    if (end - begin >= fullest.size()) fullest = std::span(starts).subspan(begin, end - begin);
    begin = end;
  }
  return {fullest.front() - day_ns, fullest.back() + day_ns};
}

/// Removes the records that are on another clock than the run, and counts those of the GPU.
std::size_t remove_strays(TimelineRecords& records) {
  const Span run = main_stretch(records);
  const auto is_stray = [&](const Span& span) { return span.start_ns < run.start_ns || span.start_ns > run.end_ns; };
  std::erase_if(records.calls, [&](const CallRecord& call) { return is_stray(call.span); });
  return std::erase_if(records.gpu, [&](const GpuRecord& record) { return is_stray(record.activity.span); });
}

}  // namespace

bool is_copy_within_host(std::string_view name) {
  return name.find("HtoH") != std::string_view::npos || name.find("Host-to-Host") != std::string_view::npos;
}

std::optional<EventKind> transfer_kind(std::string_view name) {
  using enum EventKind;
  static constexpr auto kinds =
      std::to_array<std::pair<std::string_view, EventKind>>({{"memset", fill},
                                                             {"htod", copy_to_device},
                                                             {"htoa", copy_to_device},
                                                             {"hosttodevice", copy_to_device},
                                                             {"hosttoarray", copy_to_device},
                                                             {"dtoh", copy_to_host},
                                                             {"atoh", copy_to_host},
                                                             {"devicetohost", copy_to_host},
                                                             {"arraytohost", copy_to_host},
                                                             {"ptop", copy_between_devices},
                                                             {"peer", copy_between_devices},
                                                             {"memcpy", copy_on_device},
                                                             {"devicetodevice", copy_on_device}});
  const bool names_a_transfer = name.starts_with('[') || name.starts_with("Memcpy ") || name.starts_with("Memset ") ||
                                name == "Memset" || name.starts_with("MEMORY_COPY_");
  if (!names_a_transfer || is_copy_within_host(name)) return std::nullopt;
  const std::string letters = lower_case_letters(name);
  const auto found = std::ranges::find_if(kinds, [&](const auto& k) { return letters.find(k.first) != letters.npos; });
  return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

std::string mixed_gpus_note(std::string_view first, std::string_view other) {
  return fmt::format("kernels ran on {} and on {}; all are taken as measured on the first", quote(first), quote(other));
}

struct TimelineBuilder::State {
  KernelList kernels;
  TimelineRecords records;
  std::size_t unsound = 0;

  void check_room() const {
    if (records.gpu.size() + records.calls.size() + records.ranges.size() < limits::timeline_events) return;
    throw Error(fmt::format("the timeline has more than the limit of {} events", limits::timeline_events),
                "profile a shorter part of the run");
  }
};

TimelineBuilder::TimelineBuilder() : state_(std::make_unique<State>()) {}
TimelineBuilder::~TimelineBuilder() = default;

void TimelineBuilder::add_launch(Kernel& kernel, const GpuActivity& activity) {
  if (!is_timed_span(activity.span)) {
    ++state_->unsound;
    return;
  }
  kernel.observed.duration_s =
      Quantity::measured(static_cast<double>(activity.span.end_ns - activity.span.start_ns) / 1e9);
  state_->check_room();
  state_->records.gpu.push_back({activity, state_->kernels.add(kernel)});
}

void TimelineBuilder::add_transfer(const GpuActivity& activity) {
  if (is_timed_span(activity.span)) {
    state_->check_room();
    state_->records.gpu.push_back({activity});
  } else {
    ++state_->unsound;
  }
}

void TimelineBuilder::add_host_call(const HostCall& call) {
  // A call without a name only marks an instant at which the thread was at work.
  if (!(call.name.empty() ? is_sound_span(call.span) : is_timed_span(call.span))) return;
  state_->check_room();
  state_->records.calls.push_back({call.span, call.process, call.thread, call.correlation, role_of_call(call.name)});
}

void TimelineBuilder::add_synchronisation(const Synchronisation& synchronisation) {
  state_->records.synchronisations.push_back(synchronisation);
}

void TimelineBuilder::add_range(std::string_view name, const Span& span, std::int64_t process) {
  if (name.empty() || !is_sound_span(span)) return;
  state_->check_room();
  state_->records.ranges.push_back({valid_utf8(whole_characters(name, limits::range_name_bytes)), span, process});
}

void TimelineBuilder::finish(Trace& trace) {
  trace.kernels = state_->kernels.take();
  if (!state_->records.gpu.empty()) {
    if (const std::size_t strays = remove_strays(state_->records); strays > 0) {
      trace.notes.push_back(fmt::format(
          "{} launch(es) or copies have timestamps more than a day from the rest, and were left off the timeline",
          strays));
    }
    trace.timeline = link_records(std::move(state_->records));
  }
  if (state_->unsound > 0) {
    trace.notes.push_back(
        fmt::format("{} launch(es) or copies with impossible timestamps were left out", state_->unsound));
  }
}

}  // namespace portent
