#include "traces/import/amd/dispatch_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/formats/csv.hpp"
#include "base/text.hpp"
#include "traces/import/amd/dispatch_columns.hpp"
#include "traces/import/amd/layouts.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/counters/vocabulary.hpp"
#include "traces/quantity_math.hpp"

namespace portent::amd {
namespace {

// The rows of one launch may lie this many launches apart in the long layout.
constexpr std::size_t open_launches = 1024;

std::optional<Dim3> dimensions_of(const CsvReader& table, const std::array<DispatchColumns::Column, 3>& columns) {
  constexpr double largest = 1e18;
  if (!columns[0]) return std::nullopt;
  Dim3 dimensions{1, 1, 1};
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
    const double size = columns[axis] ? table.amount(columns[axis]).value_or(0) : 1;
    if (size < 1 || size > largest) return std::nullopt;
    dimensions[axis] = static_cast<std::int64_t>(size);
  }
  return dimensions;
}

Quantity quantity_of(const CsvReader& table, DispatchColumns::Column column, CounterId id, std::string_view unit = {}) {
  const std::optional<double> value = column ? counter_in_cell(table, *column, id, unit) : std::nullopt;
  return value ? Quantity::measured(*value) : Quantity();
}

LaunchShape shape_of(const CsvReader& table, const DispatchColumns& columns) {
  const Quantity lds = quantity_of(table, columns.lds, counter::shared_bytes);
  LaunchShape shape{.shared_bytes = columns.lds_is_static ? as_derived(lds) : lds};
  set_geometry(shape, dimensions_of(table, columns.grid), dimensions_of(table, columns.block));
  if (const Quantity registers = quantity_of(table, columns.registers, counter::registers)) {
    shape.registers = Quantity::measured(
        *registers + quantity_of(table, columns.accumulation_registers, counter::registers).value_or(0));
  }
  return shape;
}

}  // namespace

struct DispatchTable::State {
  explicit State(Source& input) : source(input), table(input) {}

  bool next_whole_row();
  void read_launch(Dispatch& dispatch);
  Dispatch& launch_of_row();
  void read_long_counter(Dispatch& dispatch);
  void fill();

  Source& source;
  CsvReader table;
  DispatchColumns columns;
  std::map<std::string, std::optional<NamedCounter>, std::less<>> long_counters;
  std::vector<Dispatch> ring;  // Launch n lies at n % open_launches, so that its storage is used again.
  std::set<std::int64_t> gpus;
  std::size_t opened = 0;
  std::size_t taken = 0;
  std::int64_t highest_id = -1;
  bool at_end = false;
  std::size_t cut_line = 0;
  std::size_t untimed = 0;
  std::string first_untimed;
};

bool DispatchTable::State::next_whole_row() {
  while (table.next_row()) {
    const std::vector<std::string_view>& row = table.row();
    if (opened == 0) columns = dispatch_columns(header_for_rows(table.header(), row.size()));
    if (table.row_repeats_header()) continue;
    const bool is_long = row.size() > columns.count && !row.back().empty();
    if (row.size() >= columns.count && !is_long) return true;
    const Location where = table.location();
    if (is_long || opened == 0 || table.next_row()) {
      throw Error(where,
                  fmt::format("this row has {} cells than the header's {}", is_long ? "more" : "fewer", columns.count),
                  "export the profile again; a kernel name with commas needs quotes");
    }
    cut_line = where.line;
    break;
  }
  return false;
}

void DispatchTable::State::read_launch(Dispatch& dispatch) {
  const auto number = [&](DispatchColumns::Column column) { return trailing_number(table.text(column)); };
  dispatch.name = table.text(columns.name);
  if (dispatch.name.empty())
    throw Error(table.location(), "this launch has no kernel name", "export the profile again");
  dispatch.id = number(columns.id);
  dispatch.stream = {number(columns.process), number(columns.gpu),
                     stream_or_queue(number(columns.stream), number(columns.queue))};
  const std::int64_t correlation = number(columns.correlation);
  dispatch.correlation = correlation > 0 ? std::optional(correlation) : std::nullopt;
  dispatch.shape = shape_of(table, columns);
  dispatch.wave_size = wave_size_of(table.amount(columns.wave_size));
  set_times(dispatch, timestamp_of(table, columns.start), timestamp_of(table, columns.end));
  if (!dispatch.span) dispatch.duration_s = if_positive(quantity_of(table, columns.duration, counter::duration, "ns"));
  if (!dispatch.duration_s && columns.start && untimed++ == 0) {
    first_untimed = fmt::format("line {} runs from {} to {}", table.location().line, quote(table.text(columns.start)),
                                quote(table.text(columns.end)));
  }
  dispatch.counters.clear();
  for (const auto& [column, counter] : columns.counters) {
    if (const auto value = counter_in_cell(table, column, counter.id, ""))
      add_reading(dispatch.counters, {counter.id, counter.extent, 0, *value});
  }
}

