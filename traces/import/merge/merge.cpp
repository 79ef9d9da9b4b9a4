#include "traces/import/merge/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/coverage.hpp"
#include "traces/import/merge/merge_emulation.hpp"
#include "traces/import/merge/merge_kernels.hpp"
#include "traces/import/merge/profiled_gpu.hpp"
#include "traces/totals.hpp"

namespace portent {
namespace {

void check_same_gpu(const DeviceClues& a, const DeviceClues& b, const Catalog& catalog) {
  if (!a.name.empty() && !b.name.empty() && a.name != b.name) {
    const auto first = gpu_if_known(catalog, {.name = a.name});
    const auto second = gpu_if_known(catalog, {.name = b.name});
    if (first && second && first->id != second->id) refuse_two_gpus(a.name, b.name);
  }
  for (const auto text : {&DeviceClues::architecture, &DeviceClues::vendor}) {
    if (!(a.*text).empty() && !(b.*text).empty() && a.*text != b.*text) refuse_two_gpus(a.*text, b.*text);
  }
  if (a.sms && b.sms && *a.sms != *b.sms) refuse_two_gpus(fmt::format("{} SMs", *a.sms), fmt::format("{} SMs", *b.sms));
}

/// For inputs that state different things of their GPU, such as a name in one and clocks alone in the other. A guess
/// from clocks counts only if the memory's clock bears it out, and never against the user's word.
void check_same_inferred_gpu(const DeviceClues& a, const DeviceClues& b, const Catalog& catalog) {
  constexpr double other_memory_beyond = 0.15;
  if (a == b || !a.spec.empty() || !b.spec.empty()) return;
  const std::optional<Device> first = gpu_if_known(catalog, a);
  const std::optional<Device> second = first ? gpu_if_known(catalog, b) : std::nullopt;
  if (!second || first->architecture == second->architecture) return;
  const auto is_stated = [](const DeviceClues& clues, const Device& gpu) {
    return !clues.architecture.empty() || (!clues.name.empty() && !gpu.is_approximation);
  };
  const double clock_ratio =
      a.seen_mem_mhz.value_or(first->settings.mem_mhz) / b.seen_mem_mhz.value_or(second->settings.mem_mhz);
  if (is_stated(a, *first) && is_stated(b, *second)) refuse_two_gpus(first->id, second->id);
  if (std::abs(std::log(clock_ratio)) > other_memory_beyond)
    refuse_two_gpus(first->id, second->id + ", as inferred from their clocks, which --reference overrules");
}

void fill_absent_clues(DeviceClues& clues, const DeviceClues& other) {
  using C = DeviceClues;
  for (const auto text : {&C::spec, &C::name, &C::architecture, &C::vendor}) {
    if ((clues.*text).empty()) clues.*text = other.*text;
  }
  for (const auto figure : {&C::sms, &C::max_core_mhz, &C::max_mem_mhz, &C::seen_core_mhz, &C::seen_mem_mhz,
                            &C::bus_bits, &C::bandwidth_gbs, &C::l2_mib, &C::memory_gib}) {
    if (!(clues.*figure)) clues.*figure = other.*figure;
  }
}

void append_new_lines(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  for (const std::string& line : more) {
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
}

/// What one input saw of the run.
struct PartSummary {
  std::int64_t launches = 0;
  double time_s = 0;
  bool has_counters = false;
};

PartSummary summary_of_part(const Trace& part) {
  PartSummary summary;
  for (const Kernel& kernel : part.kernels) {
    summary.launches += kernel.launches;
    summary.time_s += measured_time_s(kernel);
    summary.has_counters = summary.has_counters || has_counters(kernel);
  }
  return summary;
}

/// The best witness of launches and times ranks highest: a timeline, then a run that counters did not slow.
auto rank_as_witness(const Trace& part) {
  const PartSummary summary = summary_of_part(part);
  return std::tuple(part.timeline.has_value(), summary.time_s > 0, !summary.has_counters, summary.launches,
                    part.timeline ? part.timeline->events.size() : 0);
}

/// Two exports of one recording agree on the kernel time to its rounding; two ranks of a job do not.
bool is_other_process(const Trace& first, const Trace& part) {
  if (!first.timeline || !part.timeline || first.tools != part.tools) return false;
  if (is_emulation(first)) return true;  // No two tools write one, so there is no second view of it.
  const PartSummary a = summary_of_part(first);
  const PartSummary b = summary_of_part(part);
  return !a.has_counters && !b.has_counters &&
         (a.launches != b.launches || std::abs(a.time_s - b.time_s) > 1e-5 * a.time_s);
}

/// Puts the other process's events beside the trace's, on lanes and GPUs of their own.
void append_process(Trace& trace, const Trace& other) {
  std::vector<Event>& events = trace.timeline->events;
  const auto first_event = static_cast<std::int32_t>(events.size());
  std::int32_t first_lane = 0;
  int first_gpu = 0;
  for (const Event& event : events) {
    first_lane = std::max(first_lane, event.lane + 1);
    first_gpu = std::max(first_gpu, event.gpu + 1);
  }
  std::vector<std::int32_t>& processes = trace.timeline->processes;
  processes.resize(first_lane);
  const std::int32_t first_process = processes.empty() ? 0 : std::ranges::max(processes) + 1;
  for (NamedRange range : other.timeline->ranges) {
    range.process += first_process;
    trace.timeline->ranges.push_back(std::move(range));
  }
  for (Event event : other.timeline->events) {
    processes.resize(std::max<std::size_t>(processes.size(), first_lane + event.lane + 1));
    processes[first_lane + event.lane] = first_process + other.timeline->process_of(event);
    if (event.kernel >= 0) event.kernel += static_cast<std::int32_t>(trace.kernels.size());
    if (event.cause >= 0) event.cause += first_event;
    event.lane += first_lane;
    event.gpu = static_cast<std::int16_t>(event.gpu + first_gpu);
    events.push_back(event);
  }
  for (const auto& [before, after] : other.timeline->dependences) {
    trace.timeline->dependences.emplace_back(before + first_event, after + first_event);
  }
  trace.kernels.insert(trace.kernels.end(), other.kernels.begin(), other.kernels.end());
  append_new_lines(trace.notes,
                   {"timelines that differ are taken as processes that start together, each on its own GPU"});
}

/// All but the kernels and the timeline.
Trace merge_descriptions(const std::vector<Trace>& parts, const Catalog& catalog) {
  Trace merged;
  for (const Trace& part : parts) {
    check_same_gpu(merged.reference, part.reference, catalog);
    check_same_inferred_gpu(merged.reference, part.reference, catalog);
    fill_absent_clues(merged.reference, part.reference);
    append_new_lines(merged.tools, part.tools);
    append_new_lines(merged.notes, part.notes);
    if (part.peak_memory_bytes.value_or(-1) > merged.peak_memory_bytes.value_or(-1)) {
      merged.peak_memory_bytes = part.peak_memory_bytes;
    }
  }
  return merged;
}

Trace merge_views(std::vector<Trace> parts, const Catalog& known) {
  Trace merged = merge_descriptions(parts, known);
  std::erase_if(parts, [](const Trace& part) { return part.kernels.empty() && !part.timeline; });
  if (parts.empty()) return merged;
  std::ranges::stable_sort(parts, std::greater<>(), rank_as_witness);

  std::vector<bool> is_process(parts.size());
  for (std::size_t i = 1; i < parts.size(); ++i) is_process[i] = is_other_process(parts[0], parts[i]);
  // Two passes that both counted ran under the same clock control, whatever it was.
  const bool is_free_running = parts.size() > 1 && !summary_of_part(parts[0]).has_counters;
  const auto reference = is_free_running ? gpu_if_known(known, merged.reference) : std::nullopt;
  const auto usual_core_mhz = reference ? std::optional(reference->settings.core_mhz) : std::nullopt;

  merged.kernels = std::move(parts[0].kernels);
  merged.timeline = std::move(parts[0].timeline);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (is_process[i]) append_process(merged, parts[i]);
  }
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (!is_process[i]) merge_kernels(merged, parts[i].kernels, usual_core_mhz);
  }
  return merged;
}

}  // namespace

