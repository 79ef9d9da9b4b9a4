#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/counters/vocabulary.hpp"
#include "traces/import/ncu/launches.hpp"
#include "traces/import/ncu/metrics.hpp"
#include "traces/import/ncu/pages.hpp"

namespace portent {
namespace {

bool is_details_header(const Header& header) {
  return header.has_all({"Kernel Name", "Metric Name"}) && header.find_any({"Metric Value", "Average"});
}

/// With `--print-summary` there is no ID, and a launch stands for several.
struct DetailsColumns {
  std::optional<std::size_t> id, process, kernel, grid, block, device, capability, invocations, table, metric, unit,
      rule;
  std::size_t value = 0;
};

DetailsColumns details_columns(const Header& header) {
  return {header.find("ID"),
          header.find("Process ID"),
          header.find("Kernel Name"),
          header.find("Grid Size"),
          header.find("Block Size"),
          header.find("Device"),
          header.find("CC"),
          header.find("Invocations"),
          header.find("Body Item Label"),
          header.find("Metric Name"),
          header.find("Metric Unit"),
          header.find("Rule Description"),
          *header.find_any({"Metric Value", "Average"})};
}

/// ncu writes a launch's rows together, but a spreadsheet may have sorted them otherwise. So the most recent launches
/// stay open for more rows.
class DetailsReader {
 public:
  explicit DetailsReader(Source& source) : source_(source), csv_(source) {}

  Trace read() {
    csv_.find_header(is_details_header);
    take_header();
    while (csv_.next_row()) {
      follows_launch_row_ = continues_launch();
      if (follows_launch_row_ || is_launch_row()) {
        read_row();
      } else {
        read_other_line();
      }
    }
    close_all();
    return launches_.finish(source_.name());
  }

 private:
  using Key = std::pair<std::string, std::int64_t>;  ///< The process and the ID.
  static constexpr std::size_t most_open = 10'000;

  /// Whether the cells that name a launch are those of the row above, which was read as one of `current_`.
  bool continues_launch() const { return follows_launch_row_ && csv_.repeated_cells() >= naming_cells_; }

  void take_header() {
    columns_ = details_columns(csv_.header());
    const DetailsColumns& c = columns_;
    naming_cells_ = 1 + *std::max({c.id, c.process, c.kernel, c.grid, c.block, c.device, c.invocations});
  }

  bool is_launch_row() const {
    if (csv_.row().size() <= *columns_.kernel) return false;
    if (parse_number(csv_.text(columns_.id ? columns_.id : columns_.invocations))) return true;
    if (!find_counter(csv_.text(columns_.metric))) return false;
    throw Error(csv_.location(), quote(csv_.text(columns_.id)) + " is not the ID of a launch",
                "correct it, or export the page again");
  }

  /// The program's output, or the header of another run.
  void read_other_line() {
    if (parse_number(csv_.text(0))) refuse_cut_row(csv_, source_, columns_.value + 1);
    if (!is_details_header(Header({csv_.row().begin(), csv_.row().end()}))) return;
    close_all();
    csv_.use_row_as_header();
    take_header();
  }

  void read_row() {
    refuse_cut_row(csv_, source_, columns_.value + 1);
    if (csv_.row().size() <= *columns_.metric) return;
    NcuLaunch& launch = follows_launch_row_ ? current_->second : launch_of_row();
    follows_launch_row_ = true;
    const NcuMetric metric{csv_.text(columns_.metric), csv_.text(columns_.unit), csv_.text(columns_.table)};
    if (metric.name.empty()) return read_rule_text(csv_.text(columns_.rule), launch.counters);
    const std::optional<CounterId> id = metrics_.find(metric);
    if (!id) return static_cast<void>(launch.set_text(metric.name, csv_.text(columns_.value)));
    if (*id >= counter::first_amd) {
      throw Error(csv_.location(), quote(metric.name) + " is an AMD counter, so Nsight Compute did not write this file",
                  "give rocprof's own output, or put the figures in a metric table");
    }
    launch.set(*id, counter_in_cell(csv_, columns_.value, *id, metric.unit));
  }

  NcuLaunch& launch_of_row() {
    const std::string_view name = csv_.text(columns_.kernel);
    const std::string_view process = columns_.id ? csv_.text(columns_.process) : summary_key();
    const std::int64_t id = parse_integer(csv_.text(columns_.id)).value_or(0);
    if (current_ == open_.end() || current_->first.second != id || current_->first.first != process) {
      current_ = open_.find({std::string(process), id});
    }
    if (current_ == open_.end()) open_launch({std::string(process), id});
    if (current_->second.kernel.name == name) return current_->second;
    throw Error(csv_.location(), fmt::format("launch {} is of {} here, but of another kernel above", id, quote(name)),
                "if the file joins several runs, start each with its header");
  }

  const std::string& summary_key() {
    summary_key_ = fmt::format("{} {} {} {} {}", csv_.text(columns_.process), csv_.text(columns_.kernel),
                               csv_.text(columns_.grid), csv_.text(columns_.block), csv_.text(columns_.device));
    return summary_key_;
  }

  void open_launch(Key key) {
    if (const auto closed = last_closed_.find(key.first);
        closed != last_closed_.end() && key.second <= closed->second) {
      throw Error(csv_.location(),
                  fmt::format("the rows of launch {} lie more than {} launches apart", key.second, most_open),
                  "sort the rows by ID");
    }
    NcuLaunch launch{.capability = std::string(csv_.text(columns_.capability))};
    // The storage of the closed launch's counters serves again.
    if (order_.size() == most_open) launch.counters = close_oldest();
    launch.counters.clear();
    launch.kernel = {.name = std::string(csv_.text(columns_.kernel)),
                     .launches = whole_number_in_cell(csv_, columns_.invocations).value_or(1),
                     .shape = {shape_in_cell(csv_, columns_.grid), shape_in_cell(csv_, columns_.block)}};
    current_ = open_.emplace(std::move(key), std::move(launch)).first;
    order_.push_back(current_);
  }

  Counters close_oldest() {
    const auto oldest = order_.front();
    order_.pop_front();
    last_closed_[oldest->first.first] = oldest->first.second;
    launches_.add(oldest->second);
    return std::move(open_.extract(oldest).mapped().counters);
  }

  void close_all() {
    while (!order_.empty()) close_oldest();
    last_closed_.clear();
    current_ = open_.end();
  }

  Source& source_;
  CsvReader csv_;
  DetailsColumns columns_;
  std::size_t naming_cells_ = 0;
  bool follows_launch_row_ = false;
  NcuMetricCache metrics_;
  NcuLaunches launches_;
  std::map<Key, NcuLaunch> open_;
  std::map<Key, NcuLaunch>::iterator current_ = open_.end();
  std::deque<std::map<Key, NcuLaunch>::iterator> order_;
  std::map<std::string, std::int64_t> last_closed_;  ///< By process.
  std::string summary_key_;
};

}  // namespace

bool has_ncu_details_csv(std::string_view head) { return has_header(head, is_details_header); }

Trace read_ncu_details_csv(Source& source) { return DetailsReader(source).read(); }

}  // namespace portent
