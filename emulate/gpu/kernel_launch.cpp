#include "emulate/gpu/kernel_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/kernel_name.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::emulation {
namespace {

/// Logarithms of the ratio of instructions: up to the first, two launches do equal work. Past the second, the traffic
/// of one says too little of the other's.
constexpr double equal_work = 0.02;
constexpr double like_work = 0.25;
constexpr std::size_t most_remembered_launches = 256;
/// Host memory up to this size holds flags and results, which cost a kernel little.
constexpr std::uint64_t largest_flag_bytes = 4096;
/// Past the budget: warp instructions after which a block is stopped, and a sample grows no more.
constexpr std::int64_t longest_sampled_block = 100'000'000;
constexpr double most_sampling_effort = 4e7;

std::string label_of(const ptx::LinkedKernel& kernel) {
  return "kernel " + quote(short_kernel_name(clean_kernel_name(kernel.function.name)));
}

bool calls(const ptx::Program& program, std::string_view function) {
  return program.has_instruction([&](const ptx::Instruction& one) { return one.opcode == function; });
}

/// The counts of instructions with the traffic of an analysed launch, in proportion.
ptx::GridRun with_traffic_of(const ptx::GridRun& analysed, const ptx::GridRun& counted) {
  const double factor =
      counted.counts.total(&ptx::Runs::warps) / std::max(analysed.counts.total(&ptx::Runs::warps), 1.0);
  ptx::GridRun run{.reuse = analysed.reuse};
  add_counts(run.counts, analysed.counts, factor);
  run.counts.runs = counted.counts.runs;
  run.counts.remarks = counted.counts.remarks;
  scale_reuse(run.reuse, factor);
  return run;
}

/// One launch, from the decision how much of it to run to its entry in the journal.
class LaunchRunner {
 public:
  LaunchRunner(Gpu& gpu, const LaunchKind& kind, const std::string& parameters)
      : gpu_(gpu),
        kernel_(*kind.kernel),
        parameters_(parameters),
        past_(gpu.history.kinds[kind]),
        launch_{kernel_.runnable,
                kind.grid,
                kind.block,
                kind.cluster,
                kind.shared_bytes,
                gpu.memory.buffers(),
                longest_sampled_block,
                gpu.memory.has_stale(),
                &gpu.host} {}

  void run(Stream& stream) {
    if (gpu_.fault != Status::success) return;
    const auto known = past_.by_parameters.find(parameters_);
    const LaunchOutcome* const same = known != past_.by_parameters.end() ? &known->second : nullptr;
    if (same != nullptr && has_its_results(*same)) {
      past_.last = *same;
    } else if (past_.last.variant != nullptr && !may_fit() &&
               (same != nullptr || !std::has_single_bit<std::uint64_t>(++past_.equal_samples))) {
      leave_out(same != nullptr ? *same : past_.last);
    } else {
      emulate();
    }
    if (past_.last.variant != nullptr && gpu_.fault == Status::success)
      gpu_.add_launch(stream, past_.last.variant->traced, touches());
  }

 private:
  bool may_fit() const { return !past_.is_too_long && !gpu_.budget.is_spent(); }

  /// Whether running it again would change nothing: its inputs and its outputs are as it left them.
  bool has_its_results(const LaunchOutcome& outcome) const {
    const auto is_as_left = [&](const UsedBuffer& used) {
      return used.version != 0 && used.version == gpu_.memory.version_at(used.address) &&
             !(used.access.is_read && used.access.is_written);
    };
    const auto has_other_effects = [](const ptx::Instruction& one) {
      return one.name == "call" && one.flow == ptx::Flow::next && one.opcode != "__assertfail";
    };
    return outcome.is_whole && std::ranges::all_of(outcome.buffers, is_as_left) &&
           !kernel_.program.has_instruction(has_other_effects);
  }

  void leave_out(LaunchOutcome like) {
    if (!gpu_.budget.has_been_exceeded()) gpu_.budget.exceed(label_of(kernel_));
    like.is_whole = false;
    spoil_buffers_beyond(like);
    settle(std::move(like), true);
  }

  /// A buffer that these parameters name, and that the like launch did not use, may be an output.
  void spoil_buffers_beyond(const LaunchOutcome& like) {
    std::uint64_t address = 0;
    for (std::size_t at = 0; at + sizeof address <= parameters_.size(); at += sizeof address) {
      std::memcpy(&address, &parameters_[at], sizeof address);
      const ptx::Buffer* const buffer = gpu_.memory.find(address);
      if (buffer != nullptr && !buffer->is_constant &&
          std::ranges::count(like.buffers, buffer->address, &UsedBuffer::address) == 0)
        gpu_.memory.note_write(*buffer, true);
    }
  }

