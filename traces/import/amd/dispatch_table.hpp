#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/io/source.hpp"
#include "traces/import/amd/dispatch.hpp"

namespace portent::amd {

/// Streams the launches of a table with the `dispatches` layout, wide or long.
class DispatchTable {
 public:
  /// Reads the first launches. Throws Error, as does next().
  explicit DispatchTable(Source& source);
  DispatchTable(DispatchTable&&) noexcept;
  ~DispatchTable();

  /// The launch that next() will move on from; null at the end.
  const Dispatch* current() const;
  void next();

  const std::string& file() const;
  /// Whether the profiler collected counters, and so ran the launches one at a time.
  bool has_counters() const;
  /// What tells its pass: the names of the first launches' counters, or of all columns.
  std::set<std::string> counter_names() const;
  /// The numbers of the GPUs that the launches read so far ran on.
  const std::set<std::int64_t>& gpus() const;
  /// What was lost of the rows read so far.
  std::vector<std::string> notes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace portent::amd
