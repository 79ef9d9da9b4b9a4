#pragma once

// What the kernels do and the host's rates and checks assume.
namespace portent::microbench {

/// Steps in one trip round a chain kernel's loop, over all chains of a thread: enough to hide the loop's own cost.
constexpr int steps_per_trip = 256;
/// A chain kernel reads two start values for each chain of each of this many lanes; further threads repeat them.
constexpr int start_lanes = 64;
constexpr int most_chains = 8;

/// x -> x x + this stays within (-2, 2) and is chaotic: bits keep switching as in real work, and a lost step shows.
constexpr double orbit_constant = -1.875;
constexpr unsigned mad_increment = 12345;
/// Rows of the table in shared memory, each of which points to the next. A prime, so that a lost step shows.
constexpr int table_rows = 13;

/// Independent loads that a thread of a read kernel makes in one trip.
constexpr int loads_per_trip = 8;
constexpr int atomics_per_trip = 16;
/// Word i of a filled buffer is i times this.
constexpr unsigned fill_factor = 2654435761U;
/// The nodes of a pointer chase lie a cache line apart.
constexpr int node_bytes = 128;

}  // namespace portent::microbench
