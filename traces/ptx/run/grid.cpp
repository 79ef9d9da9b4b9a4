#include "traces/ptx/run/grid.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <limits>
#include <mutex>
#include <set>
#include <utility>

#include "traces/ptx/run/cluster.hpp"
#include "traces/ptx/run/sampling.hpp"
#include "traces/ptx/run/worker.hpp"

namespace portent::ptx {
namespace {

using Clock = std::chrono::steady_clock;

/// The effort for the sample that shows reuse, in warp instructions, and the most blocks that are worth it.
constexpr double sample_effort = 4e6;
constexpr double largest_sample = 512;
constexpr std::size_t longest_stream = std::size_t{1} << 18;
/// Of the blocks that run because others wait for them, so many are observed.
constexpr std::int64_t most_leading_blocks = 32;
constexpr double small_sampling_error = 0.02;
constexpr std::int64_t sample_growth = 4;
/// A run is projected to its end only after this long.
constexpr auto shortest_trial = std::chrono::milliseconds(250);

/// Whether blocks seem to wait for each other, by reading global memory in a loop.
bool blocks_wait(const Program& program) {
  return program.grid_workspace != 0 || program.has_instruction([](const Instruction& one) {
    return one.reaches_global() && one.flow == Flow::poll && one.is_in_loop && one.name == "ld";
  });
}

BlockSize size_of_run(const Cluster& cluster) {
  return {static_cast<double>(cluster.steps), cluster.counts.total(&Runs::guarded_lanes), cluster.counts.sectors()};
}

class GridRunner {
 public:
  GridRunner(const Launch& launch, const GridOptions& options)
      : launch_(launch),
        options_(options),
        grid_(launch.clusters()),
        waits_(blocks_wait(launch.program)),
        communicates_(waits_ || launch.program.has_instruction([](const Instruction& one) {
          return one.reaches_global() && one.is({"atom", "red"});
        })),
        uses_layer_(launch.host == nullptr && std::ranges::any_of(launch.buffers, [&](const Buffer& buffer) {
                      return buffer.memory == nullptr && buffer.address != launch.texture_room;
                    })) {}

  GridRun run() {
    if (options_.is_analysed) observe_sample();
    if (options_.all && !result_.was_cut) run_rest();
    result_.is_whole = result_.blocks == block_count(launch_.grid) && !result_.was_cut;
    if (options_.is_analysed) conclude();
    result_.blocks_waited = has_stalled_ || launch_.program.grid_workspace != 0;
    if (options_.progress) options_.progress(1);
    return std::move(result_);
  }

 private:
  struct Observed {
    Counts counts;
    BlockSize size{};
  };

  /// Setting up registers and analysing sectors take time too.
  double effort_of(const BlockSize& size) const {
    const double warps = volume(launch_.block) * volume(launch_.cluster) / warp_lanes;
    return size[0] + size[2] + warps * static_cast<double>(launch_.program.routines.front().slots.size());
  }

  /// Fills in what all phases share, and runs the roster on so many threads.
  void employ(Roster roster, std::int64_t threads) {
    roster.failed = [this](std::int64_t index) {
      const std::scoped_lock lock(mutex_);
      if (index >= failed_at_) return;
      failed_at_ = index;
      failure_ = std::current_exception();
    };
    roster.abandons = [this](Cluster& cluster) {
      if (is_cut_ || cluster.index > failed_at_) return true;
      if (failed_at_ != no_failure && cluster.polls_global) return true;  // It may be waiting for the one that failed.
      if (cluster.steps <= launch_.budget) return false;
      if (failed_at_ != no_failure) return true;
      if (!options_.deadline) fail_unfinished(cluster);
      if (Clock::now() > *options_.deadline) is_cut_ = true;
      return is_cut_.load();
    };
    roster.next = [this, next = std::move(roster.next)](bool is_needed) {
      return is_cut_ || failed_at_ != no_failure ? std::nullopt : next(is_needed);
    };
    if (threads > 1) {
      tbb::parallel_for(0, static_cast<int>(std::min<std::int64_t>(threads, tbb::this_task_arena::max_concurrency())),
                        [&](int /*thread*/) {
                          MemoryLayer own;
                          work_through(launch_, own, roster);
                        });
    } else {
      work_through(launch_, result_.memory, roster);
    }
    if (failure_) std::rethrow_exception(failure_);
    result_.was_cut = is_cut_;
  }

