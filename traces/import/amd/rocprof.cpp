#include "traces/import/amd/rocprof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "traces/import/amd/agents.hpp"
#include "traces/import/amd/counters/chip.hpp"
#include "traces/import/amd/layouts.hpp"
#include "traces/import/amd/parts.hpp"
#include "traces/import/amd/recordings/recording.hpp"
#include "traces/import/amd/registers.hpp"
#include "traces/import/merge/merge.hpp"
#include "traces/import/sqlite/database.hpp"

namespace portent {
namespace amd {
namespace {

struct RunFiles {
  std::vector<Agent> agents;
  std::vector<DispatchTable> counted;
  std::vector<DispatchTable> traced;
  std::map<Layout, std::vector<Source*>> others;
  Recordings recordings;
  /// Of the processes whose launches have been found. rocprof writes them in as many formats as it is asked for.
  std::set<std::string> counted_stems, traced_stems;
};

// Every pass of a counter run traces the whole program again, and only one of those traces may count.
class FirstPass {
 public:
  bool holds(const Source& source, Layout layout) {
    const std::string folder = pass_folder_of(source.name());
    return folders_.try_emplace(layout, folder).first->second == folder;
  }

 private:
  std::map<Layout, std::string> folders_;
};

// Side files describe a whole machine, so those of one run agree.
void add_agents(const Source& source, const std::vector<Agent>& more, std::vector<Agent>& agents) {
  if (more.empty()) return;
  const std::string& architecture = more.front().clues.architecture;
  const auto agrees = [&](const Agent& agent) { return agent.clues.architecture == architecture; };
  if (!agents.empty() && std::ranges::none_of(agents, agrees))
    refuse_two_gpus(agents.front().clues.architecture, architecture, {source.name()});
  agents.insert(agents.end(), more.begin(), more.end());
}

void add_recording(Source& source, Layout layout, RunFiles& files) {
  Recordings& recordings = files.recordings;
  const std::string stem = process_stem_of(source.name());
  recordings.wants_counted = !files.counted_stems.contains(stem);
  recordings.wants_timeline = !files.traced_stems.contains(stem);
  const std::size_t first = recordings.processes.size();
  const auto read = layout == Layout::json    ? read_rocprof_json
                    : layout == Layout::rocpd ? read_rocpd
                                              : read_results_database;
  try {
    read(source, recordings);
  } catch (const DamagedDatabase&) {
    throw Error({source.name()}, "rocprof's database is damaged or cut short",
                "copy it again once the profiler has ended, or profile again");
  }
  for (std::size_t i = first; i < recordings.processes.size(); ++i) {
    const Recording& process = recordings.processes[i];
    (process.counter_names().empty() ? files.traced_stems : files.counted_stems).insert(stem);
    add_agents(source, process.agents, files.agents);
  }
}

void sort_files(std::vector<Source>& sources, RunFiles& files) {
  FirstPass first_pass;
  // A trace taken without counters is the better one, so it comes first.
  std::ranges::stable_partition(sources, [](const Source& source) { return pass_folder_of(source.name()).empty(); });
  std::vector<std::pair<Source*, Layout>> recordings;
  for (Source& source : sources) {
    const Layout layout = layout_of(source.head());
    if (is_recording(layout)) {
      recordings.emplace_back(&source, layout);
    } else if (layout == Layout::agents || layout == Layout::system || layout == Layout::rocminfo) {
      add_agents(source, read_agents(source, layout), files.agents);
    } else if (layout == Layout::dispatches) {
      DispatchTable table(source);
      (table.has_counters() ? files.counted_stems : files.traced_stems).insert(process_stem_of(source.name()));
      if (table.has_counters()) {
        files.counted.push_back(std::move(table));
      } else if (first_pass.holds(source, layout)) {
        files.traced.push_back(std::move(table));
      }
    } else if (first_pass.holds(source, layout)) {
      files.others[layout].push_back(&source);
    }
  }
  for (const auto& [source, layout] : recordings) add_recording(*source, layout, files);
}

DeviceClues profiled_gpu(const RunFiles& files) {
  for (const auto* tables : {&files.counted, &files.traced}) {
    for (const DispatchTable& table : *tables) {
      if (const Dispatch* first = table.current()) return clues_of_agent(files.agents, first->stream.gpu);
    }
  }
  for (const Recording& process : files.recordings.processes) {
    if (!process.gpus.empty()) return clues_of_agent(files.agents, *process.gpus.begin());
  }
  return clues_of_agent(files.agents, -1);
}

std::vector<CountedFile> counted_files(RunFiles& files) {
  std::vector<CountedFile> counted;
  for (DispatchTable& table : files.counted) {
    if (table.current() == nullptr) continue;
    counted.push_back({.name = table.file(),
                       .counter_names = table.counter_names(),
                       .for_each_launch = [&table](const DispatchVisitor& visit) {
                         for (; table.current() != nullptr; table.next()) visit(*table.current());
                       }});
  }
  for (const Recording& process : files.recordings.processes) {
    if (std::optional<CountedFile> file = process.counted()) counted.push_back(std::move(*file));
  }
  return counted;
}

// Null if no file traces the run.
RunTimeline* best_timeline(RunFiles& files) {
  RunTimeline& free = files.recordings.timeline;
  RunTimeline& slowed = files.recordings.slowed_timeline;
  if (!files.traced.empty()) {
    add_trace_tables(files.traced, files.others[Layout::copies], files.others[Layout::host_calls],
                     pass_folder_of(files.traced.front().file()).empty() ? free : slowed);
  }
  if (slowed.has_launches() && !free.has_launches()) return &slowed;
  return free.has_launches() || !files.traced.empty() ? &free : nullptr;
}

Trace read_launches(RunFiles& files, const DeviceClues& gpu) {
  std::vector<Trace> parts;
  if (const std::vector<CountedFile> counted = counted_files(files); !counted.empty())
    parts.push_back(read_counted_files(counted, gpu));
  if (RunTimeline* timeline = best_timeline(files)) parts.push_back(timeline->finish());
  // Statistics only sum up a timeline.
  if (!files.others[Layout::statistics].empty() && (parts.empty() || !parts.back().timeline)) {
    parts.push_back(read_statistics(files.others[Layout::statistics]));
  }
  if (parts.empty()) return {};
  return parts.size() == 1 ? std::move(parts.front()) : merge_traces(std::move(parts));
}

void add_file_notes(const std::vector<std::string>& notes, const std::set<std::int64_t>& gpus,
                    const std::vector<Agent>& agents, Trace& trace) {
  trace.notes.insert(trace.notes.end(), notes.begin(), notes.end());
  const auto label = [](const DeviceClues& gpu) { return gpu.name.empty() ? gpu.architecture : gpu.name; };
  for (const std::int64_t number : gpus) {
    const std::string other = label(clues_of_agent(agents, number));
    if (other != label(trace.reference)) return trace.notes.push_back(mixed_gpus_note(label(trace.reference), other));
  }
}

void add_notes(const RunFiles& files, Trace& trace) {
  for (const auto* tables : {&files.counted, &files.traced}) {
    for (const DispatchTable& table : *tables) add_file_notes(table.notes(), table.gpus(), files.agents, trace);
  }
  for (const Recording& process : files.recordings.processes)
    add_file_notes(process.notes(), process.gpus, files.agents, trace);
  add_file_notes(files.recordings.notes, {}, files.agents, trace);
}

}  // namespace
}  // namespace amd

bool is_rocprof_file(std::string_view head) { return amd::layout_of(head) != amd::Layout::none; }

bool is_rocprof_database(std::string_view head) {
  const amd::Layout layout = amd::signed_layout_of(head);
  return layout == amd::Layout::rocpd || layout == amd::Layout::results_database;
}

Trace read_rocprof_file(Source& source) {
  std::vector<Source> sources;
  sources.push_back(std::move(source));
  Trace trace = read_rocprof(sources, nullptr);
  source = std::move(sources.front());
  return trace;
}

Trace read_rocprof(std::vector<Source>& sources, const Device* reference) {
  amd::RunFiles files;
  amd::sort_files(sources, files);
  const DeviceClues stated = amd::profiled_gpu(files);
  DeviceClues known = stated;
  if (reference != nullptr) amd::add_device_clues(known, *reference);

  Trace trace = amd::read_launches(files, known);
  if (amd::chip_of(known).generation == amd::Generation::cdna4) {
    amd::restore_halved_registers(
        trace.kernels, std::ranges::any_of(files.recordings.processes, &amd::Recording::has_halved_registers));
  }
  trace.tools = {"rocprof"};
  trace.reference = stated;
  amd::add_notes(files, trace);
  return trace;
}

}  // namespace portent
