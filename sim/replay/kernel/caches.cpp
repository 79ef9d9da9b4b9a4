#include "sim/replay/kernel/caches.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "sim/replay/kernel/kernel_replay.hpp"

namespace portent {
namespace {

/// 0 for traffic that streams through a cache, and near 1 where most of it is reuse.
double reuse_of(double asked_bytes, double missed_bytes) {
  return asked_bytes > missed_bytes ? 1 - missed_bytes / asked_bytes : 0;
}

/// Of a launch that starts with empty caches.
Traffic traffic_on_curve(const Work& work, const Constants& constants) {
  const std::vector<ReusePoint>& curve = work.l2_reuse;
  Traffic traffic;
  traffic.fixed_bytes = traffic.most_bytes = curve.front().miss_bytes;
  traffic.footprint_bytes = std::max(work.footprint_bytes.value_or(curve.back().miss_bytes), 1.0);
  // The curve credits a cache that holds part of the working set with that part of the reuse. Data that is swept in
  // order is evicted just before its turn, and gets little of it.
  const double first_touches = curve.back().miss_bytes;
  double misses = curve.front().miss_bytes;
  for (std::size_t i = 1; i < curve.size(); ++i) {
    const double held = std::min(curve[i].capacity_bytes / traffic.footprint_bytes, 1.0);
    const double again = (curve[i].miss_bytes - first_touches) / (1 - constants.swept_share * held);
    const double saved = std::max(misses - first_touches - again, 0.0);
    misses -= saved;
    const double growth = std::max(curve[i].capacity_bytes - curve[i - 1].capacity_bytes, 1.0);
    if (saved > 0) traffic.steps.push_back({curve[i - 1].capacity_bytes, 1 / growth, saved});
  }
  return traffic;
}

Traffic emulated_traffic(const Kernel& kernel, const Constants& constants) {
  const Work& work = kernel.work;
  Traffic traffic = traffic_on_curve(work, constants);
  // A launch finds its data in the cache if all that was touched since their last use fits; where that is unknown, a
  // launch that was timed or repeated is taken to follow itself.
  if (!kernel.observed.cold_caches && (work.revisit_bytes || kernel.observed.duration_s || kernel.launches > 1)) {
    const double between = std::max(work.revisit_bytes.value_or(0), traffic.footprint_bytes);
    traffic.steps.push_back(
        {constants.warm_from * between, 1 / (constants.warm_width * between), work.l2_reuse.back().miss_bytes});
  }
  return traffic;
}

/// Bytes that an L2 of ample size would keep from DRAM. After a flush those are the writes; between warm launches,
/// the whole working set. `kept_bytes` is the most that the reference's L2 can have kept.
double retainable_bytes(const Kernel& kernel, const Load& load, double kept_bytes, const Constants& constants) {
  const double hidden = std::min(kept_bytes, std::max(load.l2_bytes - load.dram_bytes, 0.0));
  if (!kernel.observed.cold_caches) return kernel.work.footprint_bytes.value_or(load.dram_bytes + hidden);
  const bool writes_overflowed = load.dram_write_bytes > constants.overflowed_write_share * kept_bytes;
  const double written = kernel.work.l2_write_bytes.value_or(
      writes_overflowed ? hidden : std::min(hidden * constants.hidden_write_share, load.dram_bytes));
  return load.dram_write_bytes + std::min(hidden, written);
}

/// Puts the reuse that an emulator saw in place of the guess at it, as far as it explains the counted bytes.
void follow_curve(const Work& work, const Constants& constants, Traffic& traffic) {
  const Traffic curve = traffic_on_curve(work, constants);
  const double expected = std::max(traffic_past_l2(curve, traffic.reference_l2_bytes), 1.0);
  const double explained = std::min((traffic.fixed_bytes + traffic.capacity_bytes) / expected, 1.0);
  const double guessed =
      std::max(traffic.capacity_bytes - explained * (expected - work.l2_reuse.back().miss_bytes), 0.0);
  traffic.fixed_bytes += traffic.capacity_bytes - guessed + explained * (curve.fixed_bytes - expected);
  traffic.capacity_bytes = guessed;
  traffic.steps = curve.steps;
  for (TrafficStep& step : traffic.steps) step.saved_bytes *= explained;
}

}  // namespace

bool has_far_partition(const Device& device) { return device.l2_partitions > 1 && device.stock.l3_mib == 0; }

double distinct_l2_share(const Device& device, const Constants& constants) {
  return has_far_partition(device) ? 1 / (1 + constants.far_copy_share) : 1;
}

double misses_at(const std::vector<ReusePoint>& curve, double capacity_bytes) {
  const auto above = std::ranges::lower_bound(curve, capacity_bytes, {}, &ReusePoint::capacity_bytes);
  if (above == curve.begin()) return curve.front().miss_bytes;
  if (above == curve.end()) return curve.back().miss_bytes;
  const ReusePoint& below = *(above - 1);
  return std::lerp(below.miss_bytes, above->miss_bytes,
                   (capacity_bytes - below.capacity_bytes) / (above->capacity_bytes - below.capacity_bytes));
}

double l1_cache_bytes(const Limits& limits, const BlockNeeds& block, double blocks_per_sm, const Constants& constants) {
  const double shared = limits.l1_includes_shared ? block.shared_bytes * blocks_per_sm : 0;
  return std::max(limits.l1_bytes - shared, constants.least_l1_kib * kibi);
}

double traffic_past_l1(const Load& load, double size_ratio, const Constants& constants) {
  const double sensitive =
      constants.l1_capacity_share * reuse_of(load.l1_bytes, load.l2_bytes) * reuse_of(load.l2_bytes, load.dram_bytes);
  const double bytes = load.l2_bytes * (1 - sensitive + sensitive / std::sqrt(size_ratio));
  return std::min(bytes, std::max(load.l1_bytes, load.l2_bytes));
}

Traffic traffic_of(const Kernel& kernel, const Load& load, const Device* reference, const Constants& constants) {
  const Work& work = kernel.work;
  if (!work.l2_reuse.empty() && !work.has_profiled_traffic) return emulated_traffic(kernel, constants);
  Traffic traffic;
  traffic.fixed_bytes = load.dram_bytes;
  traffic.most_bytes = std::max(load.l2_bytes, load.dram_bytes);
  traffic.footprint_bytes = std::max(work.footprint_bytes.value_or(load.dram_bytes), 1.0);
  if (reference == nullptr) return traffic;

  traffic.retention = constants.l2_retention;
  if (work.footprint_bytes && load.dram_bytes == 0 && !work.dram_bytes) {
    traffic.fixed_bytes = traffic.retainable_bytes = *work.footprint_bytes;
    traffic.most_bytes = std::max(traffic.most_bytes, traffic.fixed_bytes);
    return traffic;
  }
  traffic.reference_l2_bytes = reference->settings.l2_mib * mebi * distinct_l2_share(*reference, constants);
  const double kept = traffic.retention * traffic.reference_l2_bytes;
  traffic.retainable_bytes = retainable_bytes(kernel, load, kept, constants);
  // Traffic that is small beside the cache is all first touches, whatever the reuse.
  const double overflow = load.dram_bytes / (load.dram_bytes + traffic.reference_l2_bytes);
  const double reused = constants.l2_capacity_share * reuse_of(load.l2_bytes, load.dram_bytes) * overflow;
  // DRAM moves more than the threads use only where sectors are evicted before the rest of them is asked for.
  const double thrashed =
      constants.thrashed_share * reuse_of(load.dram_bytes, load.l1_bytes * (1 - scattered_share(load))) * overflow;
  traffic.capacity_bytes = (reused + (1 - reused) * thrashed) * load.dram_bytes;
  traffic.fixed_bytes = load.dram_bytes - traffic.capacity_bytes + std::min(traffic.retainable_bytes, kept);
  if (kernel.observed.cold_caches)
    traffic.least_bytes = std::min(load.dram_bytes - load.dram_write_bytes, kept) * constants.cold_read_share;
  if (!work.l2_reuse.empty()) follow_curve(work, constants, traffic);
  return traffic;
}

}  // namespace portent
