#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/io/source.hpp"
#include "devices/catalog.hpp"
#include "traces/trace.hpp"

namespace portent {

struct ImportOptions {
  std::string reference;             ///< The spec of the profiled GPU, for files that do not name it.
  const Catalog* catalog = nullptr;  ///< The built-in one if null.
  std::function<void(const std::string& file, double share)> on_progress;
  std::vector<std::string> also;    ///< Each a file or folder with the same run on another GPU or at other clocks.
  std::vector<std::string> ranges;  ///< If any, only these parts of the run, as keep_ranges() takes them.
};

/// One input, by the reader that recognises its content. Throws Error.
Trace read_input(Source& source);

/// The files that an import of these paths would open: those of a folder, and side files.
std::vector<std::string> files_of_inputs(const std::vector<std::string>& paths);

/// The inputs of one run, merged: traces, exports, a profiler's output folder, or "-" for standard input. Throws Error.
Trace import_trace(const std::vector<std::string>& paths, const ImportOptions& options = {});

}  // namespace portent
