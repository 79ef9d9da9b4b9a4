#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/io/source.hpp"

namespace portent {

/// A Chrome trace without its events.
struct TraceEnvelope {
  std::string json;                 ///< The rest of the document, with an empty array in the events' place.
  bool is_cut = false;              ///< The input ended early; the whole events before that point were delivered.
  std::vector<std::string> losses;  ///< For the user: that it is cut, and how many damaged events were left out.
};

/// Parses a batch and uses its events; or gives false, and uses none, if it is not valid JSON.
using BatchParser = std::function<bool(const std::string& batch)>;

/// Streams the events of a Chrome trace, `{"traceEvents": [...]}` or a bare array, as JSON arrays of a few hundred
/// kilobytes, so that a parser never holds more. Each batch has the spare capacity that simdjson needs. An event that
/// is not valid JSON is left out. Throws Error past the limits.
TraceEnvelope read_event_batches(Source& source, const BatchParser& take);

}  // namespace portent
