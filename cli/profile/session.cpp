#include "cli/profile/session.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "base/io/process.hpp"
#include "base/text.hpp"
#include "cli/profile/power.hpp"
#include "cli/support/common_options.hpp"
#include "report/show/trace_summary.hpp"
#include "traces/coverage.hpp"
#include "traces/import/merge/profiled_gpu.hpp"

namespace portent {
namespace {

bool has_output(const ProfilePass& pass) {
  std::error_code ignored;
  return std::filesystem::exists(pass.output, ignored);
}

// ncu's exports do not say whether it emptied the caches. Here only the pass of the counters lets it.
void mark_warm_launches(Trace& trace) {
  for (Kernel& kernel : trace.kernels) kernel.observed.cold_caches &= has_counters(kernel);
  for (FurtherProfile& view : trace.also) {
    for (Kernel& kernel : view.kernels) kernel.observed.cold_caches = false;
  }
}

// The passes of one profile, and what they have given so far.
class ProfileSession {
 public:
  ProfileSession(const Toolchain& tools, const ProfileRequest& request, ImportOptions import)
      : tools_(tools), request_(request), import_(std::move(import)) {}

  Profile run() {
    const InterruptGuard guard;
    time_launches();
    if (!profile_.setback && tools_.memory_pass && profile_.trace->timeline) follow_memory();
    if (!profile_.setback) count_sample();
    if (!profile_.setback && request_.wants_second_view) take_second_view();
    if (profile_.trace) {
      if (peak_memory_bytes_) profile_.trace->peak_memory_bytes = peak_memory_bytes_;
      add_board_reading(*profile_.trace);
      mark_warm_launches(*profile_.trace);
    }
    return std::move(profile_);
  }

 private:
  void time_launches() {
    const std::vector<ProfilePass> ways = tools_.timing_passes(request_);
    for (const ProfilePass& pass : ways) {
      note(fmt::format("collecting the {} with {}", pass.purpose, pass.command.front()));
      // Only a timeline runs the program at its own pace.
      PowerSampler sampler(pass.purpose == "timeline" ? tools_.power_query : CommandLine());
      profile_.setback = run_pass(pass, request_.program);
      power_log_ = sampler.stop();
      if (has_output(pass) || was_interrupted() || &pass == &ways.back()) return take_timing(pass);
      warn(fmt::format("{} left no {}, so profiling goes on without one", pass.command.front(), pass.purpose));
    }
  }

  void take_timing(const ProfilePass& pass) {
    const std::optional<std::string> failure = has_output(pass) ? import_with({pass.output}) : "it wrote nothing";
    if (!failure || profile_.setback) return;
    profile_.setback = Setback{fmt::format("{} launched no GPU kernel that {} recorded ({})",
                                           quote(request_.program.front()), pass.command.front(), *failure),
                               "check that the program uses the GPU with these arguments, and that it exits normally"};
  }

  // The run's times are not wanted, so it is imported apart.
  void follow_memory() {
    const ProfilePass pass = tools_.memory_pass(request_);
    note(fmt::format("following the GPU's memory with {}", pass.command.front()));
    const std::optional<Setback> setback = run_pass(pass, request_.program);
    if (was_interrupted()) {
      profile_.setback = setback;
      return;
    }
    try {
      if (setback) throw Error(setback->problem, "");
      peak_memory_bytes_ = import_trace({pass.output}, import_).peak_memory_bytes;
    } catch (const Error& error) {
      warn(fmt::format("the peak of the GPU's memory stays unknown ({})", error.what()));
    }
  }

