#include "traces/import/table/nccl_tests_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/limits.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "sim/operations/operation.hpp"

namespace portent {
namespace {

using Words = std::vector<std::string_view>;

Words words_of_line(std::string_view line) {
  Words words = split(line, ' ');
  std::erase(words, "");
  return words;
}

/// Empty where the line lacks the word, or ends with it.
std::string_view word_after(const Words& words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return words.end() - found > 1 ? *(found + 1) : "";
}

/// One run of one test program. A file may hold several.
class CollectiveRun {
 public:
  void see_comment(std::string_view line, const Words& words, const Location& where) {
    for (const std::string_view name : {word_after(words, "starting:"), word_after(words, "concluded:")}) {
      if (name.empty()) continue;
      kind_ = collective_in(name);
      if (!kind_) throw Error(where, quote(name) + " is no collective that Portent models", "run all_reduce_perf");
    }
    if (!word_after(words, "algbw").empty()) columns_.assign(words.begin() + 1, words.end());
    if (words.size() < 3 || words[1] != "Rank" || word_after(words, "Pid").empty()) return;
    const std::string_view host = word_after(words, "on");
    if (!host_.empty() && host != host_) {
      throw Error(where, fmt::format("the test ran on {} and on {}", quote(host_), quote(host)),
                  "run it within one node, and state the rate between nodes as network_gbs");
    }
    host_ = host;
    if (const std::size_t bus_end = line.rfind(']'); bus_end != std::string_view::npos)
      gpu_ = trim(line.substr(bus_end + 1));
    if (parse_integer(word_after(words, "Group")).value_or(0) == 0) ranks_.emplace(words[2]);
  }

  /// Takes the first time of a row, which is that out of place.
  void see_row(const Words& words, const Location& where) {
    if (columns_.empty() || words.size() < 3 || !parse_integer(words[0]) || !parse_integer(words[1])) return;
    const auto cell = [&](std::string_view column) {
      const auto at = static_cast<std::size_t>(std::ranges::find(columns_, column) - columns_.begin());
      return at < columns_.size() && at < words.size() ? words[at] : "";
    };
    const auto number = [&](std::string_view column) {
      const double value = parse_number(cell(column)).value_or(-1);
      if (value >= 0) return value;
      throw Error(where, fmt::format("the {} of this row is {}", column, quote(cell(column))),
                  "give the test's output as it was printed, with whole rows");
    };
    const Row row{number("size"), number("time") / 1e6, number("algbw"), number("busbw")};
    reduces_ = !cell("redop").empty() && cell("redop") != "none";
    if (rows_.size() == limits::kernels)
      throw Error(where, fmt::format("the test has more than {} rows", limits::kernels), "shorten it");
    if (row.bytes > 0 && row.time_s > 0) rows_.push_back(row);
  }

  bool has_rows() const { return !rows_.empty(); }

  void add_to(Trace& trace, const Location& where) const {
    if (rows_.empty()) return;
    if (ranks_.size() < 2)
      throw Error(where, "the test lists fewer than two ranks", "run it with -g 8, and keep its heading");
    if (!trace.reference.name.empty() && trace.reference.name != gpu_) {
      throw Error(where, fmt::format("the tests ran on {} and on {}", quote(trace.reference.name), quote(gpu_)),
                  "give each GPU its own file");
    }
    trace.reference.name = gpu_;
    const Collective kind = kind_ ? *kind_ : kind_shown(where);
    for (const Row& row : rows_) {
      Kernel& kernel = trace.kernels.emplace_back(Kernel{.name = std::string(name_of(kind))});
      kernel.observed.duration_s = Quantity::measured(row.time_s);
      kernel.operation = {.kind = OperationKind::communication,
                          .bytes = Quantity::measured(row.bytes),
                          .is_timed_alone = true,
                          .collective = kind,
                          .gpus = Quantity::measured(static_cast<double>(ranks_.size()))};
    }
  }

 private:
  struct Row {
    double bytes;
    double time_s;
    double algorithm_gbs;
    double bus_gbs;
  };

  /// Older versions do not name the test, but its two bandwidths differ by a factor that tells what each GPU moves.
  Collective kind_shown(const Location& where) const {
    const Row& row = *std::ranges::max_element(rows_, {}, &Row::algorithm_gbs);
    const auto gpus = static_cast<double>(ranks_.size());
    const auto has_factor = [&](double factor) {
      return row.algorithm_gbs >= 1 && std::abs(row.bus_gbs / row.algorithm_gbs - factor) < 0.03;
    };
    if (reduces_ && has_factor(2 * (gpus - 1) / gpus)) return Collective::all_reduce;
    if (has_factor((gpus - 1) / gpus)) return reduces_ ? Collective::reduce_scatter : Collective::all_gather;
    if (has_factor(1)) return Collective::broadcast;
    throw Error(where, "the output does not show which collective was timed",
                "put a line such as '# Collective test starting: all_reduce_perf' above it");
  }

  std::optional<Collective> kind_;
  std::vector<std::string> columns_;
  std::set<std::string> ranks_;
  std::string host_;
  std::string gpu_;
  bool reduces_ = false;
  std::vector<Row> rows_;
};

int recognise_nccl_tests(std::string_view head) {
  const auto has = [head](std::string_view part) { return head.find(part) != std::string_view::npos; };
  return has("algbw") && has("busbw") && has("out-of-place") ? 2 : 0;
}

Trace read_nccl_tests(Source& source) {
  Trace trace{.tools = {"nccl-tests"}};
  CollectiveRun run;
  while (const auto line = source.next_line()) {
    const Words words = words_of_line(trim(*line));
    if (words.empty()) continue;
    if (words[0] != "#") {
      run.see_row(words, source.location());
      continue;
    }
    if (run.has_rows() && !(word_after(words, "starting:").empty() && word_after(words, "nThread").empty()))
      std::exchange(run, {}).add_to(trace, source.location());
    run.see_comment(*line, words, source.location());
  }
  run.add_to(trace, {source.name()});
  if (trace.kernels.empty())
    throw Error({source.name()}, "the test's output has no timed row", "check that it ran to its end");
  return trace;
}

}  // namespace

Reader nccl_tests_reader() { return {"output of nccl-tests or rccl-tests", recognise_nccl_tests, read_nccl_tests}; }

}  // namespace portent
