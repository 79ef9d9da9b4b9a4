#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "base/measurement.hpp"
#include "base/text.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/ncu/launches.hpp"
#include "traces/import/ncu/metrics.hpp"
#include "traces/import/ncu/pages.hpp"

namespace portent {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The value after ", NAME " in a launch line.
std::string_view launch_field(std::string_view line, std::string_view label) {
  const std::size_t at = line.rfind(label);
  if (at == nowhere) return {};
  line.remove_prefix(at + label.size());
  return line.substr(0, line.find(", "));
}

/// "name (gx, gy, gz)x(bx, by, bz), Context 1, Stream 7, Device 0, CC 8.6", or in old versions "name, DATE, Context 1,
/// Stream 7". A summary has "Invocations 12" in place of the context and stream.
bool is_launch_line(std::string_view line) {
  return (line.find(", Stream ") != nowhere && line.find(", Context ") != nowhere) ||
         parse_number(launch_field(line, ", Invocations "));
}

NcuLaunch launch_of_line(std::string_view line) {
  NcuLaunch launch{.capability = std::string(launch_field(line, ", CC "))};
  launch.kernel.launches =
      std::clamp<std::int64_t>(parse_integer(launch_field(line, ", Invocations ")).value_or(1), 1, limits::launches);
  std::string_view name = line.substr(0, std::min({line.rfind(", Context "), line.rfind(", Device "),
                                                   line.rfind(", Block Size "), line.rfind(", Invocations ")}));
  const std::size_t times = name.rfind(")x(");
  const std::size_t grid = name.rfind('(', times);
  const std::size_t date = name.rfind(", 20");
  if (times != nowhere && grid != nowhere) {
    launch.kernel.shape = {parse_shape(name.substr(grid, times + 1 - grid)), parse_shape(name.substr(times + 2))};
    name = name.substr(0, grid);
  } else if (date != nowhere && name.find(':', date) != nowhere && !name.ends_with(')')) {
    name = name.substr(0, date);
  }
  launch.kernel.name = trim(name);
  return launch;
}

bool starts_advice(std::string_view text) {
  constexpr std::array<std::string_view, 4> marks{"OPT ", "INF ", "WRN ", "ERR "};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return text.starts_with(mark); });
}

/// A value waits for the end of its launch, when the file has shown which decimal mark it uses.
struct TextValue {
  std::string name;
  std::string unit;
  std::string text;
  std::optional<CounterId> id;  ///< Absent for a metric whose value is text.
  std::size_t line = 0;
};

class NcuTextReader {
 public:
  explicit NcuTextReader(Source& source) : source_(source) {}

  Trace read() {
    while (const std::optional<std::string_view> line = source_.next_line()) {
      if (!trim(*line).empty()) read_line(*line);
    }
    end_launch();
    return launches_.finish(source_.name());
  }

 private:
  void read_line(std::string_view line) {
    const std::string_view text = trim(line);
    const auto indent = static_cast<std::size_t>(text.data() - line.data());
    if (is_launch_line(text)) {
      end_launch();
      launch_ = launch_of_line(text);
    } else if (!launch_) {
      return;
    } else if (text.find_first_not_of("- ") == nowhere) {
      read_rule(text, indent);
    } else if (text.starts_with("Section: ") || text.starts_with("Table Name :") || starts_advice(text)) {
      end_table();
      table_ = text.starts_with("Table") ? text : "";
      if (starts_advice(text)) advice_ = trim(text.substr(4));
    } else if (!advice_.empty()) {
      if (advice_.size() < limits::line_bytes) advice_.append(1, ' ').append(text);
    } else if (!starts_.empty()) {
      read_row(text, indent);
    }
  }

  /// Units can be blank and values can hold spaces, so the dashes say where each column starts.
  void read_rule(std::string_view rule, std::size_t indent) {
    end_table();
    for (std::size_t at = 0; at != nowhere; at = rule.find('-', rule.find(' ', at))) starts_.push_back(at);
    if (starts_.size() < 3) starts_.clear();
    rule_indent_ = indent;
    rule_width_ = rule.size();
  }

  void read_row(std::string_view row, std::size_t indent) {
    if (indent > rule_indent_ + starts_[1]) {
      if (may_continue_) values_.back().text.append(1, ' ').append(row);
      return;
    }
    const auto cell = [&](std::size_t start, std::size_t end) {
      return start < row.size() ? trim(row.substr(start, end - start)) : "";
    };
    const NcuMetric metric{cell(0, starts_[1]), cell(starts_[1], starts_[2]), table_};
    // The last column is the value, or in a summary the average.
    const std::string_view value = cell(starts_.back(), nowhere);
    const std::optional<CounterId> id = find_ncu_metric(metric);
    may_continue_ = id || metric.name == opcode_metric || metric.name == gpu_name_metric;
    if (!may_continue_) return;
    if (row.size() < rule_width_ && !source_.line_was_ended()) {
      throw Error(source_.location(), "the file ends within the row " + quote(row),
                  "it seems cut short: export it again, or remove that row");
    }
    values_.push_back(
        {std::string(metric.name), std::string(metric.unit), std::string(value), id, source_.location().line});
    marks_.see(split_value(value).number);
  }

  std::optional<double> number_of(const TextValue& value) const {
    if (is_missing_value(value.text)) return std::nullopt;
    const Location where{source_.name(), value.line};
    const std::optional<double> number =
        parse_number(split_value(value.text).number, marks_.proven().value_or(DecimalMark::point));
    if (number && fault_of_measurement(*number).empty())
      return *number * unit_factor(*value.id, value.name, value.unit, where);
    throw Error(where, fmt::format("{} is not a possible value of {}", quote(value.text), quote(value.name)),
                "keep the table aligned as ncu printed it, or export it with --csv");
  }

  void end_table() {
    if (!advice_.empty()) read_rule_text(advice_, launch_->counters);
    advice_.clear();
    starts_.clear();
    may_continue_ = false;
  }

  void end_launch() {
    if (!launch_) return;
    end_table();
    for (const TextValue& value : values_) {
      if (!launch_->set_text(value.name, value.text)) launch_->set(*value.id, number_of(value));
    }
    values_.clear();
    table_.clear();
    launches_.add(*launch_);
    launch_.reset();
  }

  Source& source_;
  NcuLaunches launches_;
  std::optional<NcuLaunch> launch_;
  std::vector<TextValue> values_;
  DecimalMarkVote marks_;
  std::string table_;
  std::string advice_;
  std::vector<std::size_t> starts_;  ///< Of the columns, from the start of the rule; empty outside a table.
  std::size_t rule_indent_ = 0;
  std::size_t rule_width_ = 0;
  bool may_continue_ = false;  ///< The last row was kept, and a long value wraps onto further lines.
};

}  // namespace

bool has_ncu_text(std::string_view head) {
  if (head.find("----- -----") == nowhere) return false;
  return std::ranges::any_of(split(head, '\n'), [](std::string_view line) { return is_launch_line(trim(line)); });
}

Trace read_ncu_text(Source& source) { return NcuTextReader(source).read(); }

}  // namespace portent