  void prepare_memory() {
    std::memcpy(gpu_.code.parameters().data(), parameters_.data(), parameters_.size());
    if (!gpu_.heap.is_open() && calls(kernel_.program, "malloc")) {
      gpu_.heap.open(
          address_of(gpu_.memory.allocate({.name = "the heap", .bytes = gpu_.heap_bytes}, Residence::managed)),
          gpu_.heap_bytes);
    }
    if (const ptx::Buffer* workspace = gpu_.memory.find(kernel_.program.grid_workspace))
      std::memset(workspace->memory, 0, workspace->bytes);
  }

  void emulate() {
    prepare_memory();
    const Budget::Clock::time_point start = Budget::Clock::now();
    const ptx::GridOptions options{.all = may_fit(),
                                   .progress = [&](double /*share*/) { gpu_.budget.show(start); },
                                   .is_analysed = past_.wants_analysis || !may_fit(),
                                   .deadline = gpu_.budget.deadline(),
                                   .most_effort = most_sampling_effort};
    try {
      take(ptx::run_grid(launch_, options), options.is_analysed);
    } catch (const Error& error) {
      report_fault(error);
    }
    gpu_.budget.charge_since(start);
  }

  /// Once results are wrong, a fault may be ours, and the program goes on.
  void report_fault(const Error& error) {
    if (!gpu_.budget.has_been_exceeded()) {
      gpu_.fault = Status::illegal_address;
      return gpu_.journal.fail_once(fmt::format("{} failed: {}", label_of(kernel_), error.what()));
    }
    past_.is_too_long = true;
    gpu_.journal.warn_once(
        fmt::format("{} failed, perhaps on results that were not computed, and {}: {}", label_of(kernel_),
                    past_.last.variant != nullptr ? "is taken to work as it did before" : "is missing from the trace",
                    error.what()));
  }

  void warn_if_on_host(const ptx::Buffer& buffer) {
    if (!is_on_host(gpu_.memory.residence_of(buffer)) || buffer.bytes <= largest_flag_bytes) return;
    gpu_.journal.warn_once(
        fmt::format("{} uses the host's memory in place; it is predicted as if that were the GPU's, which may be many "
                    "times too fast",
                    label_of(kernel_)));
  }

  void take(ptx::GridRun run, bool is_analysed) {
    if (!run.is_whole) {
      past_.is_too_long = true;
      gpu_.budget.exceed(label_of(kernel_));
    }
    for (const std::string& line : notes_on(kernel_, launch_, run))
      gpu_.journal.warn_once(fmt::format("{}: {}", label_of(kernel_), line));
    LaunchOutcome outcome{.variant = past_.last.variant, .is_whole = run.is_whole};
    bool is_stale = !run.is_whole;
    for (const auto& [buffer, access] : std::exchange(run.accesses, {})) {
      outcome.buffers.push_back({buffer->address, access});
      if (is_analysed) warn_if_on_host(*buffer);
      is_stale = is_stale || (access.is_read && DeviceMemory::is_stale(*buffer));
    }
    if (run.is_whole || is_analysed) outcome.variant = &variant_of(std::move(run), is_analysed);
    if (outcome.variant != past_.last.variant) past_.equal_samples = 0;
    settle(std::move(outcome), is_stale);
  }

  const Variant& variant_of(ptx::GridRun run, bool is_analysed) {
    Variant fresh{.warp_instructions = run.counts.total(&ptx::Runs::warps),
                  .thread_instructions = run.counts.total(&ptx::Runs::guarded_lanes),
                  .is_steered_by_stale_data = run.counts.is_steered_by_made_up_data()};
    const auto distance = [&](const Variant& other) {
      return std::max(std::abs(std::log(fresh.warp_instructions / other.warp_instructions)),
                      std::abs(std::log((fresh.thread_instructions + 1) / (other.thread_instructions + 1))));
    };
    // How often blocks poll for each other depends on the emulator's threads.
    const double tolerance = run.blocks_waited ? HUGE_VAL : equal_work + 2 * run.sampling_error;
    const Variant* equal = nullptr;
    const Variant* analysed = nullptr;
    for (const Variant& known : past_.variants) {
      if (known.analysis && (analysed == nullptr || distance(known) < distance(*analysed))) analysed = &known;
      // An analysis outranks borrowed traffic, and later launches take the last match.
      if (distance(known) <= tolerance && known.is_steered_by_stale_data == fresh.is_steered_by_stale_data &&
          (known.analysis || !is_analysed))
        equal = &known;
    }
    past_.wants_analysis = equal == nullptr && !is_analysed && distance(*analysed) > like_work;
    if (equal != nullptr) return *equal;

    fresh.traced =
        gpu_.trace(is_analysed ? describe_launch(kernel_, launch_, run)
                               : describe_launch(kernel_, launch_, with_traffic_of(*analysed->analysis, run)));
    if (is_analysed) fresh.analysis = std::make_shared<const ptx::GridRun>(std::move(run));
    return past_.variants.emplace_back(std::move(fresh));
  }

