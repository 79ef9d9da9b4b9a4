#pragma once

#include <span>
#include <vector>

#include "traces/import/reader.hpp"

namespace portent {

Reader pytorch_reader();

/// A trace for each source. One that only captures graphs lends their shapes to the others, and is itself left out.
std::vector<Trace> read_pytorch(std::span<Source> sources);
/// Whether such a trace was read with none to lend them to.
bool is_only_capture(const Trace& trace);

}  // namespace portent