Dispatch& DispatchTable::State::launch_of_row() {
  const std::int64_t id = trailing_number(table.text(columns.id));
  if (columns.counter_name && id <= highest_id) {
    const std::int64_t process = trailing_number(table.text(columns.process));
    for (std::size_t number = opened; number > taken; --number) {
      Dispatch& open = ring[(number - 1) % open_launches];
      const bool is_same_process =
          columns.process ? open.stream.process == process : open.name == table.text(columns.name);
      if (open.id == id && is_same_process) return open;
    }
  }
  highest_id = std::max(highest_id, id);
  if (ring.size() < open_launches) ring.emplace_back();
  Dispatch& dispatch = ring[opened % open_launches];
  read_launch(dispatch);
  gpus.insert(dispatch.stream.gpu);
  ++opened;
  return dispatch;
}

void DispatchTable::State::read_long_counter(Dispatch& dispatch) {
  const std::string_view name = table.text(columns.counter_name);
  auto known = long_counters.find(name);
  if (known == long_counters.end()) {
    if (taken > 0 && dispatch.id < highest_id) {
      throw Error(table.location(),
                  fmt::format("counter {} comes long after the other rows of its launch", quote(name)),
                  "sort the rows by Dispatch_Id, or give each pass as a file of its own");
    }
    known = long_counters.emplace(name, find_amd_counter(name)).first;
  }
  const std::optional<NamedCounter>& counter = known->second;
  if (!counter) return;
  if (const auto value = counter_in_cell(table, *columns.counter_value, counter->id, "")) {
    // Where passes share a file, each has its own times.
    add_reading(dispatch.counters,
                {counter->id, counter->extent, timestamp_of(table, columns.start).value_or(0), *value});
  }
}

void DispatchTable::State::fill() {
  const std::size_t wanted = columns.counter_name ? open_launches : 1;
  while (!at_end && opened - taken < wanted) {
    at_end = !next_whole_row();
    if (at_end) return;
    Dispatch& dispatch = launch_of_row();
    if (columns.counter_name) read_long_counter(dispatch);
  }
}

DispatchTable::DispatchTable(Source& source) : state_(std::make_unique<State>(source)) {
  find_table(state_->table, Layout::dispatches);
  const Header& header = state_->table.header();
  const DispatchColumns& columns = state_->columns = dispatch_columns(header);
  if (columns.counter_name && !(columns.counter_value && columns.id)) {
    throw Error(state_->table.location(), "a table with Counter_Name lacks Counter_Value or Dispatch_Id",
                "keep all of rocprof's columns");
  }
  state_->fill();
}

DispatchTable::DispatchTable(DispatchTable&&) noexcept = default;
DispatchTable::~DispatchTable() = default;

const Dispatch* DispatchTable::current() const {
  return state_->taken < state_->opened ? &state_->ring[state_->taken % open_launches] : nullptr;
}

void DispatchTable::next() {
  ++state_->taken;
  state_->fill();
}

const std::string& DispatchTable::file() const { return state_->source.name(); }
bool DispatchTable::has_counters() const { return state_->columns.has_counters; }
const std::set<std::int64_t>& DispatchTable::gpus() const { return state_->gpus; }

std::set<std::string> DispatchTable::counter_names() const {
  std::set<std::string> names;
  for (const auto& entry : state_->long_counters) names.insert(entry.first);
  if (state_->columns.counter_name) return names;
  const Header& header = state_->table.header();
  for (std::size_t column = 0; column < state_->columns.count; ++column) names.insert(header.cell(column));
  return names;
}

std::vector<std::string> DispatchTable::notes() const {
  std::vector<std::string> notes;
  if (state_->cut_line > 0) {
    notes.push_back(fmt::format("{}:{}: the file ends within this row, which is left out", file(), state_->cut_line));
  }
  if (state_->untimed > 0) {
    notes.push_back(
        fmt::format("{}: the durations of {} of {} launches are lost ({}); a spreadsheet rounds timestamps, so use the "
                    "profiler's own "
                    "file",
                    file(), state_->untimed, state_->opened, state_->first_untimed));
  }
  return notes;
}

}  // namespace portent::amd
