#include "traces/ptx/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/ptx/analyse/live_ranges.hpp"
#include "traces/ptx/analyse/traffic.hpp"
#include "traces/ptx/analyse/transactions.hpp"
#include "traces/ptx/analyse/work.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::ptx {
namespace {

constexpr double most_threads = 1024;

void check_shape(const char* what, const Dim3& shape, const Dim3& largest) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] >= 1 && shape[axis] <= largest[axis]) continue;
    throw Error(fmt::format("a {} of {} cannot be launched", what, fmt::join(shape, " x ")),
                fmt::format("CUDA allows 1 x 1 x 1 to {}", fmt::join(largest, " x ")));
  }
}

/// On an SM between those of today's consumer and data-centre GPUs; see describe_traffic().
double typical_resident_blocks(const LaunchShape& shape) {
  constexpr double threads = 1792;
  constexpr double registers = 65536;
  constexpr double shared_bytes = 131072;
  constexpr double blocks = 24;
  const double block = volume(*shape.block);
  const double fitting = std::min({threads / block, registers / (block * *shape.registers),
                                   shared_bytes / std::max(*shape.shared_bytes, 1.0), blocks});
  return std::max(std::floor(fitting), 1.0);
}

/// Spills are taken as half stores and half loads.
StackUse stack_use_of(const LinkedKernel& linked, const Counts& counts, const Kernel& kernel) {
  const double loaded = counts.local_load_sectors * sector_bytes;
  const double stored = counts.local_store_sectors * sector_bytes;
  const double spilled = std::max(*kernel.work.local_bytes - loaded - stored, 0.0) / 2;
  double frames = linked.resources ? linked.resources->spill_bytes / 2 : 0;
  for (const Routine& routine : linked.program.routines) frames += static_cast<double>(routine.frame_bytes);
  return {loaded + spilled, stored + spilled,
          std::min(frames * volume(*kernel.shape.block), (stored + spilled) / volume(*kernel.shape.grid))};
}

/// "a (line 3), b (line 9)" for the instructions of this kind that ran.
std::string instructions_that_ran(const Program& program, const Counts& counts, Support support) {
  constexpr std::size_t most = 8;
  std::set<std::string_view> seen;
  std::vector<std::string> names;
  for (const Routine& routine : program.routines) {
    for (const Instruction& one : routine.code) {
      if (one.support != support || one.id >= counts.runs.size() || counts.runs[one.id].guarded_lanes == 0 ||
          !seen.insert(one.opcode).second)
        continue;
      names.push_back(fmt::format("{} (line {})", printable(one.opcode.substr(0, 80)), one.line));
    }
  }
  return join_first(std::move(names), most);
}

std::string remark_text(Remark remark, std::size_t line, bool has_host) {
  switch (remark) {
    case Remark::made_up_branch:
    case Remark::made_up_address:
      return fmt::format("{} depended on {} (first at PTX line {}), so intervals are wider{}",
                         remark == Remark::made_up_branch ? "control flow" : "addresses",
                         has_host ? "results that were not computed" : "made-up buffer contents", line,
                         has_host ? "" : "; give real data with buffer:BYTES:FILE");
    case Remark::partial_barrier:
      return fmt::format(
          "not all threads reach the barrier at PTX line {}; those that had ended were not waited for, as on a GPU",
          line);
    case Remark::made_up_texture:
      return fmt::format(
          "the texture at PTX line {} is made up: its coordinates are taken as texels, and a texel as 4 bytes for each "
          "value in use",
          line);
    case Remark::made_up_tensor_map:
      return fmt::format(
          "the tensor copy at PTX line {} has no map that can be read: its bytes are worked out from the barriers and "
          "the stores to shared memory, and taken as never reused",
          line);
    case Remark::read_past_end:
      return fmt::format("PTX line {} reads just outside an allocation, which a GPU would not notice; it got zeros",
                         line);
    case Remark::uncomputed_product:
      return fmt::format("the matrix product at PTX line {} was counted, but its results were not computed", line);
  }
  return {};
}

}  // namespace

LinkedKernel::LinkedKernel(const Function& entry, Program linked, std::optional<Resources> known)
    : function(entry),
      program(std::move(linked)),
      runnable(share_registers(program)),
      mixes(assemble(program)),
      resources(known) {}

Quantity LinkedKernel::registers(double threads) const {
  if (resources) return Quantity::measured(std::max(resources->registers, 1));
  // The assembler keeps to the kernel's stated bounds, and a block must fit an SM's 65,536 registers. Those go to four
  // warps at a time, in eights.
  double allowed = 8 * std::floor(65536 / (128 * std::ceil(threads / 128)) / 8);
  if (function.max_registers != 0) allowed = std::min(allowed, static_cast<double>(function.max_registers));
  return Quantity::derived(std::min<double>(estimate_registers(program, mixes), allowed));
}