  void settle(LaunchOutcome outcome, bool is_stale) {
    for (UsedBuffer& used : outcome.buffers) {
      const ptx::Buffer* const buffer = gpu_.memory.find(used.address, 0);
      if (buffer != nullptr && used.access.is_written) gpu_.memory.note_write(*buffer, is_stale);
      used.version = gpu_.memory.version_at(used.address);
    }
    if (past_.by_parameters.size() >= most_remembered_launches) past_.by_parameters.clear();
    past_.by_parameters[parameters_] = past_.last = std::move(outcome);
  }

  /// The footprint, shared out by the buffers' sizes.
  std::vector<Touch> touches() const {
    std::vector<Touch> touches;
    double total = 0;
    for (const UsedBuffer& used : past_.last.buffers) {
      const ptx::Buffer* const buffer = gpu_.memory.find(used.address);
      if (buffer == nullptr || buffer->is_constant) continue;
      total +=
          touches.emplace_back(Touch{buffer->address, static_cast<double>(buffer->bytes), used.access.is_read}).bytes;
    }
    for (Touch& touch : touches) touch.bytes *= std::min(past_.last.variant->traced.footprint_bytes / total, 1.0);
    return touches;
  }

  Gpu& gpu_;
  const ptx::LinkedKernel& kernel_;
  const std::string& parameters_;
  KindHistory& past_;
  ptx::Launch launch_;
};

[[noreturn]] void refuse_launch(Gpu& gpu, const LaunchKind& kind, Status status, const std::string& cause) {
  gpu.journal.warn_once(fmt::format("{} was not launched: {}", label_of(*kind.kernel), cause));
  throw Refusal{status};
}

void check_on_device(Gpu& gpu, const LaunchKind& kind, bool is_cooperative) {
  try {
    check_launch(*kind.kernel,
                 {kind.kernel->runnable, kind.grid, kind.block, kind.cluster, kind.shared_bytes, gpu.memory.buffers()});
  } catch (const Error& error) {
    refuse_launch(gpu, kind, Status::invalid_configuration, error.what());
  }
  const BlockNeeds needs = needs_of(*kind.kernel, static_cast<int>(volume(kind.block)), kind.shared_bytes);
  if (const std::string obstacle = launch_obstacle(gpu.device.limits, needs); !obstacle.empty())
    refuse_launch(gpu, kind, Status::out_of_resources, fmt::format("on {}, {}", gpu.device.id, obstacle));
  const double resident = occupancy(gpu.device.limits, needs).blocks_per_sm * gpu.device.settings.sms;
  if (is_cooperative && volume(kind.grid) > resident)
    refuse_launch(gpu, kind, Status::cooperative_launch_too_large,
                  fmt::format("only {} of its blocks fit {} at once", resident, gpu.device.id));
}

}  // namespace

BlockNeeds needs_of(const ptx::LinkedKernel& kernel, int threads, std::size_t dynamic_shared_bytes) {
  const std::size_t shared =
      std::min(kernel.program.static_shared_bytes + dynamic_shared_bytes, 2 * ptx::max_shared_bytes);
  return {threads, static_cast<int>(*kernel.registers(std::max(threads, 1))), static_cast<int>(shared)};
}

StreamWork kernel_launch(Gpu& gpu, const LaunchKind& kind, void* const* arguments, bool is_cooperative) {
  if (is_cooperative || !gpu.history.kinds.contains(kind)) check_on_device(gpu, kind, is_cooperative);
  std::string parameters;
  for (const ptx::Place& place : kind.kernel->program.routines.front().parameters) {
    require(arguments != nullptr);
    parameters.resize(place.offset);
    parameters.append(static_cast<const char*>(*arguments++), place.bytes);
  }
  return [&gpu, kind, parameters = std::move(parameters)](Stream& stream) {
    LaunchRunner(gpu, kind, parameters).run(stream);
  };
}

}  // namespace portent::emulation
