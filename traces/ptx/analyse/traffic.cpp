#include "traces/ptx/analyse/traffic.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "traces/ptx/analyse/transactions.hpp"

namespace portent::ptx {
namespace {

/// A trace belongs to no GPU, yet how many blocks run side by side decides what they find in a cache. This is a typical
/// GPU of today. Its cache sizes serve only the plain byte counts; models read the curves at their target's sizes.
constexpr double typical_sms = 96;
constexpr double typical_l1_bytes = 96 * kibi;
constexpr double typical_l2_bytes = 16 * mebi;
constexpr auto bytes_per_sector = static_cast<double>(sector_bytes);

/// The share of accesses that miss after `sectors` others. A real cache is neither fully associative nor strictly
/// least-recently-used, so the step is spread over half its capacity.
double miss_share(double sectors, double capacity_bytes) {
  return std::clamp(2 * sectors * bytes_per_sector / capacity_bytes - 1.5, 0.0, 1.0);
}

/// `misses_after` gives the share that misses, by the sectors that the block itself touched in between.
template <class Share>
double repeat_misses(const DistanceHistogram& histogram, Share misses_after) {
  double misses = 0;
  for (std::size_t i = 0; i < histogram.size(); ++i) misses += histogram[i] * misses_after(sectors_of_bucket(i));
  return misses;
}

/// The distinct sectors that so many consecutive blocks touch. Each block adds those that no block of the window has
/// touched before it (Denning's working set).
class Footprint {
 public:
  explicit Footprint(const GridReuse& reuse) {
    std::map<double, double> sectors_by_gap;
    for (const BufferReuse& buffer : reuse.buffers) {
      const double per_block = buffer.distinct / reuse.blocks;
      total_ += buffer.distinct * buffer.cold_share;
      sectors_by_gap[reuse.blocks] += per_block * buffer.cold_share;
      for (const auto& [gap, share] : buffer.shares_by_gap) sectors_by_gap[gap] += per_block * share;
    }
    Knot knot;
    for (const auto& [gap, sectors] : sectors_by_gap) knot.slope += sectors;
    knots_[0] = knot;
    for (const auto& [gap, sectors] : sectors_by_gap)
      knots_[gap] = knot = {knot.base + gap * sectors, knot.slope - sectors};
  }

  double of(double blocks) const {
    const Knot& knot = std::prev(knots_.upper_bound(blocks))->second;
    return std::min(knot.base + knot.slope * blocks, total_);
  }
  double total() const { return total_; }

