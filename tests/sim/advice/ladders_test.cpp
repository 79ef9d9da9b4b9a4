// The ladders of microbench/, emulated: a step on one rung should predict what the next rung's own trace does.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>

#include "api/prepare.hpp"
#include "sim/advice/assume.hpp"
#include "tests/sim/advice/fixtures.hpp"
#include "tests/support/schema.hpp"
#include "traces/ptx/compile/toolkit.hpp"
#include "traces/ptx/emulate.hpp"
#include "traces/ptx/parse/kernels.hpp"

namespace portent::test {

using namespace advice;

namespace {

struct RungShape {
  std::string kernel;
  Dim3 grid;
  Dim3 block;
};

/// On images of 4096 x 4096.
std::map<std::string, Trace> emulated_rungs() {
  const std::vector<RungShape> shapes{
      {"transpose_naive", {128, 128, 1}, {32, 32, 1}},     {"transpose_tiled", {128, 128, 1}, {32, 32, 1}},
      {"transpose_padded", {128, 128, 1}, {32, 32, 1}},    {"transpose_coarsened", {128, 128, 1}, {32, 8, 1}},
      {"laplace_naive", {128, 512, 1}, {32, 8, 1}},        {"laplace_coalesced", {128, 512, 1}, {32, 8, 1}},
      {"laplace_single", {128, 512, 1}, {32, 8, 1}},       {"laplace_wide", {32, 512, 1}, {32, 8, 1}},
      {"laplace_reuse", {32, 128, 1}, {32, 8, 1}},         {"integral_rows_naive", {64, 1, 1}, {64, 1, 1}},
      {"integral_rows_shared", {4096, 1, 1}, {256, 1, 1}}, {"integral_rows_shuffle", {4096, 1, 1}, {256, 1, 1}},
      {"integral_columns_naive", {64, 1, 1}, {64, 1, 1}},  {"integral_columns_split", {128, 1, 1}, {32, 16, 1}}};
  const TempDir folder;
  std::string source;
  for (const char* family : {"transpose", "laplace", "integral"}) {
    source += fmt::format("#include \"{}/microbench/workloads/kernels/{}.cu\"\n", source_dir().string(), family);
  }
  const ptx::Module module = ptx::load_module(folder.write("ladders.cu", source), {});
  std::map<std::string, Trace> traces;
  for (const RungShape& shape : shapes) {
    traces[shape.kernel] =
        ptx::emulate(module, ptx::find_kernel(module, shape.kernel),
                     {.grid = shape.grid, .block = shape.block, .arguments = {"buffer:64MiB", "buffer:64MiB", "4096"}})
            .trace;
  }
  return traces;
}

struct Climb {
  std::string from;
  std::vector<std::string> steps;
  std::string to;
};

double time_supposing(const Trace& trace, const Device& device, const std::vector<std::string>& steps) {
  std::vector<Supposition> suppositions;
  suppositions.reserve(steps.size());
  for (const std::string& step : steps) suppositions.push_back(parse_supposition(step));
  return predict_supposing(prepare_run(trace, builtin_catalog()), {device}, suppositions).devices.front().time_s->value;
}

void check_climbs(const std::map<std::string, Trace>& rungs, const Device& device) {
  // The tiled transpose trades its uncoalesced writes for bank conflicts, so `coalescing` leads to the padded one.
  const std::vector<Climb> climbs{
      {"transpose_naive", {"coalescing"}, "transpose_padded"},
      {"transpose_tiled", {"bank-conflicts"}, "transpose_padded"},
      {"transpose_naive", {"coalescing", "independent-work"}, "transpose_coarsened"},
      {"laplace_naive", {"coalescing"}, "laplace_coalesced"},
      {"laplace_naive", {"coalescing", "precision"}, "laplace_single"},
      {"laplace_naive", {"coalescing", "precision", "wide-accesses"}, "laplace_wide"},
      {"laplace_naive", {"coalescing", "precision", "wide-accesses", "staging"}, "laplace_reuse"},
      {"integral_rows_naive", {"fill-device", "coalescing"}, "integral_rows_shared"},
      {"integral_rows_shared", {"shuffles"}, "integral_rows_shuffle"},
      {"integral_columns_naive", {"fill-device", "independent-work"}, "integral_columns_split"}};
  for (const Climb& climb : climbs) {
    // This rung reads its halo rows again after a small L2 has lost them, which `staging` takes a tile to avoid.
    if (climb.to == "laplace_reuse" && device.settings.l2_mib < 32) continue;
    const double stepped_s = time_supposing(rungs.at(climb.from), device, climb.steps);
    const double own_s = time_supposing(rungs.at(climb.to), device, {});
    INFO(fmt::format("{} to {} on {}: {:.1f} us, and {:.1f} us from its own trace", climb.from, climb.to, device.id,
                     stepped_s * 1e6, own_s * 1e6));
    CHECK(relative_error(stepped_s, own_s) < 0.25);
  }
}

void check_chains(const std::map<std::string, Trace>& rungs, const Device& device) {
  const std::vector<std::pair<std::string, std::string>> expected{
      {"transpose_naive", "coalescing"},        {"transpose_naive", "independent-work"},
      {"transpose_tiled", "bank-conflicts"},    {"laplace_naive", "coalescing"},
      {"integral_rows_naive", "coalescing"},    {"integral_rows_naive", "fill-device"},
      {"integral_columns_naive", "fill-device"}};
  for (const auto& rung : expected) {
    INFO(rung.first, " on ", device.id, " lacks ", rung.second);
    const Advice advice = advise(prepare_run(rungs.at(rung.first), builtin_catalog()), builtin_catalog(), &device);
    CHECK(step_in(advice.kernels.front().chain, rung.second) != nullptr);
  }
}

}  // namespace

TEST_CASE("the chain climbs the ladders on a GPU of each vendor") {
  if (!has_program("nvcc")) return;
  const std::map<std::string, Trace> rungs = emulated_rungs();
  for (const char* spec : {"a100-sxm4-40gb", "mi210"}) {
    check_climbs(rungs, gpu_named(spec));
    check_chains(rungs, gpu_named(spec));
  }
  // The filter's FP64 matters only where that unit is slow.
  const Device workstation = gpu_named("rtx-a4500");
  const Advice advice =
      advise(prepare_run(rungs.at("laplace_naive"), builtin_catalog()), builtin_catalog(), &workstation);
  CHECK(step_in(advice.kernels.front().chain, "precision") != nullptr);
}

}  // namespace portent::test
