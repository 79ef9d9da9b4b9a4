#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/io/source.hpp"
#include "traces/import/amd/agents.hpp"
#include "traces/import/amd/parts.hpp"
#include "traces/import/amd/run_timeline.hpp"

namespace portent::amd {

/// What a database or a JSON file holds of one process, apart from its timeline.
class Recording {
 public:
  explicit Recording(std::string file) : file_(std::move(file)) {}

  std::vector<Agent> agents;
  std::set<std::int64_t> gpus;  ///< That launches ran on.
  bool has_halved_registers = false;

  const std::string& file() const { return file_; }
  const std::set<std::string>& counter_names() const { return counter_names_; }

  /// Names the counter that values refer to by this number.
  void define_counter(std::int64_t number, std::string_view name, std::string_view formula);
  /// Throws Error for a counter that is not defined, or a value that is no measurement.
  void read_counter(std::int64_t number, double value, std::vector<Reading>& readings);
  /// Keeps a launch until all passes are known.
  void add_counted(const Dispatch& dispatch);
  /// Nothing if no launch was counted. Valid for the life of the recording.
  std::optional<CountedFile> counted() const;

  /// Takes note of a launch, counted or not. Throws Error if it has no name.
  void see(const Dispatch& dispatch);
  /// What was lost.
  std::vector<std::string> notes() const;

 private:
  struct Definition {
    std::string name;
    std::optional<NamedCounter> counter;
    bool was_read = false;
  };

  std::string file_;
  std::map<std::int64_t, Definition> definitions_;
  std::set<std::string> counter_names_;
  bool fetch_size_is_whole_ = false;
  std::set<std::string> kernel_names_;  ///< Each is long, so it is kept once.
  std::deque<std::pair<const std::string*, Dispatch>> counted_;
  std::size_t untimed_ = 0;
};

/// Where the readers of databases and JSON files put what they find.
class Recordings {
 public:
  std::deque<Recording> processes;
  std::vector<std::string> notes;
  RunTimeline timeline;         ///< Of processes that ran at their own pace.
  RunTimeline slowed_timeline;  ///< Of those under counters.
  bool wants_counted = true;    ///< These two are false while a file is read whose launches another format gave.
  bool wants_timeline = true;

  /// The timeline for a process whose counters have been read. Null if it has none to give: every pass of a counter run
  /// traces the whole program again, and only the first counts.
  RunTimeline* timeline_for(const Recording& process);

 private:
  std::optional<std::set<std::string>> first_pass_;
};

/// As a kernel's code object describes it.
struct KernelSymbol {
  std::string name;
  Quantity registers;
};

/// Gives the launch the name and registers of a symbol. Throws Error if there is none of that number.
void take_symbol(const std::map<std::int64_t, KernelSymbol>& symbols, std::int64_t number, const Recording& process,
                 Dispatch& dispatch);

/// A size or count that the file gives. Throws Error if it is negative or too large to be a measurement.
double checked_figure(double value, std::string_view what, const std::string& file);

/// Each throws Error.
void read_rocprof_json(Source& source, Recordings& recordings);
void read_rocpd(Source& source, Recordings& recordings);
void read_results_database(Source& source, Recordings& recordings);

}  // namespace portent::amd
