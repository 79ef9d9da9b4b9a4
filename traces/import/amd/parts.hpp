#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/io/source.hpp"
#include "devices/clues.hpp"
#include "traces/import/amd/dispatch_table.hpp"
#include "traces/import/amd/run_timeline.hpp"
#include "traces/trace.hpp"

namespace portent::amd {

using DispatchVisitor = std::function<void(const Dispatch&)>;

/// The launches of one file that were counted.
struct CountedFile {
  std::string name;
  std::set<std::string> counter_names;  ///< Known to Portent or not.
  bool fetch_size_is_whole = false;     ///< The file defines FETCH_SIZE, and with the reads of 128 bytes.
  std::function<void(const DispatchVisitor&)> for_each_launch;  ///< To be called once.
};

/// Files with different counters are passes over the same launches; those with the same counters come from different
/// processes. `gpu` says how to take the counters.
Trace read_counted_files(const std::vector<CountedFile>& files, DeviceClues gpu);

/// Adds tables without counters, with the copies and host calls of the same processes.
void add_trace_tables(std::vector<DispatchTable>& tables, const std::vector<Source*>& copies,
                      const std::vector<Source*>& host_calls, RunTimeline& timeline);

/// The kernels of `--stats` tables, added up.
Trace read_statistics(const std::vector<Source*>& sources);

}  // namespace portent::amd
