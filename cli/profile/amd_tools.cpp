#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "base/io/process.hpp"
#include "base/text.hpp"
#include "cli/profile/toolchain.hpp"
#include "cli/support/common_options.hpp"

namespace portent {
namespace {

/// Counters of one hardware block, which has registers for only so many in a pass.
struct CounterBlock {
  std::size_t per_pass;
  std::string_view names;  ///< Those whose ratios matter stand together, so that one run gives both.
};

constexpr auto counter_blocks = std::to_array<CounterBlock>({
    {8,
     "SQ_WAVES SQ_BUSY_CYCLES SQ_BUSY_CU_CYCLES SQ_WAVE_CYCLES SQ_WAIT_ANY SQ_WAIT_INST_ANY SQ_WAIT_INST_LDS "
     "SQ_ACTIVE_INST_ANY SQ_ACTIVE_INST_VALU SQ_THREAD_CYCLES_VALU SQ_INSTS_VALU SQ_INSTS_SALU SQ_INSTS_SMEM "
     "SQ_INSTS_VMEM_RD SQ_INSTS_VMEM_WR SQ_INSTS_TEX_LOAD SQ_INSTS_TEX_STORE SQ_INSTS_LDS SQ_INSTS_BRANCH "
     "SQ_LDS_IDX_ACTIVE SQ_LDS_BANK_CONFLICT SQ_INSTS_VALU_INT32 SQ_INSTS_VALU_INT64 SQ_INSTS_VALU_CVT "
     "SQ_INSTS_VALU_ADD_F16 SQ_INSTS_VALU_MUL_F16 SQ_INSTS_VALU_FMA_F16 SQ_INSTS_VALU_TRANS_F16 "
     "SQ_INSTS_VALU_ADD_F32 SQ_INSTS_VALU_MUL_F32 SQ_INSTS_VALU_FMA_F32 SQ_INSTS_VALU_TRANS_F32 "
     "SQ_INSTS_VALU_ADD_F64 SQ_INSTS_VALU_MUL_F64 SQ_INSTS_VALU_FMA_F64 SQ_INSTS_VALU_TRANS_F64 "
     "SQ_INSTS_VALU_FLOPS_FP16 SQ_INSTS_VALU_FLOPS_FP32 "
     "SQ_VALU_MFMA_BUSY_CYCLES SQ_INSTS_VALU_MFMA_MOPS_F64 SQ_INSTS_VALU_MFMA_MOPS_F32 SQ_INSTS_VALU_MFMA_MOPS_XF32 "
     "SQ_INSTS_VALU_MFMA_MOPS_F16 SQ_INSTS_VALU_MFMA_MOPS_BF16 SQ_INSTS_VALU_MFMA_MOPS_F8 SQ_INSTS_VALU_MFMA_MOPS_I8 "
     "SQ_INSTS_VALU_MFMA_MOPS_F6F4"},
    {2, "GRBM_GUI_ACTIVE"},
    {2, "TA_TA_BUSY_sum"},
    {4,
     "TCP_TOTAL_CACHE_ACCESSES_sum TCP_TCC_READ_REQ_sum TCP_TCC_WRITE_REQ_sum TCP_TOTAL_ATOMIC_WITH_RET_sum "
     "TCP_TOTAL_ATOMIC_WITHOUT_RET_sum"},
});

/// What L2 counts, a pass for each figure, in the ways that GPUs offer it. The first way that is whole is taken.
/// FETCH_SIZE and its like take up to all four of L2's registers; on gfx950 it can be half the truth.
constexpr auto l2_figures = std::to_array<std::array<std::string_view, 2>>({
    {"TCC_EA0_RDREQ_sum TCC_EA0_RDREQ_32B_sum TCC_EA0_RDREQ_128B_sum", "FETCH_SIZE"},
    {"WRITE_SIZE", "GL2C_EA_WRREQ_sum GL2C_EA_WRREQ_64B_sum"},
    {"L2CacheHit", "TCC_HIT_sum TCC_MISS_sum"},
});

// What CDNA and RDNA GPUs have alike, but that RDNA 4 lacks the last.
constexpr std::string_view portable_counters =
    "SQ_WAVES SQ_WAVE_CYCLES SQ_INSTS_VALU SQ_INSTS_SALU SQ_INSTS_SMEM SQ_INSTS_LDS GRBM_GUI_ACTIVE FETCH_SIZE "
    "WRITE_SIZE";

std::vector<CommandLine> counter_groups(const std::string& listing) {
  std::vector<CommandLine> groups;
  const auto is_listed = [&](std::string_view name) { return mentions_word(listing, std::string(name)); };
  const auto place = [&](std::string_view name, std::size_t pass) {
    if (pass == groups.size()) groups.emplace_back();
    groups[pass].emplace_back(name);
  };
  for (const CounterBlock& block : counter_blocks) {
    std::size_t placed = 0;
    for (const std::string_view name : split(block.names, ' ')) {
      if (is_listed(name)) place(name, placed++ / block.per_pass);
    }
  }
  std::size_t pass = 0;
  for (const auto& ways : l2_figures) {
    const auto* const way = std::ranges::find_if(
        ways, [&](std::string_view names) { return std::ranges::all_of(split(names, ' '), is_listed); });
    if (way == ways.end()) continue;
    for (const std::string_view name : split(*way, ' ')) place(name, pass);
    ++pass;
  }
  return groups;
}

// rocprofv3 numbers each kernel's launches from 1, and takes one list of numbers for all kernels. The timeline tells
// at which of them a new shape first appears.
std::string iteration_range(std::int64_t samples, const Trace* timed) {
  constexpr std::int64_t without_timeline = 16;
  constexpr std::size_t most_iterations = 256;
  if (timed == nullptr || !timed->timeline) return fmt::format("[1-{}]", std::max(samples, without_timeline));
  std::map<std::string_view, std::int64_t> launches;
  std::map<std::tuple<std::string_view, std::optional<Dim3>, std::optional<Dim3>>, std::int64_t> sampled;
  std::set<std::int64_t> iterations{1};
  for (const Event& event : timed->timeline->events) {
    if (event.kernel < 0 || iterations.size() == most_iterations) continue;
    const Kernel& kernel = timed->kernels[event.kernel];
    const std::int64_t iteration = ++launches[kernel.name];
    if (++sampled[{kernel.name, kernel.shape.grid, kernel.shape.block}] <= samples) iterations.insert(iteration);
  }
  return fmt::format("[{}]", fmt::join(iterations, ","));
}

ProfilePass rocprof_pass(const CommandLine& start, const ProfileRequest& request, const std::string& purpose,
                         const std::string& subfolder, const std::string& format) {
  const std::string output = fmt::format("{}/{}", request.folder, subfolder);
  const CommandLine command = followed_by(start, {"--output-format", format, "--output-directory", output, "--"});
  return {purpose, followed_by(command, request.program), output};
}

std::vector<ProfilePass> rocprof_counter_passes(const std::string& rocprof, const ProfileRequest& request,
                                                const Trace* timed) {
  std::vector<CommandLine> groups = counter_groups(ask_tool({rocprof, "--list-avail"}));
  if (groups.empty()) {
    warn("rocprofv3 lists no counters for this machine, so only the commonest are asked for, and no FLOPs");
    groups = counter_groups(std::string(portable_counters));
  }
  const CommandLine start{rocprof, "--kernel-iteration-range", iteration_range(request.samples, timed), "--pmc"};
  std::vector<ProfilePass> passes;
  passes.reserve(groups.size());
  for (const CommandLine& group : groups) {
    passes.push_back(
        rocprof_pass(followed_by(start, group), request, "counters", fmt::format("pmc_{}", passes.size() + 1), "csv"));
  }
  return passes;
}

}  // namespace

std::optional<Toolchain> amd_toolchain(bool assume_installed) {
  const auto rocprof = assume_installed ? "rocprofv3" : find_tool("rocprofv3", "ROCM_PATH", "/opt/rocm");
  if (!rocprof) return std::nullopt;
  Toolchain tools;
  tools.timing_passes = [=](const ProfileRequest& request) {
    const CommandLine start{*rocprof, "--kernel-trace", "--memory-copy-trace", "--hip-runtime-trace"};
    // The CSV lacks the sizes of copies and the LDS that a launch asks for.
    return std::vector{rocprof_pass(start, request, "timeline", "timeline", "json")};
  };
  tools.counter_passes = [=](const ProfileRequest& request, const Trace* timed) {
    return rocprof_counter_passes(*rocprof, request, timed);
  };
  if (const auto smi = find_tool("rocm-smi", "ROCM_PATH", "/opt/rocm")) {
    tools.power_query = {*smi, "--showpower", "--showuse", "--showclocks", "--csv"};
  } else if (const auto successor = find_tool("amd-smi", "ROCM_PATH", "/opt/rocm")) {
    tools.power_query = {*successor, "metric", "--usage", "--power", "--clock", "--csv"};
  }
  return tools;
}

}  // namespace portent
