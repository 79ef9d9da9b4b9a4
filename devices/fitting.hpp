#pragma once

#include <optional>
#include <vector>

#include "devices/clues.hpp"
#include "devices/known_gpu.hpp"

namespace portent {

/// The clues with a canonical architecture, without impossible figures, and without those that vendors' tools report
/// in different ways. Adds a bus width or a bandwidth that the others imply.
DeviceClues trusted_clues(DeviceClues clues);

/// Whether the clues rule the GPU out. Clocks alone never do, as users change them.
bool contradicts(const DeviceClues& clues, const KnownGpu& gpu);

/// Those that the clues allow, narrowed by clocks and memory size as long as some remain, the likeliest first.
std::vector<KnownGpu> best_fitting(std::vector<KnownGpu> gpus, const DeviceClues& clues);

/// Whether taking one for the other would change a prediction by more than a few per cent.
bool differ_materially(const KnownGpu& a, const KnownGpu& b, const DeviceClues& clues);

/// The most similar GPU by architecture, name, SM count and bandwidth; nothing if the clues point to none.
std::optional<KnownGpu> nearest_relative(const Catalog& catalog, const DeviceClues& clues);

}  // namespace portent
