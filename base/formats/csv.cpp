#include "base/formats/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/formats/csv_row.hpp"
#include "base/limits.hpp"
#include "base/measurement.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

constexpr std::string_view csv_separators = ",;\t|";
/// How far the reader looks ahead for cells that prove the decimal mark.
constexpr std::size_t vote_bytes = std::size_t{256} << 10;

struct HeaderLine {
  Header header;
  char separator = ',';
};

/// Of the ways to cut `line` that pass the test, the one with most cells.
std::optional<HeaderLine> as_header(std::string_view line, const HeaderTest& test) {
  std::optional<HeaderLine> best;
  CsvRow row;
  for (const char separator : csv_separators) {
    if (separator != ',' && line.find(separator) == std::string_view::npos) continue;
    if (!row.cut(line, separator)) continue;
    if (best && row.cells().size() <= best->header.size()) continue;
    Header header({row.cells().begin(), row.cells().end()});
    if (test(header)) best = HeaderLine{std::move(header), separator};
  }
  return best;
}

/// Takes the first line that is not blank off `text`; empty at the end.
std::string_view take_line(std::string_view& text) {
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  const auto begin = std::ranges::find_if_not(text, is_line_end);
  const auto end = std::find_if(begin, text.end(), is_line_end);
  text = {end, text.end()};
  return {begin, end};
}

/// Most cells of a long export, and the same under either decimal mark.
std::optional<double> bare_digits(std::string_view text) {
  std::uint64_t whole = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), whole);
  return failure == std::errc() && end == text.end() ? std::optional(static_cast<double>(whole)) : std::nullopt;
}

/// The decimal mark of each column and of the whole table. Columns count apart because tools write versions, such as
/// compute capability 8.0, with a point whatever the locale.
class TableVote {
 public:
  void see(const std::vector<std::string_view>& row) {
    if (columns_.size() < row.size()) columns_.resize(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i] == columns_[i].above) continue;
      columns_[i].above = row[i];
      columns_[i].vote.see(row[i]);
      table_.see(row[i]);
    }
  }
  std::optional<DecimalMark> of_column(std::size_t column) const {
    return column < columns_.size() ? columns_[column].vote.proven() : std::nullopt;
  }
  std::optional<DecimalMark> of_table() const { return table_.proven(); }

 private:
  struct Column {
    DecimalMarkVote vote;
    std::string above;
  };
  std::vector<Column> columns_;
  DecimalMarkVote table_;
};

}  // namespace

bool has_header(std::string_view head, const HeaderTest& test) {
  for (std::string_view line = take_line(head); !line.empty(); line = take_line(head)) {
    if (as_header(line, test)) return true;
  }
  return false;
}

struct CsvReader::State {
  Source& source;
  Header header;
  std::optional<char> separator;
  CsvRow row;
  /// The lines of the current row after its first.
  std::size_t continued_lines = 0;
  /// Of the row that next_row() gave before this one.
  std::size_t repeated_cells = 0;
  std::optional<TableVote> vote;

  Location location() const {
    Location where = source.location();
    where.line -= continued_lines;
    return where;
  }

  void set_header(Header next) {
    bool same = next.size() == header.size();
    for (std::size_t i = 0; same && i < next.size(); ++i) same = next.cell(i) == header.cell(i);
    if (!same) vote.reset();
    header = std::move(next);
  }

  /// Reads on until the quoted cell that is open at the end of `first_line` closes.
  void cut_across_lines(std::string_view first_line) {
    std::string text(first_line);
    for (bool open = true; open || !row.cut(text, *separator);) {
      const std::optional<std::string_view> line = source.next_line();
      if (line) ++continued_lines;
      if (!line || text.size() > limits::line_bytes || continued_lines >= limits::lines_in_row) {
        const std::string within = line ? fmt::format(" within the limit of {} lines and {} MiB", limits::lines_in_row,
                                                      limits::line_bytes >> 20)
                                        : "";
        throw Error(location(), fmt::format("a quoted cell is never closed{}, in the row {}", within, quote(text)),
                    "the file may be cut short: export it again, or remove that row");
      }
      text.append(1, '\n').append(*line);
      open = line->find('"') == std::string_view::npos;
    }
  }

  /// Empty cells only, Markdown's fence, or the rule under the header of a table drawn with bars.
  bool row_is_blank() const {
    if (row.cells().size() == 1 && row.cells().front() == "```") return true;
    if (separator != '|' && !row.cells().front().empty()) return false;
    const std::string_view filler = separator == '|' ? "-:+=" : "";
    return std::ranges::all_of(
        row.cells(), [&](std::string_view cell) { return cell.find_first_not_of(filler) == std::string_view::npos; });
  }

  const TableVote& votes() {
    if (vote) return *vote;
    vote.emplace().see(row.cells());
    std::string_view ahead = source.peek(vote_bytes);
    if (ahead.size() == vote_bytes) ahead = ahead.substr(0, ahead.find_last_of("\r\n") + 1);
    CsvRow sample;
    for (std::string_view line = take_line(ahead); !line.empty(); line = take_line(ahead)) {
      if (sample.cut(line, separator.value_or(','))) vote->see(sample.cells());
    }
    return *vote;
  }

  [[noreturn]] void reject(std::size_t column, std::string_view text, std::string_view problem,
                           const std::string& remedy) const {
    const std::string name = column < header.size() ? quote(header.cell(column)) : std::to_string(column + 1);
    throw Error(location(), fmt::format("{} in column {} {}", quote(text), name, problem), remedy);
  }

