#include "validate/suite.hpp"

#include <doctest/doctest.h>

#include "tests/validate/tables.hpp"
#include "validate/scorecard.hpp"

namespace portent {

using namespace validation;

namespace {

using test::contains;
using test::stream_row;
using test::write_table;

Suite suite_in(const test::TempDir& dir) { return load_suite(dir.path().string(), builtin_catalog()); }

std::string complaint_about(const test::TempDir& dir) {
  return test::error_of([&] { suite_in(dir); });
}

/// Made up, as Nsight Systems lists launches.
std::string launch_list(std::string_view gpu, std::initializer_list<std::pair<const char*, int>> names_and_grids) {
  std::string text = "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,Device,Ctx,Strm,Name\n";
  int index = 0;
  for (const auto& [name, grid] : names_and_grids) {
    ++index;
    text += fmt::format("{0}000000,500000,{0},{1},1,1,256,1,1,32,{2} (0),1,7,{3}\n", index, grid, gpu, name);
  }
  return text;
}

}  // namespace

TEST_CASE("a faulty suite gets a message that says what is wrong") {
  const test::TempDir dir;
  write_table(dir, "a.csv", stream_row("copy", "v100-pcie", 1000));
  SUBCASE("one GPU") { CHECK(contains(complaint_about(dir), "only one GPU, v100-pcie")); }
  SUBCASE("a missing column") {
    dir.write("b.csv", "Case,Kernel Name,Device\ncopy,copy,t4\n");
    CHECK(contains(complaint_about(dir), "b.csv: the column 'Duration' is missing"));
    dir.write("b.csv", "Kernel Name,Device,Duration [us]\ncopy,t4,5\n");
    CHECK(contains(complaint_about(dir), "b.csv: the column 'Case' is missing"));
  }
  SUBCASE("a duplicate case") {
    write_table(dir, "b.csv", stream_row("copy", "t4", 3000) + stream_row("copy", "t4", 3100));
    CHECK(contains(complaint_about(dir), "b.csv:3: duplicate case 'copy' on t4"));
  }
  SUBCASE("no case in common") {
    write_table(dir, "b.csv", stream_row("other", "t4", 3000));
    CHECK(contains(complaint_about(dir), "no case was measured on two GPUs"));
  }
  SUBCASE("an unknown GPU") {
    write_table(dir, "b.csv", stream_row("copy", "abacus", 3000));
    CHECK(contains(complaint_about(dir), "b.csv:2"));
  }
}

TEST_CASE("a row without counters is a target only, and a case that joins no trial is noted") {
  const test::TempDir dir;
  write_table(dir, "a.csv", stream_row("copy", "v100-pcie", 1000) + stream_row("lonely", "v100-pcie", 1000));
  dir.write("b.csv", "Case,Kernel Name,Device,Duration [us]\ncopy,copy,t4,3000\n");
  dir.write("README.txt", "Our own measurements.\n");
  const Suite suite = suite_in(dir);
  REQUIRE(suite.trials.size() == 1);
  CHECK(gpu_of_row(suite, suite.trials[0].target).id == "t4");
  CHECK(suite.notes == std::vector<std::string>{"case 'lonely' was measured only on v100-pcie"});
}

TEST_CASE("a case at several clocks is predicted within its GPU, and leaves the other cases alone") {
  const test::TempDir dir;
  write_table(dir, "a.csv",
              stream_row("copy", "v100-pcie", 1000) + stream_row("copy", "v100-pcie", 1100, 800, 900) +
                  stream_row("scale", "v100-pcie", 1000));
  write_table(dir, "b.csv", stream_row("copy", "t4", 3000) + stream_row("scale", "t4", 3000));
  const Suite suite = suite_in(dir);
  REQUIRE(suite.trials.size() == 4);
  CHECK(device_of_row(suite, suite.trials[0].target).spec == "v100-pcie:core_mhz=900");
  CHECK(gpu_of_row(suite, suite.trials[2].target).id == "t4");
  CHECK(contains(suite.notes.at(0), "between clocks only"));
}

TEST_CASE("exports are matched by kernel however it is spelled, unless their numbers of distinct launches differ") {
  const test::TempDir dir;
  dir.write("old.csv", launch_list("Tesla V100-PCIE-16GB",
                                   {{"\"void fill<4>(double const*, int)\"", 800}, {"step", 800}, {"step", 80}}));
  dir.write("new/launches.csv",
            launch_list("Tesla T4", {{"step", 80}, {"\"fill<(int)4>(const double *, int)\"", 400}}));
  const Suite suite = suite_in(dir);
  CHECK(contents_of(suite).cases == std::set<std::string>{"fill<4>"});
  CHECK(suite.trials.size() == 2);
  CHECK(suite.notes.size() == 3);
}

TEST_CASE("a folder of suites stands for them, and a suite named twice counts once") {
  const test::TempDir dir;
  const std::string small = test::write_small_suite(dir);
  dir.write("logs/run.log", "done\n");
  const auto suites = load_suites({dir.path().string(), small, dir.write("README.md", "Notes\n")}, builtin_catalog());
  REQUIRE(suites.size() == 1);
  CHECK(suites[0].name == "small");
  CHECK(suites[0].trials.size() == 2 * 3 * 2);
}

TEST_CASE("so does a folder of suites made of exports, but not a suite of runs with several exports each") {
  const test::TempDir dir;
  for (const char* gpu : {"Tesla T4", "NVIDIA L4"}) {
    for (const char* program : {"fill", "step"}) {
      dir.write(fmt::format("suites/{}/{}.csv", program, gpu), launch_list(gpu, {{program, 80}}));
      dir.write(fmt::format("runs/{}/{}.csv", gpu, program), launch_list(gpu, {{"step", 80}}));
    }
  }
  const auto suites = load_suites({dir.path() / "suites", dir.path() / "runs"}, builtin_catalog());
  REQUIRE(suites.size() == 3);
  CHECK(suites[0].name == "fill");
  CHECK(suites[1].name == "step");
  CHECK(suites[2].name == "runs");
  for (const Suite& suite : suites) CHECK(suite.trials.size() == 2);
}

TEST_CASE("no model's prediction changes with the target's time, power or counters") {
  const test::TempDir dir;
  write_table(dir, "a.csv", stream_row("copy", "v100-pcie", 1000));
  write_table(dir, "b.csv", stream_row("copy", "t4", 3000));
  const Suite honest = suite_in(dir);
  write_table(dir, "b.csv", "copy,copy,other,t4,1300,7,12,64,5e12,3,1024,20\n");
  const Suite tampered = suite_in(dir);
  for (const Model& model : scored_models()) {
    INFO(model.name);
    const Estimate before = estimate_trial(honest, {0, 1}, model, builtin_constants());
    const Estimate after = estimate_trial(tampered, {0, 1}, model, builtin_constants());
    CHECK(before.time_s == after.time_s);
    CHECK(before.spread == after.spread);
    CHECK(before.power_w == after.power_w);
  }
}

}  // namespace portent
