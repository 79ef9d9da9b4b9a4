#pragma once

#include <string>

#include "traces/trace.hpp"

namespace portent::emulation {

struct JournalContents {
  Trace trace;
  bool has_failed = false;
};

/// A last record that was cut short is left out. Throws Error.
JournalContents read_journal(const std::string& path);

}  // namespace portent::emulation