  /// The lock must be held.
  void add_exact(Cluster& cluster) {
    add_counts(result_.counts, cluster.counts, 1);
    result_.thread_instructions += cluster.counts.total(&Runs::lanes);
    for (const auto& [buffer, access] : cluster.accesses) {
      result_.accesses[buffer].is_read |= access.is_read;
      result_.accesses[buffer].is_written |= access.is_written;
    }
  }

  /// Runs these clusters, and any that they wait for, each with counts of its own. Blocks that talk to each other run
  /// on one thread, so that the result does not depend on timing.
  void observe(const std::vector<std::int64_t>& indices, const std::function<bool(std::int64_t)>& wants_stream,
               const std::function<void(Cluster&)>& take) {
    const bool shares_layer = communicates_ || (options_.all && uses_layer_);
    auto position = indices.begin();
    Roster roster{.retire = [](Cluster& /*cluster*/) {}};
    roster.next = [&](bool is_needed) -> std::optional<std::int64_t> {
      const std::scoped_lock lock(mutex_);
      if (options_.progress && !options_.all)
        options_.progress(static_cast<double>(position - indices.begin()) / static_cast<double>(indices.size() + 1));
      while (position != indices.end()) {
        if (const std::int64_t index = *position++; begun_.insert(index).second) return index;
      }
      for (; is_needed && next_needed_ < block_count(grid_); ++next_needed_) {
        waits_ = true;
        if (begun_.insert(next_needed_).second) return next_needed_++;
      }
      return std::nullopt;
    };
    roster.before = [&](Cluster& cluster, std::int64_t index) {
      if (!shares_layer) cluster.memory = {};
      cluster.counts = {};
      cluster.stream.clear();
      cluster.atomic_turns.clear();
      cluster.stream_room.fill(wants_stream(index) ? longest_stream : 0);
    };
    roster.after = [&](Cluster& cluster) {
      take(cluster);
      const std::scoped_lock lock(mutex_);
      add_exact(cluster);
      result_.blocks += std::ssize(cluster.blocks);
    };
    employ(std::move(roster), shares_layer ? 1 : std::ssize(indices));
  }

  void observe_reuse(const std::vector<std::int64_t>& indices) {
    const auto is_wanted = [&](std::int64_t index) {
      return index < most_leading_blocks || std::ranges::binary_search(indices, index);
    };
    observe(indices, is_wanted, [&](Cluster& cluster) {
      if (!is_wanted(cluster.index)) return;
      BlockReuse reuse = reuse_within(cluster);
      const std::scoped_lock lock(mutex_);
      reuse_[cluster.index] = std::move(reuse);
      observed_[cluster.index] = {cluster.counts, size_of_run(cluster)};
    });
  }

  /// The first block and the central one show how many blocks the effort allows.
  void observe_sample() {
    observe_reuse({0});
    if (!waits_) observe_reuse({sample_grid(grid_, 1).anchors.front()});
    double effort = 1;
    for (const auto& [index, one] : observed_) effort = std::max(effort, effort_of(one.size));
    wanted_ = options_.sample > 0 ? options_.sample
                                  : static_cast<std::int64_t>(std::clamp(sample_effort / effort, 1.0, largest_sample));
    sample_ = waits_ ? sample_leading_blocks(grid_, wanted_) : sample_grid(grid_, wanted_);
    observe_reuse(indices_of(sample_));
    if (std::ranges::all_of(indices_of(sample_), [&](std::int64_t index) { return observed_.contains(index); })) return;
    std::int64_t leading = 1;
    while (observed_.contains(leading)) ++leading;
    sample_ = sample_leading_blocks(grid_, leading);
    if (leading == 1) sample_ = {{{0, volume(grid_)}}};
  }

