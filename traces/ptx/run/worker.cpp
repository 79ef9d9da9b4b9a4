#include "traces/ptx/run/worker.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include "traces/ptx/limits.hpp"
#include "traces/ptx/run/cluster.hpp"

namespace portent::ptx {
namespace {

std::size_t most_resident_clusters(const Launch& launch) {
  const double registers = static_cast<double>(launch.program.routines.front().slots.size()) * sizeof(std::uint64_t);
  const double block = std::max<double>(volume(launch.block), warp_lanes) * registers +
                       static_cast<double>(launch.program.static_shared_bytes + launch.dynamic_shared_bytes);
  const auto counts = static_cast<double>(launch.program.instruction_count * sizeof(Runs));
  return static_cast<std::size_t>(std::max(max_resident_bytes / (block * volume(launch.cluster) + counts), 2.0));
}

class Worker {
 public:
  Worker(const Launch& launch, MemoryLayer& memory, const Roster& roster)
      : launch_(launch), memory_(memory), roster_(roster), most_resident_(most_resident_clusters(launch)) {}

  void run() {
    try {
      for (bool has_moved = false; has_moved || start_more() || !resident_.empty();) {
        has_moved = advance_all() && !resident_.empty();
        if (!has_moved && !resident_.empty()) std::this_thread::yield();
      }
    } catch (...) {
      roster_.failed(current_);
    }
    for (std::list<Cluster>* clusters : {&spare_, &resident_}) std::ranges::for_each(*clusters, roster_.retire);
  }

 private:
  /// Doubling the clusters that wait keeps down how often each polls.
  bool start_more() {
    const std::size_t before = resident_.size();
    while (resident_.size() < std::clamp<std::size_t>(2 * before, 1, most_resident_)) {
      const std::optional<std::int64_t> index = roster_.next(before != 0);
      if (!index) break;
      if (spare_.empty()) spare_.push_back({launch_, memory_});
      resident_.splice(resident_.end(), spare_, spare_.begin());
      roster_.before(resident_.back(), current_ = *index);
      start_cluster(resident_.back(), *index);
    }
    return resident_.size() > before;
  }

  /// False if all have stalled.
  bool advance_all() {
    bool has_moved = false;
    for (auto next = resident_.begin(); next != resident_.end();) {
      const auto cluster = next++;
      current_ = cluster->index;
      const Progress progress = advance(*cluster);
      has_moved = has_moved || progress != Progress::stalled;
      if (progress != Progress::done && !roster_.abandons(*cluster)) continue;
      roster_.after(*cluster);
      if (progress != Progress::done) cluster->blocks.clear();
      spare_.splice(spare_.begin(), resident_, cluster);
    }
    return has_moved;
  }

  const Launch& launch_;
  MemoryLayer& memory_;
  const Roster& roster_;
  std::size_t most_resident_;
  std::list<Cluster> resident_;
  std::list<Cluster> spare_;
  std::int64_t current_ = 0;
};

}  // namespace

void work_through(const Launch& launch, MemoryLayer& memory, const Roster& roster) {
  Worker(launch, memory, roster).run();
}

}  // namespace portent::ptx
