// Streamed rows. Times and energies have the digits of the single precision in which they were worked out.

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "base/csv.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "report/sweep/sweep_view.hpp"

namespace portent {
namespace {

std::vector<std::string> row_columns(const SweepOutline& outline) {
  std::vector<std::string> columns{"trace", "device", "gpu"};
  for (const Axis& axis : outline.grid.axes) columns.push_back(axis.key);
  columns.insert(columns.end(), {"time_s", "energy_j"});
  if (outline.has_prices) columns.emplace_back("cost_per_run");
  columns.emplace_back("failure");
  return columns;
}

/// Writes the cells of rows in the order of row_columns(), as CSV or as JSON Lines.
class RowText {
 public:
  RowText(const SweepOutline& outline, SweepFormat format) : is_json_(format == SweepFormat::jsonl) {
    for (const std::string& column : row_columns(outline)) {
      const bool is_first = leads_.empty();
      leads_.push_back(is_json_ ? fmt::format("{}\"{}\":", is_first ? '{' : ',', column)
                                : std::string(is_first ? "" : ","));
    }
  }

  void text(std::string_view value) {
    if (value.empty()) return absent();
    lead();
    out_ += is_json_ ? trim(JsonWriter(0).value(value).take()) : std::string_view(csv_cell(value));
  }

  /// With a decimal point, so that a reader which guesses types from the first rows takes the column as real.
  template <class Real>
  void number(Real value) {
    lead();
    const std::size_t start = out_.size();
    fmt::format_to(std::back_inserter(out_), FMT_COMPILE("{}"), value);
    if (out_.find_first_of(".e", start) == std::string::npos) out_ += ".0";
  }

  void figure(std::optional<double> value) {
    if (value && std::isfinite(static_cast<float>(*value))) return number(static_cast<float>(*value));
    absent();
  }

  void end_row() {
    out_ += is_json_ ? "}\n" : "\n";
    column_ = 0;
  }

  std::string take() { return std::move(out_); }

 private:
  void lead() { out_ += leads_[column_++]; }
  void absent() {
    lead();
    if (is_json_) out_ += "null";
  }

  bool is_json_;
  std::vector<std::string> leads_;  ///< By column: what precedes its value.
  std::size_t column_ = 0;
  std::string out_;
};

}  // namespace

std::string sweep_rows_header(const SweepOutline& outline, SweepFormat format) {
  return format == SweepFormat::csv ? join(row_columns(outline), ",") + "\n" : "";
}

std::string render_sweep_rows(const SweepOutline& outline, const std::vector<TraceRow>& rows, SweepFormat format) {
  const Grid& grid = outline.grid;
  RowText out(outline, format);
  for (const TraceRow& row : rows) {
    out.text(outline.traces[row.trace]);
    out.text(grid.spec_of(row.variant));
    out.text(grid.devices[grid.device_of(row.variant)].spec);
    for (const double value : grid.values_of(row.variant)) out.number(value);
    out.figure(row.time_s);
    out.figure(row.energy_j);
    if (outline.has_prices) out.figure(row.cost);
    out.text(row.failure);
    out.end_row();
  }
  return out.take();
}

}  // namespace portent