  void count_sample() {
    const std::vector<ProfilePass> passes = tools_.counter_passes(request_, &*profile_.trace);
    std::vector<std::string> outputs;
    for (std::size_t done = 0; done < passes.size() && !profile_.setback; ++done) {
      note(fmt::format("collecting counters for a sample of {}: run {} of {}", trace_headline(*profile_.trace),
                       done + 1, passes.size()));
      profile_.setback = run_pass(passes[done], request_.program);
      if (has_output(passes[done])) outputs.push_back(passes[done].output);
    }
    if (passes.empty()) return;
    std::optional<std::string> failure = "the profiler wrote nothing";
    // The last run may have been cut short.
    for (; failure && !outputs.empty(); outputs.pop_back()) {
      failure = import_with(outputs);
      if (failure && !profile_.setback) profile_.setback = unreadable_counters(*failure);
    }
    if (failure && !profile_.setback) profile_.setback = unreadable_counters(*failure);
  }

  void take_second_view() {
    const ProfilePass pass = tools_.second_view(request_, &*profile_.trace);
    note(fmt::format("timing the launches at another clock with {}", pass.command.front()));
    profile_.setback = run_pass(pass, request_.program);
    if (profile_.setback) return;
    import_.also = {pass.output};
    if (const std::optional<std::string> failure = import_with({})) {
      profile_.setback = Setback{fmt::format("the second view was lost ({})", *failure),
                                 "check that the profiler may lock this GPU's clocks"};
    }
  }

  static Setback unreadable_counters(const std::string& cause) {
    return {fmt::format("counters were lost ({})", cause), "check that the profiler supports this GPU and its driver"};
  }

  // Imports these exports with those taken before. Where that fails it gives the reason, and changes nothing.
  std::optional<std::string> import_with(const std::vector<std::string>& outputs) {
    const std::vector<std::string> inputs = followed_by(exports_, outputs);
    try {
      Trace trace = import_trace(inputs, import_);
      if (trace.kernels.empty()) return "it only copied memory";
      profile_.trace = std::move(trace);
    } catch (const Error& error) {
      return error.what();
    }
    exports_ = inputs;
    return std::nullopt;
  }

  // The board's sensors average over many launches, so all kernels get the same figures.
  void add_board_reading(Trace& trace) const {
    const auto gpu = gpu_if_known(import_.catalog != nullptr ? *import_.catalog : builtin_catalog(), trace.reference);
    const std::optional<BoardReading> board = busy_reading(power_log_, gpu ? gpu->links.module_dies : 1);
    if (!board || !board->power_w) return;
    for (Kernel& kernel : trace.kernels) {
      kernel.observed.power_w = Quantity::derived(*board->power_w);
      if (board->core_mhz) kernel.observed.core_mhz = Quantity::derived(*board->core_mhz);
    }
    note(fmt::format("the GPU drew {:.0f} W while it was busy", *board->power_w));
  }

  const Toolchain& tools_;
  const ProfileRequest& request_;
  ImportOptions import_;
  Profile profile_;
  std::vector<std::string> exports_;
  PowerLog power_log_;
  Quantity peak_memory_bytes_;
};

}  // namespace

Profile collect_profile(const Toolchain& tools, const ProfileRequest& request, const ImportOptions& import) {
  return ProfileSession(tools, request, import).run();
}

std::string profile_script(const Toolchain& tools, const ProfileRequest& request, const CommandLine& import_flags) {
  std::vector<ProfilePass> passes = tools.counter_passes(request, nullptr);
  passes.insert(passes.begin(), tools.timing_passes(request).front());
  std::string script = shell_line({"mkdir", "-p", "--", request.folder}) + "\n";
  CommandLine import{"portent", "import"};
  for (const ProfilePass& pass : passes) {
    script += fmt::format("{}\n", shell_line(pass.command));
    import.push_back(pass.output);
  }
  if (request.wants_second_view) {
    const ProfilePass pass = tools.second_view(request, nullptr);
    script += fmt::format("{}\n", shell_line(pass.command));
    import = followed_by(import, {"--also", pass.output});
  }
  return fmt::format("{}{}\n", script, shell_line(followed_by(import, import_flags)));
}

}  // namespace portent