void refuse_two_gpus(const std::string& first, const std::string& second, const Location& where) {
  throw Error(where,
              fmt::format("the inputs come from different GPUs ({} and {})", printable(first), printable(second)),
              "several inputs are merged as one run; give each GPU's profile to a command of its own");
}

Trace merge_traces(std::vector<Trace> parts, const Catalog* catalog) {
  const Catalog& known = catalog != nullptr ? *catalog : builtin_catalog();
  const auto is_profile = [](const Trace& part) { return !is_emulation(part) && !part.kernels.empty(); };
  if (std::ranges::none_of(parts, is_emulation) || std::ranges::none_of(parts, is_profile))
    return merge_views(std::move(parts), known);

  // The GPU that an emulated program was told it had says nothing of the one that was profiled.
  const auto profiles = std::ranges::stable_partition(parts, is_emulation);
  std::vector<Trace> views(std::move_iterator(profiles.begin()), std::move_iterator(profiles.end()));
  parts.erase(profiles.begin(), profiles.end());
  Trace merged = merge_views(std::move(views), known);
  const Trace emulation = merge_views(std::move(parts), known);
  const auto profiled = gpu_if_known(known, merged.reference);
  const auto told = gpu_if_known(known, emulation.reference);
  merge_emulation(merged, emulation, profiled && told && profiled->id == told->id);
  append_new_lines(merged.tools, emulation.tools);
  append_new_lines(merged.notes, emulation.notes);
  if (!merged.peak_memory_bytes) merged.peak_memory_bytes = emulation.peak_memory_bytes;
  return merged;
}

}  // namespace portent
