#include <doctest/doctest.h>

#include "api/portent.hpp"
#include "tests/support/support.hpp"
#include "traces/import/merge/merge.hpp"
#include "traces/import/merge/merge_emulation.hpp"
#include "traces/totals.hpp"

namespace portent::test {
namespace {

/// It reads 16 MB ten times over.
Kernel rereading(const std::string& name, double instructions, std::int64_t launches) {
  Kernel kernel{.name = name, .launches = launches, .shape = {Dim3{4096, 1, 1}, Dim3{256, 1, 1}}};
  Work& work = kernel.work;
  work.thread_instructions = Quantity::derived(instructions);
  work.dram_bytes = work.dram_read_bytes = work.l2_bytes = Quantity::derived(160e6);
  work.dram_write_bytes = Quantity::derived(0);
  work.footprint_bytes = Quantity::derived(16e6);
  work.atomic_chain = Quantity::derived(instructions / 1e6);
  work.l1_reuse = {{8e3, 160e6}};
  work.l2_reuse = {{1e6, 160e6}, {12e6, 160e6}, {17e6, 16e6}};
  return kernel;
}

Trace emulation_on(const std::string& gpu) {
  Trace trace;
  trace.tools = {emulation_tool};
  trace.reference.name = gpu;
  trace.kernels = {rereading("step(float*)", 1e8, 2), rereading("step(float*)", 3e8, 1), rereading("last()", 1e8, 1)};
  trace.timeline = Timeline{.is_modelled = true};
  for (const std::int32_t kernel : {0, 1, 0, 2}) {
    trace.timeline->events.push_back(
        {.start_s = 1e-3 * static_cast<double>(trace.timeline->events.size()), .duration_s = 1e-3, .kernel = kernel});
  }
  return trace;
}

/// One launch on a T4, whose 4 MiB of L2 hold nothing for its next turn.
Trace profile_of(const std::string& name, double instructions) {
  Trace trace;
  trace.tools = {"ncu"};
  trace.reference.name = "t4";
  Kernel& kernel = trace.kernels.emplace_back(Kernel{.name = name, .shape = {Dim3{4096, 1, 1}, Dim3{256, 1, 1}}});
  kernel.work.thread_instructions = Quantity::measured(instructions);
  kernel.work.dram_read_bytes = kernel.work.l2_bytes = Quantity::measured(150e6);
  kernel.observed = {.duration_s = Quantity::measured(600e-6), .cold_caches = true};
  return trace;
}

double time_on(const Trace& trace, const std::string& gpu) {
  const Catalog& catalog = builtin_catalog();
  return predict(trace, catalog, {find_device(catalog, gpu)}).devices.front().time_s.value().value;
}

}  // namespace

TEST_CASE("a profile keeps its counts and its time, and gains what only the emulation saw") {
  const Trace merged = merge_traces({emulation_on("t4"), profile_of("step", 1.2e8)});
  REQUIRE(merged.kernels.size() == 3);
  const Kernel& step = merged.kernels.front();
  CHECK(step.launches == 2);
  CHECK(*step.observed.duration_s == 600e-6);
  CHECK(*step.work.thread_instructions == 1.2e8);
  CHECK(step.work.dram_bytes.value_or(*step.work.dram_read_bytes) == 150e6);
  CHECK(*step.work.footprint_bytes == 16e6);
  CHECK(*step.work.atomic_chain == 100);
  CHECK_FALSE(merged.kernels[1].observed.duration_s);
  CHECK(merged.timeline.value().events.size() == 4);
  CHECK(*merge_traces({profile_of("step", 2.5e8), emulation_on("t4")}).kernels.front().work.atomic_chain == 300);
}

TEST_CASE("a profiled kernel that stands for several emulated ones counts their launches once") {
  Trace profile = profile_of("step", 1.5e8);
  profile.kernels.front().launches = 3;
  CHECK(launch_count(merge_traces({emulation_on("t4"), profile})) == 4);
}

TEST_CASE("an emulation for another GPU merges without its timeline, and one of other work not at all") {
  const Trace merged = merge_traces({emulation_on("h100-sxm"), profile_of("step", 1e8)});
  CHECK(merged.reference.name == "t4");
  CHECK(merged.kernels.front().work.footprint_bytes);
  CHECK_FALSE(merged.timeline);

  const Trace other = merge_traces({emulation_on("t4"), profile_of("step", 1e10)});
  REQUIRE(other.kernels.size() == 1);
  CHECK_FALSE(other.kernels.front().work.footprint_bytes);
  CHECK(contains(other.notes.at(0), "has no launch like 1 of"));
}

TEST_CASE("copies that were only modelled get a wide interval") {
  Trace trace = emulation_on("t4");
  trace.timeline->events.push_back({.start_s = 4e-3, .duration_s = 1, .bytes = 12e9, .kind = EventKind::copy_to_host});
  const Catalog& catalog = builtin_catalog();
  const Range wall_s = predict(trace, catalog, {find_device(catalog, "t4")}).devices.front().wall_s.value();
  CHECK(*wall_s.high / *wall_s.low > 2);
}

TEST_CASE("a merged kernel meets its measured time, and speeds up where a cache holds its working set") {
  const Trace alone = profile_of("step", 1e8);
  Trace merged = alone;
  merged.kernels.front() = with_emulation(alone.kernels.front(), rereading("step", 1e8, 1));
  CHECK(relative_error(time_on(merged, "t4"), 600e-6) < 0.001);
  // The counters show no reuse at all, so alone they promise a larger cache little.
  CHECK(time_on(merged, "t4:l2_mib=32") < 0.6 * time_on(alone, "t4:l2_mib=32"));
}

}  // namespace portent::test