  void run_rest() {
    const std::int64_t total = block_count(grid_);
    const Clock::time_point start = Clock::now();
    std::atomic<std::int64_t> next_index = 0;
    std::atomic<std::int64_t> done = 0;
    std::atomic<bool> is_given_up = false;
    const auto is_too_slow = [&] {
      const Clock::time_point now = Clock::now();
      const double share = static_cast<double>(done) / static_cast<double>(total - std::ssize(begun_));
      if (options_.progress && now - start > shortest_trial) options_.progress(share);
      return options_.deadline && (now > *options_.deadline || (now - start > shortest_trial && share > 0 &&
                                                                (now - start) / share > *options_.deadline - start));
    };
    Roster roster;
    roster.next = [&](bool is_needed) -> std::optional<std::int64_t> {
      if (is_needed) has_stalled_ = true;
      if (next_index >= total) return std::nullopt;
      if (is_too_slow()) is_given_up = true;
      while (is_needed || !is_given_up) {
        const std::int64_t index = next_index++;
        if (index >= total) break;
        if (!begun_.contains(index)) return index;
      }
      return std::nullopt;
    };
    roster.before = [&](Cluster& cluster, std::int64_t /*index*/) { cluster.counts_traffic = options_.is_analysed; };
    roster.after = [&](Cluster& /*cluster*/) { ++done; };
    roster.retire = [&](Cluster& cluster) {
      const std::scoped_lock lock(mutex_);
      add_exact(cluster);
    };
    const bool needs_one_thread =
        uses_layer_ || (launch_.host == nullptr ? communicates_ : waits_ && options_.is_analysed);
    employ(std::move(roster), needs_one_thread ? 1 : total - std::ssize(begun_));
    result_.blocks += done * block_count(launch_.cluster);
  }

  /// Counts from ever larger samples, until their error is small.
  void refine(Counts& counts, std::map<std::int64_t, BlockSize> sizes) {
    for (Sample sample = sample_;;) {
      result_.sampling_error = sampling_error(grid_, sample, sizes);
      double effort = 0;
      for (const auto& [index, size] : sizes) effort += effort_of(size);
      const bool is_settled = result_.sampling_error <= small_sampling_error || options_.sample > 0 || waits_;
      if (is_settled || result_.was_cut || effort * sample_growth > options_.most_effort) return;

      wanted_ = std::max(wanted_, std::ssize(sizes)) * sample_growth;
      sample = sample_grid(grid_, wanted_);
      Counts larger;
      sizes.clear();
      begun_.clear();
      result_.memory = {};
      result_.blocks = 0;
      observe(
          indices_of(sample), [](std::int64_t /*index*/) { return false; },
          [&](Cluster& cluster) {
            const std::scoped_lock lock(mutex_);
            if (!sample.weights.contains(cluster.index)) return;
            add_counts(larger, cluster.counts, sample.weights.at(cluster.index));
            sizes[cluster.index] = size_of_run(cluster);
          });
      if (result_.was_cut) return;
      counts = std::move(larger);
    }
  }

  void conclude() {
    Counts sampled;
    std::map<std::int64_t, BlockSize> sizes;
    for (const auto& [index, weight] : sample_.weights) {
      add_counts(sampled, observed_.at(index).counts, weight);
      sizes[index] = observed_.at(index).size;
    }
    const double sampled_sectors = sampled.sectors();
    result_.reuse = reuse_across(grid_, sample_, reuse_);
    if (!result_.is_whole) {
      refine(sampled, std::move(sizes));
      sampled.remarks.merge(result_.counts.remarks);
      result_.counts = std::move(sampled);
    }
    if (sampled_sectors > 0) scale_reuse(result_.reuse, result_.counts.sectors() / sampled_sectors);
  }

  static constexpr std::int64_t no_failure = std::numeric_limits<std::int64_t>::max();

  const Launch& launch_;
  const GridOptions& options_;
  Dim3 grid_;  ///< Of clusters.
  bool waits_;
  bool communicates_;
  bool uses_layer_;
  std::mutex mutex_;
  std::set<std::int64_t> begun_;  ///< By observe().
  std::int64_t next_needed_ = 0;
  std::atomic<std::int64_t> failed_at_ = no_failure;
  std::exception_ptr failure_;
  std::atomic<bool> is_cut_ = false;
  std::atomic<bool> has_stalled_ = false;
  std::int64_t wanted_ = 1;
  Sample sample_;
  std::map<std::int64_t, Observed> observed_;
  std::map<std::int64_t, BlockReuse> reuse_;
  GridRun result_;
};

}  // namespace

GridRun run_grid(const Launch& launch, const GridOptions& options) { return GridRunner(launch, options).run(); }

}  // namespace portent::ptx
