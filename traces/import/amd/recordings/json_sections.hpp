#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/formats/json.hpp"
#include "base/io/source.hpp"

namespace portent::amd {

/// What to do with each item of a list, by the list's path within a process: "agents", "buffer_records.hip_api".
using SectionVisitors = std::map<std::string, std::function<void(const JsonValue& item)>, std::less<>>;

/// Streams rocprofv3's JSON, `{"rocprofiler-sdk-tool": [PROCESS, ...]}`, and holds a few hundred kilobytes of it at a
/// time. Lists without a visitor are not parsed. False if the input ends early; the whole items before that point were
/// visited. Throws Error.
bool read_json_sections(Source& source, const std::function<void()>& begin_process, const SectionVisitors& visitors);

}  // namespace portent::amd
