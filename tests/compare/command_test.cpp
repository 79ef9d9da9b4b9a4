#include <doctest/doctest.h>

#include "tests/support/schema.hpp"
#include "tests/support/support.hpp"

namespace portent {

// A run of 1 ms at $3.60 an hour costs a millionth of a dollar.
TEST_CASE("fractions of a cent are shown for a million runs") {
  const test::TempDir dir;
  const std::string prices = dir.write("p.csv", "GPU,Price per hour\nt4,$3.60\n");
  const std::string text =
      test::run_portent({"compare", "-", "--prices", prices}, "Kernel Name,Device,Duration [us]\nk,t4,1000\n").out;
  CHECK(test::contains(text, "at $1.00 for a million runs"));
  CHECK(test::contains(text, "cost/1M runs"));
}

TEST_CASE("a graph's capture is no application") {
  const std::filesystem::path serving = test::source_dir() / "examples/serving";
  const test::Outcome outcome = test::run_portent({"compare", serving / "step.json", serving / "capture.json"});
  CHECK(outcome.status == 1);
  CHECK(test::contains(outcome.err, "portent import"));
}

TEST_CASE("a study file gives the result of the same flags, from any folder") {
  const test::TempDir dir;
  const std::string prices = dir.write("quotes.csv", "GPU,Price\nl40s,8000\nmi300x,15000\n");
  const std::string study = dir.write("study.toml",
                                      "prices = 'quotes.csv'\nelectricity = 0.2\nyears = 9\n"
                                      "[[application]]\ninput = 'example:demo'\nruns_per_day = 1e8\n");
  const test::Outcome by_file = test::run_portent({"compare", study, "--years", "3", "--format", "json"});
  const test::Outcome by_flags =
      test::run_portent({"compare", "example:demo", "--runs-per-day", "1e8", "--prices", prices, "--electricity", "0.2",
                         "--years", "3", "--format", "json"});
  REQUIRE(by_file.status == 0);
  CHECK(by_file.out == by_flags.out);
  CHECK(test::schema_violations("compare", by_file.out) == "");
}

TEST_CASE("a GPU that is named twice is compared once, and no price is made up") {
  const test::Outcome outcome =
      test::run_portent({"compare", "example:demo", "-d", "t4", "-d", "t4", "--format", "json"});
  CHECK(test::contains(outcome.out, "\"runner_up\": null"));
  CHECK(test::contains(outcome.out, "\"total_cost\": null"));
  CHECK(test::schema_violations("compare", outcome.out) == "");
}

TEST_CASE("a figure that cannot be meant is refused before any profile is read") {
  const std::vector<std::vector<std::string>> flags{
      {"--utilisation", "80"}, {"--pue", "0.9"}, {"--weight", "0"}, {"--weight", "1", "--weight", "2"}};
  for (std::vector<std::string> words : flags) {
    words.insert(words.begin(), {"compare", "absent.csv"});
    const test::Outcome outcome = test::run_portent(words);
    CHECK(outcome.status == 2);
    CHECK(test::contains(outcome.err, words[2]));
  }
}

TEST_CASE("a bad study is refused with its line") {
  const test::TempDir dir;
  const std::string application = "[[application]]\ninput = 'absent.csv'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"yeras = 3\n" + application, "s.toml:1: unknown key 'yeras'; did you mean 'years'?"},
      {"\nhost_cost = -1\n" + application, "s.toml:2: host_cost cannot be -1"},
      {"vendor = 'acme'\n" + application, "s.toml:1: vendor cannot be 'acme'"},
      {application + "weight = -2\n", "s.toml:3: weight cannot be -2"},
      {application + "runs_per_day = 2\n" + application, "both weights and runs a day"},
      {"years = 3\n", "no application"},
  };
  for (const auto& [text, message] : cases) {
    const test::Outcome outcome = test::run_portent({"compare", dir.write("s.toml", text)});
    CAPTURE(outcome.err);
    CHECK(outcome.status == 1);
    CHECK(test::contains(outcome.err, message));
  }
}

}  // namespace portent
