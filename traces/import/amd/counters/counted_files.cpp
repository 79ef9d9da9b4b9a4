#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "traces/import/amd/counters/chip.hpp"
#include "traces/import/amd/counters/counter_ids.hpp"
#include "traces/import/amd/layouts.hpp"
#include "traces/import/amd/parts.hpp"
#include "traces/import/kernels/kernel_list.hpp"

namespace portent::amd {
namespace {

using Pass = std::vector<const CountedFile*>;

// Turns launches into kernels, and remembers what the user should know of their counters.
class CountedKernels {
 public:
  CountedKernels(DeviceClues gpu, bool fetch_size_is_whole)
      : doubts_fetch_size_(!fetch_size_is_whole && chip_of(gpu).generation == Generation::cdna4),
        gpu_(std::move(gpu)) {}

  void add(const Dispatch& dispatch) {
    counters_.clear();
    bool has_zero = false;
    for (const Reading& reading : dispatch.counters) {
      counters_.set(reading.id == fetched_bytes && doubts_fetch_size_ ? CounterId{doubtful_fetched_bytes} : reading.id,
                    reading.value);
      has_values_ = has_values_ || reading.value > 0;
      has_zero = has_zero || reading.value == 0;
    }
    kernel_.name = dispatch.name;
    kernel_.shape = dispatch.shape;
    kernel_.work = {.lane_width = dispatch.wave_size};
    kernel_.observed = {.duration_s = dispatch.duration_s};
    apply_counters(counters_, kernel_, gpu_);
    list_.add(kernel_);

    has_counters_ = has_counters_ || !dispatch.counters.empty();
    has_dead_blocks_ = has_dead_blocks_ || (has_zero && without_dead_counters(counters_));
    may_be_packed_ = may_be_packed_ || (kernel_.work.fp32_flops.value_or(0) > 0 && !counters_.get(flops_f32)) ||
                     (kernel_.work.fp16_flops.value_or(0) > 0 && !counters_.get(flops_f16));
    rests_on_doubt_ = rests_on_doubt_ || (counters_.get(doubtful_fetched_bytes) && !counters_.get(fabric_reads));
    has_fetch_size_ = has_fetch_size_ || counters_.get(fetched_bytes);
  }

  Trace finish() {
    Trace trace{.kernels = list_.take(), .notes = notes()};
    if (has_values_) return trace;
    for (Kernel& kernel : trace.kernels) {
      kernel.work = {};
      kernel.observed = {.duration_s = kernel.observed.duration_s};
    }
    return trace;
  }

 private:
  std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (has_dead_blocks_ || (has_counters_ && !has_values_)) {
      notes.emplace_back(
          "counters that read zero throughout a launch are taken as not collected; on a Radeon card, set the "
          "performance level to profile_standard and profile again");
    }
    if (may_be_packed_) {
      notes.emplace_back(
          "AMD's counters take a packed FP16 or FP32 instruction as one, so those FLOPs may be up to twice as many");
    }
    if (has_fetch_size_ && gpu_.architecture.starts_with("gfx115")) {
      notes.emplace_back(
          "some ROCm releases report half the true FETCH_SIZE on gfx115x; check it on a copy of known size");
    }
    if (rests_on_doubt_) {
      notes.emplace_back(
          "ROCm releases before 2026 report half the true FETCH_SIZE on gfx950, so it is doubled unless L2's other "
          "counters rule that out; collect TCC_EA0_RDREQ_sum, TCC_EA0_RDREQ_32B_sum and TCC_EA0_RDREQ_128B_sum to be "
          "sure");
    }
    return notes;
  }

  bool doubts_fetch_size_;
  DeviceClues gpu_;
  KernelList list_;
  Counters counters_;
  Kernel kernel_;
  bool has_counters_ = false;
  bool has_values_ = false;
  bool has_dead_blocks_ = false;
  bool may_be_packed_ = false;
  bool has_fetch_size_ = false;
  bool rests_on_doubt_ = false;
};

// The pass that a file belongs to is told by its folder, where rocprof numbered those, and by its counters.
std::vector<Pass> passes_of(const std::vector<CountedFile>& files) {
  std::map<std::pair<std::string, std::set<std::string>>, std::size_t> numbers;
  std::vector<Pass> passes;
  for (const CountedFile& file : files) {
    const auto [entry, is_new] = numbers.try_emplace({pass_folder_of(file.name), file.counter_names}, passes.size());
    if (is_new) passes.emplace_back();
    passes[entry->second].push_back(&file);
  }
  return passes;
}

void for_each_launch(const Pass& pass, const DispatchVisitor& visit) {
  for (const CountedFile* file : pass) file->for_each_launch(visit);
}

void join_launch(Dispatch& joined, const Dispatch& later, std::int64_t pass) {
  if (!joined.duration_s) joined.duration_s = later.duration_s;
  for (const Reading& reading : later.counters)
    add_reading(joined.counters, {reading.id, reading.extent, pass, reading.value});
}

bool has_mi300_names(const CountedFile& file) {
  return std::ranges::any_of(file.counter_names,
                             [](const std::string& name) { return contains_ignoring_case(name, "TCC_EA0_"); });
}

// The nth launch of a kernel and shape is the same in every pass. Dispatch ids are not, if threads race.
void join_passes(const std::vector<Pass>& passes, CountedKernels& kernels) {
  struct Launches {
    std::vector<std::size_t> places;
    std::size_t seen_in_pass = 0;
  };
  std::map<std::tuple<std::string, std::optional<Dim3>, std::optional<Dim3>>, Launches> by_kernel;
  std::deque<std::pair<const std::string*, Dispatch>> joined;  // Long names are kept once, in the map.
  for (const Pass& pass : passes) {
    for (auto& entry : by_kernel) entry.second.seen_in_pass = 0;
    for_each_launch(pass, [&](const Dispatch& dispatch) {
      auto& [key, launches] = *by_kernel.try_emplace({dispatch.name, dispatch.shape.grid, dispatch.shape.block}).first;
      if (launches.seen_in_pass == launches.places.size()) {
        launches.places.push_back(joined.size());
        joined.emplace_back(&std::get<0>(key), Dispatch{.shape = dispatch.shape, .wave_size = dispatch.wave_size});
      }
      join_launch(joined[launches.places[launches.seen_in_pass++]].second, dispatch, &pass - passes.data());
    });
  }
  for (; !joined.empty(); joined.pop_front()) {
    joined.front().second.name = *joined.front().first;
    kernels.add(joined.front().second);
  }
}

}  // namespace

Trace read_counted_files(const std::vector<CountedFile>& files, DeviceClues gpu) {
  if (gpu.architecture.empty() && std::ranges::any_of(files, has_mi300_names)) gpu.architecture = "gfx942";
  CountedKernels kernels(std::move(gpu), std::ranges::any_of(files, &CountedFile::fetch_size_is_whole));
  const std::vector<Pass> passes = passes_of(files);
  if (passes.size() == 1) {
    for_each_launch(passes.front(), [&](const Dispatch& dispatch) { kernels.add(dispatch); });
  } else {
    join_passes(passes, kernels);
  }
  return kernels.finish();
}

}  // namespace portent::amd
