#include <rapidcheck.h>

#include <algorithm>
#include <numeric>
#include "traces/import/merge/merge.hpp"
#include "traces/import/merge/sample_index.hpp"

#include <cmath>
#include <utility>

#include "tests/traces/timeline/reading.hpp"
#include "traces/coverage.hpp"
#include "traces/import/kernels/kernel_signature.hpp"
#include "traces/import/timeline/timeline_builder.hpp"

namespace portent {
namespace {

using test::near;

Kernel timed(const std::string& name, std::int64_t launches, double duration_s, std::int64_t blocks = 0) {
  Kernel kernel{.name = name, .launches = launches};
  if (duration_s > 0) kernel.observed.duration_s = Quantity::measured(duration_s);
  if (blocks > 0) kernel.shape.grid = Dim3{blocks, 1, 1};
  return kernel;
}

Kernel counted(Kernel kernel, double dram_bytes) {
  kernel.work.dram_bytes = Quantity::measured(dram_bytes);
  return kernel;
}

Trace timeline_of(std::vector<Kernel> launches) {
  TimelineBuilder builder;
  std::int64_t now_ns = 0;
  for (Kernel& kernel : launches) {
    const std::int64_t start_ns = std::exchange(now_ns, now_ns + std::llround(*kernel.observed.duration_s * 1e9));
    builder.add_launch(kernel, {.span = {start_ns, now_ns}});
  }
  Trace trace{.tools = {"nsys"}};
  builder.finish(trace);
  return trace;
}

int agreement(std::string_view a, std::string_view b) { return signature_agreement(signature_of(a), signature_of(b)); }

TEST_CASE("names match across the tools' spellings") {
  const std::string whole = "void app::(anonymous namespace)::scale<float, 4u, true>(float const*, int)";
  CHECK(agreement(whole, "void app::<unnamed>::scale<float, (unsigned int)4, (bool)1>(const T1 *, int)") > 0);
  CHECK(agreement(whole, "void unnamed>::scale<float, 4, 1>(const T1 *, int)") > 0);
  CHECK(agreement(whole, "scale") > 0);
  CHECK(agreement(whole, "void app::<unnamed>::scale<flo…") > 0);
  CHECK(agreement(whole, "void app::<unnamed>::sca...") > 0);
  CHECK(agreement("std::enable_if<!(false), void>::type gemvx::kernel<int>(P)", "kernel<int>") > 0);
  CHECK(agreement("f<g()::{lambda(float)#1}>(int)", "f<g()::[lambda(float) (instance 1)]>(int)") > 0);
  CHECK(agreement(whole, "scale<double, 4, 1>(const T1 *, int)") == 0);
  CHECK(agreement(whole, "scale<float, 40, 1>") == 0);
  CHECK(agreement(whole, "scale_rows") == 0);
  CHECK(agreement("f(float*)", "f(float *)") > agreement("f(float*)", "f(double *)"));
}

TEST_CASE("metrics without times join their summary") {
  const Trace merged = merge_traces({{.kernels = {counted(timed("k(float*)", 101, 0), 8e6)}},
                                     {.kernels = {timed("k(float*)", 101, 2e-5)}},
                                     {.reference = {.name = "Tesla T4"}}});
  REQUIRE(merged.kernels.size() == 1);
  CHECK(merged.kernels[0].launches == 101);
  CHECK(merged.kernels[0].work.dram_bytes == Quantity::measured(8e6));
  CHECK(*merged.kernels[0].observed.duration_s == 2e-5);
  CHECK(merged.reference.name == "Tesla T4");
}

TEST_CASE("mean metrics over launches of several sizes keep their total") {
  const Trace merged = merge_traces(
      {{.kernels = {counted(timed("k", 2, 0), 200)}}, timeline_of({timed("k", 1, 1e-3, 1), timed("k", 1, 3e-3, 3)})});
  CHECK(*merged.kernels.at(0).work.dram_bytes == near(100));
  CHECK(*merged.kernels.at(1).work.dram_bytes == near(300));
}

TEST_CASE("the timeline's time outranks that of a pass with a locked clock and flushed caches") {
  Kernel sample = counted(timed("k", 1, 2e-3, 64), 1e6);
  sample.observed.core_mhz = Quantity::measured(705);
  sample.observed.utilisation = {.fp32 = Quantity::measured(0.8), .dram = Quantity::measured(0.1)};
  const Trace counters{.reference = {.spec = "a100-sxm4-40gb:core_mhz=1410"}, .kernels = {sample}};
  const Trace timeline =
      timeline_of({timed("void k(int)", 1, 1e-3, 64), timed("void k(int)", 1, 1e-3, 64), timed("other", 1, 6e-3)});
  const Trace merged = merge_traces({counters, timeline});

  CHECK(merged.kernels == merge_traces({timeline, counters}).kernels);
  CHECK(merged.timeline == timeline.timeline);
  CHECK(test::launches_of(merged) == 3);
  const Observation& observed = merged.kernels[0].observed;
  CHECK(*observed.duration_s == near(1e-3));
  CHECK(*observed.core_mhz == 1410);
  CHECK(*observed.utilisation.fp32 == near(0.8));  // The same cycles.
  CHECK(*observed.utilisation.dram == near(0.2));  // The same bytes in half the time.
  CHECK(coverage_of(merged)->counters == near(0.25));
  CHECK(coverage_of(merged)->duration_only == near(0.75));
}

TEST_CASE("each shape takes its own counters, and one without any borrows the nearest") {
  const Trace merged =
      merge_traces({{.kernels = {counted(timed("k", 1, 1e-3, 10), 10), counted(timed("k", 1, 4e-3, 40), 44)}},
                    timeline_of({timed("k", 1, 1e-3, 40), timed("k", 1, 1e-3, 10), timed("k", 1, 8e-3, 80)})});
  REQUIRE(merged.kernels.size() == 3);
  CHECK(merged.kernels[0].work.dram_bytes == Quantity::measured(44));
  CHECK(merged.kernels[1].work.dram_bytes == Quantity::measured(10));
  CHECK(merged.kernels[2].work.dram_bytes == Quantity::derived(88));
  CHECK(test::contains(merged.notes.at(0), "scaled by duration"));
}

TEST_CASE("a summary's row is split among the shapes that were all counted") {
  const Trace merged =
      merge_traces({{.kernels = {timed("k", 2, 1e-3)}},
                    {.kernels = {counted(timed("k", 1, 1e-3, 1), 1), counted(timed("k", 1, 3e-3, 3), 3)}}});
  REQUIRE(merged.kernels.size() == 2);
  CHECK(*merged.kernels[1].observed.duration_s == near(1.5e-3));
  CHECK(test::kernel_time_s(merged) == near(2e-3));
}

TEST_CASE("two exports of one timeline count once, and two ranks stand side by side") {
  const Trace first = timeline_of({timed("k", 1, 1e-3, 1)});
  CHECK(test::launches_of(merge_traces({first, first})) == 1);
  const Trace ranks = merge_traces({first, timeline_of({timed("k", 1, 2e-3, 1)})});
  CHECK(test::kernel_time_s(ranks) == near(3e-3));
  CHECK(ranks.timeline->events.at(1).gpu == 1);
  CHECK(ranks.timeline->events.at(1).kernel == 1);
}

TEST_CASE("kernels that only one input saw are kept") {
  CHECK(merge_traces({{.kernels = {counted(timed("a", 1, 1), 1)}}, {.kernels = {counted(timed("b", 1, 1), 1)}}})
            .kernels.size() == 2);
}

TEST_CASE("inputs from different GPUs are refused") {
  const auto error = [](const DeviceClues& a, const DeviceClues& b) {
    return test::error_of([&] { merge_traces({{.reference = a}, {.reference = b}}); });
  };
  CHECK(test::contains(error({.architecture = "sm_80"}, {.architecture = "sm_90"}), "sm_80 and sm_90"));
  CHECK(test::contains(error({.name = "Tesla T4"}, {.name = "NVIDIA GeForce RTX 4090"}), "different GPUs"));
  CHECK(error({.name = "Tesla T4"}, {.name = "t4"}).empty());
}

TEST_CASE("a GPU that is only inferred must agree too, unless the user names it") {
  const auto error = [](const DeviceClues& a, const DeviceClues& b) {
    return test::error_of([&] { merge_traces({{.reference = a}, {.reference = b}}); });
  };
  // A V100's memory runs at 877 MHz, and an A100 80GB's at 1593.
  const DeviceClues clocks{.vendor = "nvidia", .seen_core_mhz = 1312, .seen_mem_mhz = 877};
  CHECK(test::contains(error({.name = "NVIDIA A100-SXM4-80GB"}, clocks), "different GPUs"));
  CHECK(test::contains(error({.name = "Tesla T4"}, {.architecture = "sm_80", .sms = 108, .seen_mem_mhz = 1593}),
                       "different GPUs"));
  CHECK(error({.name = "Tesla V100-SXM2-16GB"}, clocks).empty());
  CHECK(error({.spec = "a100-sxm4-80gb"}, clocks).empty());
}

TEST_CASE("the index of samples finds what a search of all finds") {
  CHECK(rc::check([] {
    const auto any_kernel = [] {
      // Primes, so that no two ratios are equal but for rounding.
      Kernel kernel = timed("k", 1, *rc::gen::element(0, 2, 3, 7, 11, 29), *rc::gen::element(0, 1, 2, 3));
      if (const int threads = *rc::gen::element(0, 32, 64); threads > 0) kernel.shape.block = Dim3{threads, 1, 1};
      return kernel;
    };
    std::vector<Kernel> samples(*rc::gen::inRange<std::size_t>(1, 12));
    std::ranges::generate(samples, any_kernel);
    std::vector<std::size_t> all(samples.size());
    std::iota(all.begin(), all.end(), 0);
    const Kernel kernel = any_kernel();
    SampleIndex index(samples, all);
    RC_ASSERT(*index.nearest(kernel) == std::ranges::min(all, {}, [&](std::size_t i) {
      return std::pair(!shapes_can_agree(kernel, samples[i]), std::abs(std::log(duration_ratio(kernel, samples[i]))));
    }));
    std::vector<bool> seen(samples.size());
    index.flag_seen(seen);
    for (const std::size_t i : all) RC_ASSERT(static_cast<bool>(seen[i]) == shapes_can_agree(kernel, samples[i]));
  }));
}

}  // namespace
}  // namespace portent