Dim3 cluster_shape(const Function& kernel, const Dim3& stated) {
  if (kernel.cluster.empty()) return stated;
  Dim3 shape{1, 1, 1};
  for (std::size_t axis = 0; axis < std::min(kernel.cluster.size(), shape.size()); ++axis)
    shape[axis] = static_cast<std::int64_t>(kernel.cluster[axis]);
  return shape;
}

void check_launch(const LinkedKernel& linked, const Launch& launch) {
  const Function& kernel = linked.function;
  check_shape("grid", launch.grid, largest_grid);
  check_shape("block", launch.block, largest_block);
  check_shape("cluster", launch.cluster, launch.grid);
  if (volume(launch.cluster) > max_cluster_blocks ||
      volume(launch.clusters()) * volume(launch.cluster) != volume(launch.grid)) {
    throw Error(fmt::format("a grid of {} cannot be cut into clusters of {}", fmt::join(launch.grid, " x "),
                            fmt::join(launch.cluster, " x ")),
                fmt::format("give a multiple of the cluster, which may have up to {} blocks", max_cluster_blocks));
  }
  const Location where{linked.program.file, kernel.line};
  const double limit =
      kernel.max_threads == 0 ? most_threads : std::min(most_threads, static_cast<double>(kernel.max_threads));
  if (volume(launch.block) > limit) {
    throw Error(where, fmt::format("a block of {} threads is too large", volume(launch.block)),
                fmt::format("this kernel allows {}", limit));
  }
  for (std::size_t axis = 0; axis < std::min(kernel.required_threads.size(), launch.block.size()); ++axis) {
    if (kernel.required_threads[axis] == static_cast<std::uint64_t>(launch.block[axis])) continue;
    throw Error(where, fmt::format("the kernel was not compiled for a block of {}", fmt::join(launch.block, " x ")),
                fmt::format("give --block {}", fmt::join(kernel.required_threads, ",")));
  }
  if (launch.dynamic_shared_bytes > max_shared_bytes) {
    throw Error(fmt::format("a block cannot have {} bytes of shared memory", launch.dynamic_shared_bytes),
                fmt::format("give 0 to {}", max_shared_bytes));
  }
}

Kernel describe_launch(const LinkedKernel& linked, const Launch& launch, const GridRun& run) {
  Kernel kernel{.name = clean_kernel_name(linked.function.name),
                .shape = {launch.grid, launch.block, linked.registers(volume(launch.block)),
                          Quantity::derived(
                              static_cast<double>(linked.program.static_shared_bytes + launch.dynamic_shared_bytes))}};
  Counts counts = run.counts;
  if (counts.remarks.contains(Remark::made_up_tensor_map)) counts.unaddressed_bytes += counts.announced_bytes;
  kernel.work = work_of(linked.program, linked.mixes, counts, linked.resources ? linked.resources->spill_bytes : 0);
  describe_traffic(run.reuse, counts, stack_use_of(linked, counts, kernel), typical_resident_blocks(kernel.shape),
                   kernel.work);
  if (run.sampling_error > 0) kernel.work.sampling_error = Quantity::derived(run.sampling_error);
  kernel.work.depends_on_made_up_data |= run.was_cut;
  return kernel;
}

std::vector<std::string> notes_on(const LinkedKernel& kernel, const Launch& launch, const GridRun& run) {
  constexpr double notable_sampling_error = 0.05;
  std::vector<std::string> notes;
  if (const std::string names = instructions_that_ran(kernel.program, run.counts, Support::unknown); !names.empty())
    notes.push_back("unknown instructions or functions were counted by their type and gave zeros: " + names);
  if (const std::string names = instructions_that_ran(kernel.program, run.counts, Support::counted); !names.empty())
    notes.push_back("these instructions were counted, but their results were not computed: " + names);
  for (const auto& [remark, line] : run.counts.remarks)
    notes.push_back(remark_text(remark, line, launch.host != nullptr));
  if (run.was_cut) notes.emplace_back("a block was stopped before its end, so the counts are too low");
  if (run.sampling_error > notable_sampling_error) {
    notes.push_back(fmt::format(
        "the blocks differ, so the sampled counts may be off by {:.0f}% and intervals are wider; {}",
        100 * run.sampling_error, launch.host != nullptr ? "a larger --budget runs them all" : "--full runs them all"));
  }
  return notes;
}

}  // namespace portent::ptx