  void check_column_limit() const {
    if (row.cells().size() <= limits::columns) return;
    throw Error(location(), fmt::format("the row has more than the limit of {} cells", limits::columns),
                "export fewer columns");
  }

  double measurement(std::size_t column, double value) const {
    const std::string_view fault = fault_of_measurement(value);
    if (fault.empty()) return value;
    reject(column, row.cells()[column], fault, "correct it, or leave the cell empty if it is unknown");
  }

  void check_width() const {
    if (row.cells().size() > header.size()) refuse_extra_cells();
  }

  void refuse_extra_cells() const {
    const std::vector<std::string_view>& cells = row.cells();
    for (std::size_t extra = header.size(); header.size() > 0 && extra < cells.size(); ++extra) {
      if (cells[extra].empty()) continue;
      throw Error(location(),
                  fmt::format("the row has {} cells and the header {}, so {} has no column", cells.size(),
                              header.size(), quote(cells[extra])),
                  fmt::format("put cells that hold {} in double quotes", quote({&*separator, 1})));
    }
  }

  /// For a column in which no cell has proved a mark.
  std::optional<double> undecided_number(std::size_t column, std::string_view text) {
    const std::optional<double> with_point = parse_number(text, DecimalMark::point);
    if (with_point && text.find_first_of(".,") == std::string_view::npos) return with_point;
    const std::optional<double> with_comma = parse_number(text, DecimalMark::comma);
    if (!with_point || !with_comma || with_point == with_comma) return with_point ? with_point : with_comma;
    if (const auto mark = votes().of_table()) return mark == DecimalMark::point ? with_point : with_comma;
    // Spreadsheets separate with commas only where the decimal mark is a point.
    if (separator == ',' || (separator != ';' && text.find(',') == std::string_view::npos)) return with_point;
    reject(column, text, fmt::format("is ambiguous: it may be {} or {}", *with_point, *with_comma),
           "write it with no thousands separator, or with two or four decimals");
  }
};

CsvReader::CsvReader(Source& source) : state_(std::make_unique<State>(State{source})), cells_(state_->row.cells()) {}
CsvReader::~CsvReader() = default;

bool CsvReader::find_header(const HeaderTest& test) {
  state_->continued_lines = 0;
  while (const std::optional<std::string_view> line = state_->source.next_line()) {
    std::optional<HeaderLine> found = line->empty() ? std::nullopt : as_header(*line, test);
    if (!found) continue;
    state_->separator = found->separator;
    state_->row.cut(*line, found->separator);
    state_->check_column_limit();
    state_->set_header(std::move(found->header));
    return true;
  }
  return false;
}

const Header& CsvReader::header() const { return state_->header; }
void CsvReader::use_row_as_header() { state_->set_header(Header({row().begin(), row().end()})); }

bool CsvReader::row_repeats_header() const {
  for (std::size_t column = 0; column < header().size(); ++column) {
    if (!equals_ignoring_case(text(column), header().cell(column))) return false;
  }
  return header().size() > 0;
}

bool CsvReader::next_row() {
  State& state = *state_;
  state.repeated_cells = limits::columns;
  while (const std::optional<std::string_view> line = state.source.next_line()) {
    state.continued_lines = 0;
    if (line->empty()) continue;
    if (!state.separator) {
      state.separator = as_header(*line, [](const Header&) { return true; }).value_or(HeaderLine{}).separator;
    }
    const bool is_whole = state.row.cut(*line, *state.separator);
    state.repeated_cells = std::min(state.repeated_cells, state.row.repeated_cells());
    if (!is_whole) state.cut_across_lines(*line);
    state.check_column_limit();
    if (!state.row_is_blank()) return true;
  }
  return false;
}

std::size_t CsvReader::repeated_cells() const { return state_->repeated_cells; }

std::optional<double> CsvReader::number(std::optional<std::size_t> column) const {
  const std::string_view cell = text(column);
  if (const std::optional<double> whole = bare_digits(cell)) {
    state_->check_width();
    return whole;
  }
  if (is_missing(cell)) return std::nullopt;
  return number_in(*column, cell);
}

double CsvReader::number_in(std::size_t column, std::string_view text) const {
  state_->check_width();
  if (const std::optional<double> whole = bare_digits(text)) return *whole;
  const std::optional<DecimalMark> mark = state_->votes().of_column(column);
  if (const auto value = mark ? parse_number(text, *mark) : state_->undecided_number(column, text)) return *value;
  if (parse_number(text, DecimalMark::point) || parse_number(text, DecimalMark::comma)) {
    state_->reject(column, text, "has another decimal mark than the rest of the column", "use one mark throughout");
  }
  state_->reject(column, text, "is not a finite number", "correct it, or leave the cell empty if it is unknown");
}

std::optional<double> CsvReader::amount(std::optional<std::size_t> column) const {
  const std::optional<double> value = number(column);
  return value ? std::optional(state_->measurement(*column, *value)) : std::nullopt;
}

double CsvReader::amount_in(std::size_t column, std::string_view text) const {
  return state_->measurement(column, number_in(column, text));
}

void CsvReader::check_width() const { state_->check_width(); }
char CsvReader::separator() const { return state_->separator.value_or(','); }
DecimalMark CsvReader::decimal_mark() const { return state_->votes().of_table().value_or(DecimalMark::point); }
std::size_t CsvReader::line() const { return state_->source.line() - state_->continued_lines; }
Location CsvReader::location() const { return state_->location(); }

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  if (trim(cell).find_first_of("=+-@") == 0 && !parse_number(cell)) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;|\"") == std::string::npos && trim(cell).size() == cell.size()) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace portent