 private:
  struct Knot {
    double base = 0;
    double slope = 0;
  };
  std::map<double, Knot> knots_;
  double total_ = 0;
};

struct CacheModel {
  const GridReuse& reuse;
  const Counts& counts;
  const StackUse& stack;
  Footprint footprint;
  double blocks_per_sm;
  double wave;  ///< Blocks that run at once.
};

/// L1 writes through, local memory too, but joins about half of the stores that closely follow one to the same
/// sector: 1.50 M sectors reach L2 in Nsight Compute's sample of strided stores, which asks for 2.36 M and fills 0.79
/// M.
double l2_write_bytes(const CacheModel& model) {
  constexpr double store_buffer_bytes = 16 * kibi;
  const double close = repeat_misses(model.reuse.repeated_stores,
                                     [&](double sectors) { return 1 - miss_share(sectors, store_buffer_bytes); });
  const Counts& counts = model.counts;
  const double joined = std::clamp(close - counts.atomics.sectors, 0.0, counts.stores.sectors) / 2;
  return (counts.stores.sectors - joined + counts.atomics.sectors) * bytes_per_sector + counts.unaddressed_write_bytes +
         model.stack.stored_bytes;
}

/// Neighbouring blocks run on different SMs, so only what all blocks read is found there again.
double bytes_past_l1(const CacheModel& model, double capacity_bytes) {
  const double later_blocks = std::max(0.0, 1 - typical_sms / model.reuse.blocks);
  const double still_there = 1 - miss_share(model.footprint.of(1), capacity_bytes);
  double misses = repeat_misses(model.reuse.repeated_loads, [&](double sectors) {
    return miss_share(sectors * model.blocks_per_sm, capacity_bytes);
  });
  for (const BufferReuse& buffer : model.reuse.buffers)
    misses += buffer.fetched * (1 - buffer.common_share * later_blocks * still_there);
  const double stack_misses =
      miss_share(model.stack.bytes_per_block * model.blocks_per_sm / bytes_per_sector, capacity_bytes);
  return misses * bytes_per_sector + l2_write_bytes(model) + model.counts.unaddressed_bytes +
         stack_misses * model.stack.loaded_bytes;
}

/// Blocks of one wave move through their data together, so they meet what they share while it is fresh.
double bytes_past_l2(const CacheModel& model, double capacity_bytes, bool writes) {
  const double sharers = model.footprint.of(model.wave) / std::max(model.footprint.of(1), 1e-9);
  double misses = repeat_misses(writes ? model.reuse.repeated_stores : model.reuse.repeated_loads, [&](double sectors) {
    const double reaches_l2 = writes ? 1 : miss_share(sectors * model.blocks_per_sm, typical_l1_bytes);
    return std::min(reaches_l2, miss_share(sectors * sharers, capacity_bytes));
  });
  for (const BufferReuse& buffer : model.reuse.buffers) {
    double share = buffer.cold_share;
    for (const auto& [gap, part] : buffer.shares_by_gap) {
      const double in_another_wave = model.wave < model.reuse.blocks ? std::min(gap / model.wave, 1.0) : 0;
      share += part * in_another_wave * miss_share(model.footprint.of(std::max(gap, model.wave)), capacity_bytes);
    }
    misses += share * (writes ? buffer.written : buffer.fetched);
  }
  // A block's stack takes the place of an earlier one's, so it leaves the cache only if a wave's do not fit.
  const double stack_sectors = model.stack.bytes_per_block / bytes_per_sector;
  if (writes) misses += stack_sectors * model.reuse.blocks * miss_share(stack_sectors * model.wave, capacity_bytes);
  return misses * bytes_per_sector + (writes ? model.counts.unaddressed_write_bytes : model.counts.unaddressed_bytes);
}

/// In half powers of two, without the points inside a flat stretch.
template <class Misses>
std::vector<ReusePoint> curve_of(double smallest_bytes, int doublings, Misses misses_at) {
  std::vector<ReusePoint> curve;
  for (int step = 0; step <= 2 * doublings; ++step) {
    const double capacity = std::round(smallest_bytes * std::exp2(step / 2.0));
    const double misses = std::round(misses_at(capacity));
    if (curve.size() > 1 && curve[curve.size() - 2].miss_bytes == misses) curve.pop_back();
    curve.push_back({capacity, misses});
  }
  return curve;
}

}  // namespace

void describe_traffic(const GridReuse& reuse, const Counts& counts, const StackUse& stack, double resident_blocks,
                      Work& work) {
  const CacheModel model{reuse,
                         counts,
                         stack,
                         Footprint(reuse),
                         std::clamp(reuse.blocks / typical_sms, 1.0, resident_blocks),
                         std::min(reuse.blocks, typical_sms * resident_blocks)};
  const auto bytes = [](double value) { return Quantity::derived(std::round(value)); };
  work.l1_reuse = curve_of(8 * kibi, 6, [&](double capacity) { return bytes_past_l1(model, capacity); });
  work.l2_reuse = curve_of(256 * kibi, 12, [&](double capacity) {
    return bytes_past_l2(model, capacity, false) + bytes_past_l2(model, capacity, true);
  });
  work.l2_bytes = bytes(bytes_past_l1(model, typical_l1_bytes));
  work.l2_write_bytes = bytes(l2_write_bytes(model));
  work.dram_read_bytes = bytes(bytes_past_l2(model, typical_l2_bytes, false));
  work.dram_write_bytes = bytes(bytes_past_l2(model, typical_l2_bytes, true));
  work.dram_bytes = bytes(*work.dram_read_bytes + *work.dram_write_bytes);
  work.footprint_bytes =
      bytes(model.footprint.total() * bytes_per_sector + counts.unaddressed_bytes + counts.unaddressed_write_bytes);
  if (counts.atomic_lanes > 0) work.atomic_chain = Quantity::derived(std::round(reuse.atomic_chain));
}

}  // namespace portent::ptx
