#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/formats/csv.hpp"

namespace portent::amd {

/// The files that AMD's profilers write.
enum class Layout : std::uint8_t {
  none,
  dispatches,  ///< A row per launch, or per launch and counter: every version of rocprof, and rocprof-compute.
  statistics,  ///< A row per kernel name.
  copies,
  host_calls,
  agents,            ///< rocprofv3's agent_info.csv.
  system,            ///< rocprof-compute's sysinfo.csv.
  rocminfo,          ///< The output of that program, which rocprof v1 saves as NAME.sysinfo.txt.
  roofline,          ///< rocprof-compute's measured peaks.
  json,              ///< rocprofv3's. This and the next two are recordings: one file holds all of a process.
  rocpd,             ///< rocprofv3's database.
  results_database,  ///< rocprof v1's.
};

inline bool is_recording(Layout layout) { return layout >= Layout::json; }
/// Whether the file has kernels but does not describe their GPU.
inline bool needs_side_file(Layout layout) {
  return layout == Layout::dispatches || layout == Layout::statistics || layout == Layout::results_database;
}

/// Of a file that starts with `head`.
Layout layout_of(std::string_view head);
/// The same among the recordings alone, which is quick.
Layout signed_layout_of(std::string_view head);

/// Moves to the header of a table with this layout. Throws Error if there is none.
void find_table(CsvReader& table, Layout layout);

/// The path up to the folder that rocprof makes for each run of a program that it runs several times, such as
/// "out/pmc_2"; empty if the file lies in none.
std::string pass_folder_of(const std::string& file);

/// What the paths of all files of one process start with, in every format: "out/7_" for "out/7_kernel_trace.csv".
std::string process_stem_of(const std::string& file);

/// The number of a GPU, queue or process, written as `2` or "Agent 2"; 0 if the cell holds none.
std::int64_t trailing_number(std::string_view cell);

/// A timestamp in nanoseconds, exact to 64 bits. Nothing if it is missing or a spreadsheet has rounded it away. Throws
/// Error for text that is not a number.
std::optional<std::int64_t> timestamp_of(const CsvReader& table, std::optional<std::size_t> column);

}  // namespace portent::amd
