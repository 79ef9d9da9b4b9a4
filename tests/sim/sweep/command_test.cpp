#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/io/source.hpp"
#include "tests/support/json.hpp"
#include "tests/support/schema.hpp"
#include "tests/support/support.hpp"

namespace portent {
namespace {

using Words = std::vector<std::string>;

/// 2 devices x 3 x 11 = 66 variants, of which the 22 without SMs are impossible.
Words sweep_words(const Words& more, const Words& yet_more = {}) {
  Words words{"sweep", "example:demo", "--device",    "t4",     "--device",
              "mi210", "--vary",       "sms=0,40,80", "--vary", "core_mhz=600:1600:100"};
  words.insert(words.end(), more.begin(), more.end());
  words.insert(words.end(), yet_more.begin(), yet_more.end());
  return words;
}

std::string output_of(const Words& words, const Words& environment = {}) {
  const test::Outcome outcome = test::run_portent(words, {}, environment);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

std::string refusal_of(const Words& words) {
  const test::Outcome outcome = test::run_portent(words);
  CHECK(outcome.status != 0);
  CHECK(outcome.out.empty());
  return outcome.err;
}

std::string shard_in(const test::TempDir& folder, int index) {
  return folder.path() / fmt::format("000{}-of-0003.shard", index);
}

void run_shards(const test::TempDir& folder, const Words& options) {
  for (const char* shard : {"0/3", "1/3", "2/3"})
    output_of(sweep_words(options, {"--shard", shard, "-o", folder.path()}));
}

const Words every_question{"--top", "4", "--pareto", "--max-slowdown", "50", "--sensitivity", "--format", "json"};

TEST_CASE("the JSON counts predictions, follows its schema, and names devices that predict accepts") {
  const std::string text = output_of(sweep_words(every_question));
  const test::Json json(text);
  CHECK(test::schema_violations("sweep", text) == "");
  CHECK(json.number("/predictions") == 4 * 44);
  CHECK(json.number("/failed_variants") == 22);
  const test::Json predicted(
      output_of({"predict", "example:demo", "--device", json.text("/top/0/device"), "--format", "json"}));
  CHECK(test::relative_error(json.number("/top/0/time_s"), predicted.number("/devices/0/time_s")) < 1e-3);
}

TEST_CASE("rows stream for each trace and variant, whatever the thread count") {
  const Words many{"--trace", "example:demo", "--vary", "l2_mib=1:40:1", "--format", "csv", "--threads"};
  const std::string csv = output_of(sweep_words(many, {"1"}));
  CHECK(csv.starts_with("trace,device,gpu,sms,core_mhz,l2_mib,time_s,energy_j,failure\n"));
  CHECK(std::ranges::count(csv, '\n') == 1 + 2 * 66 * 40);
  CHECK(csv == output_of(sweep_words(many, {"3"})));

  const std::string lines = output_of(sweep_words({"--format", "jsonl"}));
  CHECK(test::Json(lines.substr(0, lines.find('\n'))).is_null("/time_s"));
  CHECK(test::Json(lines.substr(lines.rfind('{'))).text("/device") == "mi210:sms=80,core_mhz=1600");
}

TEST_CASE("shards merge to the bytes of the single run") {
  for (const Words& options : {every_question, Words{"--format", "csv"}, Words{"--format", "html"}}) {
    const test::TempDir folder;
    run_shards(folder, options);
    CHECK(output_of({"merge", shard_in(folder, 3), shard_in(folder, 1), shard_in(folder, 2)}) ==
          output_of(sweep_words(options)));
  }
}

TEST_CASE("merging names a missing, repeated, unfinished, damaged or foreign shard") {
  const test::TempDir folder;
  run_shards(folder, {"--format", "csv"});
  const std::string first = shard_in(folder, 1);
  const std::string last = shard_in(folder, 3);
  CHECK(test::contains(refusal_of({"merge", first, last}), "missing shard 2 of 3"));
  CHECK(test::contains(refusal_of({"merge", folder.path(), last}), "shard 3 of 3 is repeated"));

  std::string bytes = Source::open(shard_in(folder, 2)).read_all();
  CHECK(test::contains(refusal_of({"merge", first, last, folder.write("cut", bytes.substr(0, bytes.size() / 2))}),
                       "cut: this shard is unfinished"));
  bytes[bytes.find("example:demo,")] = 'E';
  CHECK(test::contains(refusal_of({"merge", first, last, folder.write("edited", bytes)}),
                       "edited: this shard is damaged"));
  output_of(sweep_words({"--format", "csv", "--reference", "a30", "--shard", "2/3", "-o", folder.path()}));
  CHECK(test::contains(refusal_of({"merge", folder.path()}), "0002-of-0003.shard: this shard is foreign"));
}

TEST_CASE("the array's script redoes only the shard that was killed") {
  const test::TempDir folder;
  Words command = sweep_words({"--format", "csv"});
  command[0] = folder.path();
  command.insert(command.begin(), test::source_dir() / "examples/slurm/sweep.sbatch");
  const auto run_task = [&](int task, const char* limit) {
    Words limited{"sh", "-c", fmt::format("ulimit -c 0; {} exec \"$@\"", limit), "sh"};
    limited.insert(limited.end(), command.begin(), command.end());
    return test::run(
        limited, {},
        {fmt::format("PORTENT={}/portent", test::binary_dir().string()), fmt::format("SLURM_ARRAY_TASK_ID={}", task),
         "SLURM_ARRAY_TASK_MIN=5", "SLURM_ARRAY_TASK_COUNT=3"});
  };
  // Past this limit on a file's size the kernel kills the process, in the middle of its writing.
  CHECK(run_task(6, "ulimit -f 1;").status != 0);
  CHECK(run_task(5, "").status == 0);
  CHECK(run_task(7, "").status == 0);
  CHECK(test::contains(refusal_of({"merge", folder.path()}), "missing shard 2 of 3"));

  for (const int task : {5, 6, 7}) CHECK(test::contains(run_task(task, "").err, "finished already") == (task != 6));
  CHECK(output_of({"merge", folder.path()}) == output_of(sweep_words({"--format", "csv"})));
}

TEST_CASE("a part of an array that is submitted again does not pass for the whole") {
  const test::TempDir folder;
  const auto task_of = [&](int first, int count) {
    return test::run_portent(
        sweep_words({"--shard", "slurm", "-o", folder.path()}), "",
        {fmt::format("SLURM_ARRAY_TASK_ID={}", first), fmt::format("SLURM_ARRAY_TASK_MIN={}", first),
         fmt::format("SLURM_ARRAY_TASK_COUNT={}", count)});
  };
  CHECK(test::contains(task_of(7, 1).err, "has only task 7"));
  CHECK(task_of(1, 3).status == 0);
  CHECK(test::contains(task_of(2, 2).err, "it holds '0001-of-0003.shard', but this sweep is divided into 2"));
}

TEST_CASE("bad options, a full disk and a sweep with nothing possible end with a message") {
  CHECK(test::contains(refusal_of(sweep_words({"--top", "0"})), "--top"));
  CHECK(test::contains(refusal_of(sweep_words({"--shard", "4/3"})), "--shard"));
  CHECK(test::contains(refusal_of(sweep_words({"--rank-by", "cost"})), "--prices"));
  CHECK(test::contains(refusal_of(sweep_words({"--format", "csv", "-o", "/dev/full"})), "free some space"));
  CHECK(test::contains(refusal_of({"sweep", "example:demo", "--device", "t4", "--vary", "sms=0"}),
                       "sms=0 is impossible"));
}

}  // namespace
}  // namespace portent
