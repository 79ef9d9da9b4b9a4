#include "traces/ptx/analyse/block_reuse.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "traces/ptx/analyse/transactions.hpp"

namespace portent::ptx {
namespace {

/// Of those that a block updates atomically, so many are compared with other blocks'.
constexpr std::size_t hottest_sectors = 256;

/// A Fenwick tree of marks on positions in the stream.
class Marks {
 public:
  explicit Marks(std::size_t size) : sums_(size + 1) {}

  void add(std::size_t position, int change) {
    for (++position; position < sums_.size(); position += position & (0 - position)) sums_[position] += change;
  }
  int before(std::size_t position) const {
    int sum = 0;
    for (; position > 0; position &= position - 1) sum += sums_[position];
    return sum;
  }

 private:
  std::vector<int> sums_;
};

/// How many sectors each read and each write in the stream stands for.
using StreamScales = std::array<double, 2>;

struct Repeat {
  std::int64_t previous = -1;  ///< The position of the last access to the same sector.
  bool is_first_write = false;
};

/// Fills in what each buffer gives and takes, and finds each access's predecessor.
std::vector<Repeat> group_by_sector(const Cluster& cluster, const StreamScales& scales, BlockReuse& reuse) {
  std::vector<std::pair<std::uint64_t, std::int64_t>> accesses(cluster.stream.size());
  for (std::size_t i = 0; i < accesses.size(); ++i) accesses[i] = {cluster.stream[i] / 2, static_cast<std::int64_t>(i)};
  std::ranges::sort(accesses);
  std::vector<Repeat> repeats(accesses.size());
  BufferUse* use = nullptr;
  bool was_written = false;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const auto [sector, position] = accesses[i];
    const bool writes = cluster.stream[position] % 2 != 0;
    const double scale = scales[cluster.stream[position] % 2];
    if (i > 0 && accesses[i - 1].first == sector) {
      repeats[position].previous = accesses[i - 1].second;
    } else {
      use = &reuse.buffers[nearest_buffer(cluster.launch.buffers, (sector + 1) * sector_bytes - 1)];
      use->sectors.push_back(sector);
      use->lowest = use->sectors.front();
      use->highest = sector;
      use->distinct += scale;
      if (!writes) use->fetched += scale;
      was_written = false;
    }
    repeats[position].is_first_write = writes && !std::exchange(was_written, true);
    if (repeats[position].is_first_write) use->written += scale;
  }
  return repeats;
}

}  // namespace

double sectors_of_bucket(std::size_t bucket) { return std::exp2((static_cast<double>(bucket) + 0.5) / 2); }

BlockReuse reuse_within(const Cluster& cluster) {
  BlockReuse reuse;
  if (cluster.stream.empty()) return reuse;
  const auto writes =
      static_cast<double>(std::ranges::count_if(cluster.stream, [](std::uint64_t entry) { return entry % 2 != 0; }));
  const double reads = static_cast<double>(cluster.stream.size()) - writes;
  const Counts& counts = cluster.counts;
  const StreamScales scales{counts.loads.sectors / std::max(reads, 1.0),
                            (counts.stores.sectors + counts.atomics.sectors) / std::max(writes, 1.0)};
  reuse.is_partial = std::ranges::max(scales) > 1;
  reuse.atomic_turns.assign(cluster.atomic_turns.begin(), cluster.atomic_turns.end());
  std::ranges::sort(reuse.atomic_turns, {}, [](const auto& entry) { return std::pair(-entry.second, entry.first); });
  reuse.atomic_turns.resize(std::min(reuse.atomic_turns.size(), hottest_sectors));
  reuse.atomic_turns.shrink_to_fit();
  for (auto& [sector, turns] : reuse.atomic_turns) turns *= scales[1];

  const std::vector<Repeat> repeats = group_by_sector(cluster, scales, reuse);
  // Only the latest access to each sector is marked, so the marks between two accesses are the distinct sectors.
  Marks marks(repeats.size());
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    if (repeats[i].previous >= 0) {
      const std::uint64_t distance = marks.before(i) - marks.before(repeats[i].previous);
      DistanceHistogram& histogram = cluster.stream[i] % 2 != 0 ? reuse.repeated_stores : reuse.repeated_loads;
      if (!repeats[i].is_first_write)
        histogram[std::bit_width(distance * distance) - 1] += scales[cluster.stream[i] % 2];
      marks.add(repeats[i].previous, -1);
    }
    marks.add(i, 1);
  }
  return reuse;
}

}  // namespace portent::ptx
