#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/io/process.hpp"
#include "base/text.hpp"
#include "cli/profile/concurrent_kernels.hpp"
#include "cli/profile/ncu_metrics.hpp"
#include "cli/profile/toolchain.hpp"
#include "cli/support/common_options.hpp"

namespace portent {
namespace {

// Counting one launch takes about a second, and some programs give every launch another shape.
constexpr std::int64_t most_shapes_counted = 2000;

ProfilePass nsys_pass(const std::string& nsys, const ProfileRequest& request, const std::string& purpose,
                      const std::string& detail) {
  const std::string stem = fmt::format("{}/{}", request.folder, purpose);
  const CommandLine command{nsys,   "profile",         "--trace=cuda",           "--sample=none",   "--cpuctxsw=none",
                            detail, "--export=sqlite", "--force-overwrite=true", "--output=" + stem};
  return {purpose, followed_by(command, request.program), stem + ".sqlite"};
}

// Mangled names keep the instances of a template apart, and are never shortened.
ProfilePass ncu_pass(const std::string& ncu, const ProfileRequest& request, const std::string& purpose,
                     const CommandLine& selection) {
  const std::string output = fmt::format("{}/{}.csv", request.folder, purpose);
  const CommandLine command{ncu,
                            "--clock-control",
                            request.clock_control,
                            "--target-processes",
                            "all",
                            "--kernel-name-base",
                            "mangled",
                            "--print-kernel-base",
                            "mangled",
                            "--csv",
                            "--page",
                            "raw",
                            "--print-units",
                            "base",
                            "--log-file",
                            output};
  return {purpose, followed_by(followed_by(command, selection), request.program), output};
}

CommandLine metric_selection(const std::string& ncu, const std::string& chip) {
  const CommandLine query{ncu, "--query-metrics"};
  const std::vector<std::string> metrics =
      ncu_metrics_among(ask_tool(chip.empty() ? query : followed_by(query, {"--chips", chip})));
  if (!metrics.empty()) return {"--metrics", join(metrics, ",")};
  if (!chip.empty()) {
    throw Error(fmt::format("ncu lists no counters for the chip {}", quote(chip)), "name one of `ncu --list-chips`");
  }
  warn("ncu lists no counters for this machine, so its slower full set is asked for; --chip names another GPU's chip");
  return {"--set", "full"};
}

// The last field of --kernel-id numbers the launches of each name, grid, block and shared size apart.
CommandLine launch_selection(std::int64_t samples, const Trace* timed) {
  std::string invocations = "1";
  for (std::int64_t number = 2; number <= samples; ++number) invocations += fmt::format("|{}", number);
  return {"--kernel-id",
          fmt::format("::{}:{}", ncu_kernel_filter(timed), samples == 1 ? "1" : fmt::format("^({})$", invocations)),
          "--launch-count", std::to_string(samples * most_shapes_counted)};
}

// One pass holds these metrics, so every launch can have them, among the caches that the one before left.
CommandLine unreplayed(const std::string& metrics, const Trace* timed) {
  return {"--kernel-name", ncu_kernel_filter(timed), "--cache-control", "none", "--metrics", metrics};
}

// The first view's times are those of the timeline, at the GPU's own clocks, unless ncu took them too.
ProfilePass ncu_second_view(const std::string& ncu, ProfileRequest request, bool has_timeline, const Trace* timed) {
  request.clock_control = !has_timeline && request.clock_control == "base" ? "none" : "base";
  return ncu_pass(
      ncu, request, "second-view",
      unreplayed("gpu__time_duration.sum,gpc__cycles_elapsed.avg.per_second,dram__cycles_elapsed.avg.per_second",
                 timed));
}

}  // namespace

std::optional<Toolchain> nvidia_toolchain(bool assume_installed) {
  const auto find = [&](const std::string& name) {
    return assume_installed ? std::optional(name) : find_cuda_tool(name);
  };
  const std::optional<std::string> nsys = find("nsys");
  const std::optional<std::string> ncu = find("ncu");
  if (!nsys && !ncu) return std::nullopt;

  Toolchain tools;
  tools.timing_passes = [=](const ProfileRequest& request) {
    std::vector<ProfilePass> passes;
    if (nsys) passes.push_back(nsys_pass(*nsys, request, "timeline", "--cuda-graph-trace=node"));
    // A sample cannot say how often each kernel ran.
    if (ncu) passes.push_back(ncu_pass(*ncu, request, "durations", unreplayed("gpu__time_duration.sum", nullptr)));
    return passes;
  };
  tools.counter_passes = [=](const ProfileRequest& request, const Trace* timed) -> std::vector<ProfilePass> {
    if (!ncu) return {};
    if (timed != nullptr && std::ranges::any_of(timed->kernels, waits_for_other_gpus)) {
      warn(
          "the program's GPUs wait for each other, and ncu runs one kernel at a time. Its collectives are not counted; "
          "if it stalls all the same, press Ctrl-C to keep the timeline");
    }
    const CommandLine launches = launch_selection(request.samples, timed);
    return {ncu_pass(*ncu, request, "counters", followed_by(launches, metric_selection(*ncu, request.chip)))};
  };
  if (ncu) {
    tools.second_view = [=](const ProfileRequest& request, const Trace* timed) {
      return ncu_second_view(*ncu, request, nsys.has_value(), timed);
    };
  }
  if (nsys) {
    tools.memory_pass = [=](const ProfileRequest& request) {
      return nsys_pass(*nsys, request, "memory", "--cuda-memory-usage=true");
    };
  }
  if (const auto smi = find("nvidia-smi")) {
    tools.power_query = {*smi, "--query-gpu=index,power.draw,utilization.gpu,clocks.sm", "--format=csv,nounits"};
  }
  if (!nsys)
    tools.warnings.emplace_back(
        "nsys is not installed, so there will be no timeline, no wall time and no kernel of NCCL");
  if (!ncu) tools.warnings.emplace_back("ncu is not installed, so there will be no counters and wide intervals");
  return tools;
}

}  // namespace portent
