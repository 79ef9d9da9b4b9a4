#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"
#include "devices/device.hpp"
#include "traces/trace.hpp"

namespace portent {

/// Whether a file that starts with `head` comes from one of AMD's profilers, side files included.
bool is_rocprof_file(std::string_view head);

/// The files of one run, read together: the side files say how to take the counters, the passes of a counter run join
/// launch by launch, and kernels, copies and host calls make one timeline. `reference` is the GPU that the user named,
/// or null. Throws Error.
Trace read_rocprof(std::vector<Source>& sources, const Device* reference);

/// The files that count in an output folder of rocprof or rocprof-compute, in a fixed order; none for another folder.
/// Throws Error if it holds several workloads.
std::vector<std::string> rocprof_files_in(const std::string& folder);
/// The files beside this export that describe its GPU.
std::vector<std::string> rocprof_files_beside(const std::string& path);

}  // namespace portent
