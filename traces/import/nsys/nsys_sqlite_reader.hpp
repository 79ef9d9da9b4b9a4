#pragma once

#include <string>

#include "traces/import/reader.hpp"

namespace portent {

/// Reads a database of Nsight Systems. Messages call it `name`. Throws Error.
Trace read_nsys_database(Source& source, const std::string& name, DemangledNames& names);

}  // namespace portent
