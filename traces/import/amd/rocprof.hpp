#pragma once

#include <string_view>
#include <vector>

#include "base/io/source.hpp"
#include "devices/device.hpp"
#include "traces/trace.hpp"

namespace portent {

/// Whether a file that starts with `head` comes from one of AMD's profilers, side files included.
bool is_rocprof_file(std::string_view head);

/// Whether it is one of their SQLite databases, by its tables.
bool is_rocprof_database(std::string_view head);

/// One such file by itself. Throws Error.
Trace read_rocprof_file(Source& source);

/// The files of one run, read together: the side files say how to take the counters, the passes of a counter run join
/// launch by launch, and kernels, copies and host calls make one timeline. `reference` is the GPU that the user named,
/// or null. Throws Error.
Trace read_rocprof(std::vector<Source>& sources, const Device* reference);

}  // namespace portent
