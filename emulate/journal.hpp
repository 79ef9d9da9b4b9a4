#pragma once

// What `portent emulate` and the stand-in tell each other. Each emulated process appends records to a file of its own
// as it goes, so that a program which crashes still leaves its trace. Both sides are of one build.

#include <cstdint>

#include "traces/timeline.hpp"

namespace portent::emulation {

/// The variables of the environment: the folder for journals, the device's spec, the user's catalogs with line ends
/// between them, and the budget in seconds.
inline constexpr const char* journal_variable = "PORTENT_EMULATION_JOURNALS";
inline constexpr const char* device_variable = "PORTENT_EMULATION_DEVICE";
inline constexpr const char* catalogs_variable = "PORTENT_EMULATION_CATALOGS";
inline constexpr const char* budget_variable = "PORTENT_EMULATION_BUDGET";

enum class RecordKind : std::uint32_t {
  event,        ///< An EventRecord. Events are numbered in their order, and so are kernels.
  dependence,   ///< Two numbers of events.
  kernel,       ///< A trace file with one kernel.
  note,         ///< Text.
  peak_memory,  ///< A double.
  failure,      ///< Nothing: the user has been told.
};

struct RecordHead {
  RecordKind kind = RecordKind::event;
  std::uint32_t bytes = 0;
};

struct EventRecord {
  Event event;
  double revisit_bytes = 0;  ///< Of a launch, as in Work; 0 if it touched nothing.
};

}  // namespace portent::emulation
