#pragma once

#include <string>
#include <string_view>

#include "traces/trace.hpp"

namespace portent {

inline constexpr int trace_format_version = 1;

/// Whether a file that starts so is a trace file.
bool is_trace_json(std::string_view head);

/// The trace as the text of a trace file, which import_trace() reads back to an equal trace.
std::string trace_to_json(const Trace& trace);

}  // namespace portent
