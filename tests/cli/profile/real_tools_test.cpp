#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "base/io/process.hpp"
#include "base/text.hpp"
#include "tests/cli/profile/machine.hpp"
#include "tests/support/ncu.hpp"
#include "traces/import/counters/counters.hpp"

// NVIDIA's own programs, on what needs no GPU.
namespace portent::test {
namespace {

std::string forwarding_to(const std::string& program) {
  return fmt::format("PATH=/usr/bin:/bin exec {} \"$@\"", shell_line({program}));
}

/// Nsight Compute comes with one. Without any this calls skip().
std::optional<std::string> installed_nsys() {
  if (const char* named = std::getenv("PORTENT_NSYS")) return find_program(named);
  if (auto nsys = find_program("nsys")) return nsys;
  const std::optional<std::string> ncu = real_ncu();
  if (!ncu) return std::nullopt;
  auto nsys = find_program(std::filesystem::canonical(*ncu).parent_path() / "host/target-linux-x64/nsys");
  if (!nsys) skip("nsys is neither on PATH nor beside ncu, and PORTENT_NSYS does not name it");
  return nsys;
}

void check_ncu_command(const std::string& ncu, const std::string& chip, std::string_view line) {
  const std::string help = run({ncu, "--help"}).out;
  const std::vector<std::string_view> words = split(line, ' ');
  for (const std::string_view word : words) {
    if (word.starts_with("--")) CHECK_MESSAGE(contains(help, fmt::format("{} ", word)), word);
  }
  const std::vector<std::string_view> metrics = split(words.at(words.size() - 2), ',');
  std::set<std::string_view> bases;
  for (const std::string_view metric : metrics) bases.insert(metric.substr(0, metric.find('.')));
  const std::string asked = fmt::format("{}", fmt::join(bases, ","));
  const std::string known =
      run({ncu, "--query-metrics-mode", "suffix", "--metrics", asked, "--chips", chip, "--csv"}).out;
  std::set<std::string_view> names;
  for (const std::string_view row : split(known, '\n')) names.insert(row.substr(0, row.find(',')));
  for (const std::string_view metric : metrics) {
    CHECK_MESSAGE(names.contains(fmt::format("\"{}\"", metric)), metric);
    CHECK_MESSAGE(find_counter(metric), metric);
  }
  for (const char* needed :
       {"op_ffma_pred_on", "op_dfma_pred_on", "stalled_long_scoreboard", "ops_path_tensor", "fp16.avg"}) {
    CHECK_MESSAGE(contains(line, needed), needed);
  }
  CHECK(contains(line, "read.sum,dram__") == (chip != "gb20b"));
  CHECK(contains(line, "fill_sysmem") == (chip == "gb20b"));
  CHECK(contains(line, "src_fp4_fp6_dst_fp32.sum") == chip.starts_with("gb"));
}

TEST_CASE_FIXTURE(Machine, "the real ncu knows every flag and metric, and Portent reads every metric") {
  const auto ncu = real_ncu();
  if (!ncu) return;
  install("ncu", forwarding_to(*ncu));
  const std::string chips = run({*ncu, "--list-chips"}).out;
  for (const std::string chip : {"ga100", "gb202", "gb20b"}) {
    if (!contains(chips, chip)) continue;
    CAPTURE(chip);
    const Outcome outcome = profile({"--dry-run", "--chip", chip, "--", "app"});
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    check_ncu_command(*ncu, chip, split(outcome.out, '\n').at(2));
  }
}

TEST_CASE_FIXTURE(Machine, "the real ncu takes the filter of kernels, and passes over a name in it") {
  const auto samples = ncu_samples();
  if (!samples) return;
  const std::string script = profile({"--dry-run", "--vendor", "nvidia", "--", "app"}).out;
  const std::size_t start = script.find("::regex:");
  REQUIRE(start != std::string::npos);
  std::string filter = script.substr(start, script.find('\'', start) - start);
  const auto lists_sobel = [&] {
    return contains(run({real_ncu().value_or(""), "--import", *samples / "instructionMix/sobelFloat.ncu-rep",
                         "--kernel-name-base", "mangled", "--kernel-id", filter})
                        .out,
                    "Sobel");
  };
  CHECK(lists_sobel());
  filter.replace(filter.find("nccl"), 4, "5Sobel");
  CHECK_FALSE(lists_sobel());
}

TEST_CASE_FIXTURE(Machine, "the real nsys takes the timeline's flags, and writes where Portent looks") {
  const auto nsys = installed_nsys();
  if (!nsys) return;
  install("nsys", forwarding_to(*nsys));
  const Outcome outcome = profile({"--keep", path("raw"), "--", path("bin/app")});
  CHECK_MESSAGE(contains(outcome.err, "app got"), outcome.err);
  CHECK(contains(outcome.err, "launched no GPU kernel"));
  CHECK(std::filesystem::exists(path("raw/timeline.sqlite")));
  CHECK(contains(run({*nsys, "profile", "--help"}).out, "--cuda-memory-usage="));
}

}  // namespace
}  // namespace portent::test
