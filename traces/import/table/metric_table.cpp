#include "traces/import/table/metric_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "base/units.hpp"
#include "sim/operations/operation.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/merge/profiled_gpu.hpp"
#include "traces/import/nvidia/counter_ids.hpp"
#include "traces/import/table/total_rows.hpp"
#include "traces/quantity_math.hpp"

namespace portent {
namespace {

using TableColumn = std::optional<std::size_t>;

struct CounterColumn {
  std::size_t column;
  CounterId id;
  std::string unit;
};

constexpr auto size_columns = std::to_array<std::pair<std::string_view, Quantity Operation::*>>({
    {"M", &Operation::m},
    {"N", &Operation::n},
    {"K", &Operation::k},
    {"Batch", &Operation::batch},
    {"Heads", &Operation::heads},
    {"KV Heads", &Operation::kv_heads},
    {"Value Size", &Operation::value_size},
    {"Experts", &Operation::experts},
    {"Top K", &Operation::top_k},
    {"GPUs", &Operation::gpus},
});

struct AmountColumn {
  std::size_t column;
  double factor;
  Quantity Work::* figure;  ///< Null for FLOPs in the row's precision.
};

struct TableLayout {
  TableColumn name, device, case_id, group, launches, grid, block, operation, precision, stored_precision, causal,
      collective, bytes;
  std::array<TableColumn, size_columns.size()> sizes;
  std::vector<CounterColumn> counters;
  std::vector<AmountColumn> amounts;
  std::vector<std::string> unused;
  bool is_from_ncu = false;
};

/// Brackets can be part of a name, as in "Memory [%]".
std::optional<CounterId> counter_of_column(const Header& header, std::size_t column) {
  if (const std::optional<CounterId> id = find_counter(header.cell(column))) return id;
  if (const std::optional<CounterId> id = find_counter(header.name(column))) return id;
  return find_counter(with_underscores(header.name(column)));
}

bool is_column_of_times(const Header& header, std::size_t column) {
  const std::optional<Unit> unit = parse_unit(header.unit(column));
  const std::string name = to_lower(header.name(column));
  return (unit && unit->dimension == Dimension::seconds) || name == "time" || name.ends_with("timestamp");
}

/// An unknown column is ignored, but not if the table would lose its only times with it.
void refuse_unread_times(const CsvReader& csv, const TableLayout& layout) {
  const auto gives_duration = [](const CounterColumn& counter) {
    return counter.id == counter::duration || counter.id == nv::gpu_time || counter.id == nv::sm_cycles ||
           counter.id == nv::gpc_cycles;
  };
  if (std::ranges::any_of(layout.counters, gives_duration)) return;
  for (std::size_t column = 0; column < csv.header().size(); ++column) {
    if (!is_column_of_times(csv.header(), column)) continue;
    throw Error(
        csv.location(),
        fmt::format("the table has no column 'Duration', and {} is not known", quote(csv.header().cell(column))),
        "call the time of a launch 'Duration [us]', or keep a profiler's header as it was written");
  }
}

/// Finds columns by name, and remembers which have a use.
class ColumnFinder {
 public:
  explicit ColumnFinder(const Header& header) : header_(header), is_used_(header.size()) {}

  TableColumn use(TableColumn column) {
    if (column) is_used_[*column] = true;
    return column;
  }
  TableColumn exactly(std::string_view name) { return use(header_.find(name)); }

  /// The first of these names that is present. People write "KV Heads" as kv_heads, KVHeads or num_kv_heads too.
  TableColumn like(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (const TableColumn exact = exactly(name); exact || name.size() == 1 || name == "Batch") return exact;
      for (std::size_t column = 0; column < header_.size(); ++column) {
        if (squashed(header_.name(column)) == squashed(name)) return use(column);
      }
    }
    return std::nullopt;
  }

  std::vector<std::string> unused() const {
    std::vector<std::string> titles;
    for (std::size_t column = 0; column < header_.size(); ++column) {
      if (!is_used_[column] && !header_.cell(column).empty()) titles.push_back(quote(header_.cell(column)));
    }
    return titles;
  }

 private:
  static std::string squashed(std::string_view text) {
    std::string letters = to_lower(text);
    std::erase_if(letters, [](char c) { return std::string_view(" _-#.").find(c) != std::string_view::npos; });
    for (const std::string_view filler : {"numberof", "noof", "num"}) {
      if (letters.starts_with(filler)) return letters.substr(filler.size());
    }
    return letters;
  }

  const Header& header_;
  std::vector<bool> is_used_;
};

/// Amounts under the titles that people and `portent show` give them. "FLOPS", in capitals, is as often a rate.
std::vector<AmountColumn> amount_columns(const Header& header, ColumnFinder& find) {
  std::vector<AmountColumn> amounts;
  const auto add = [&](std::initializer_list<std::string_view> names, Dimension dimension, Quantity Work::* figure) {
    const TableColumn column = ColumnFinder(header).like(names);
    const std::optional<Unit> unit = column ? parse_unit(header.unit(*column)) : std::nullopt;
    if (!unit || header.name(*column).ends_with("FLOPS")) return;
    if (unit->dimension == dimension || header.unit(*column).empty())
      amounts.push_back({*find.use(column), unit->factor, figure});
  };
  add({"FP64 FLOPs"}, Dimension::count, &Work::fp64_flops);
  add({"FP32 FLOPs"}, Dimension::count, &Work::fp32_flops);
  add({"FP16 FLOPs"}, Dimension::count, &Work::fp16_flops);
  add({"FLOPs", "FLOP", "FLOP Count"}, Dimension::count, nullptr);
  add({"DRAM Bytes", "DRAM Traffic"}, Dimension::bytes, &Work::dram_bytes);
  return amounts;
}

TableLayout layout_of_table(const CsvReader& csv) {
  const Header& header = csv.header();
  ColumnFinder find(header);
  // Without calls, the columns that describe one are not used.
  const bool has_calls = header.find_any({"Operation", "Collective"}).has_value();
  const auto of_call = [&](std::string_view name) { return has_calls ? find.like({name}) : std::nullopt; };
  TableLayout layout{
      find.exactly("Kernel Name"),
      find.exactly("Device"),
      find.exactly("Case"),
      find.exactly("Group"),
      find.like({"Launches", "Calls", "Instances", "Invocations", "Launch Count", "Call Count", "Executions"}),
      find.exactly("Grid Size"),
      find.exactly("Block Size"),
      find.exactly("Operation"),
      find.exactly("Precision"),
      of_call("Stored Precision"),
      of_call("Causal"),
      find.exactly("Collective"),
      has_calls ? find.exactly("Bytes") : std::nullopt};
  // Beside a collective it counts elements.
  if (!layout.launches && !layout.collective) layout.launches = find.exactly("Count");
  std::ranges::transform(size_columns, layout.sizes.begin(), [&](const auto& size) { return of_call(size.first); });
  layout.amounts = amount_columns(header, find);
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::optional<CounterId> id = counter_of_column(header, column);
    if (!id || column == layout.grid || column == layout.block) continue;
    if (*id < counter::first_nvidia && header.find(header.name(column)) != column) {
      throw Error(csv.location(), fmt::format("the header has {} twice", quote(header.name(column))),
                  "remove one column");
    }
    layout.counters.push_back({*find.use(column), *id, std::string(header.unit(column))});
    const std::string name = to_lower(header.name(column));
    layout.is_from_ncu = layout.is_from_ncu || (name.find("__") != std::string::npos && !name.starts_with("launch__"));
  }
  refuse_unread_times(csv, layout);
  layout.unused = find.unused();
  return layout;
}

Quantity size_in_cell(const CsvReader& csv, TableColumn column) {
  const std::optional<std::int64_t> size = whole_number_in_cell(csv, column);
  return size ? Quantity::measured(static_cast<double>(*size)) : Quantity();
}

std::optional<Precision> precision_in_cell(const CsvReader& csv, TableColumn column) {
  const std::string_view type = csv.text(column);
  const std::optional<Precision> precision = parse_precision(type);
  if (precision || is_missing(type)) return precision;
  throw Error(csv.location(), quote(type) + " is not a precision",
              "write fp64, fp32, tf32, fp16, bf16, fp8, int8 or fp4");
}

Quantity causal_in_cell(const CsvReader& csv, TableColumn column) {
  const std::string word = to_lower(csv.text(column));
  if (is_missing(word)) return {};
  if (word == "true" || word == "yes") return Quantity::measured(1);
  if (word == "false" || word == "no") return Quantity::measured(0);
  const std::optional<double> number =
      parse_number(word, word.find(',') != std::string::npos ? DecimalMark::comma : DecimalMark::point);
  if (number == 0 || number == 1) return Quantity::measured(*number);
  throw Error(csv.location(), fmt::format("Causal is {}", quote(csv.text(column))), "write 1 or 0");
}

void read_collective(const CsvReader& csv, const TableLayout& layout, Operation& call) {
  const std::string_view word = csv.text(layout.collective);
  call.collective = collective_in(word);
  if (!call.collective && !is_missing(word)) {
    throw Error(csv.location(), quote(word) + " is not a collective",
                "write all_reduce, all_gather, reduce_scatter, all_to_all, broadcast or send_receive");
  }
  if (!call.collective) call.collective = collective_in(csv.text(layout.name));
  if (layout.bytes && !csv.header().unit(*layout.bytes).empty()) {
    throw Error(csv.location(), fmt::format("the column {} has a unit", quote(csv.header().cell(*layout.bytes))),
                "give whole bytes under 'Bytes'");
  }
  call.bytes = size_in_cell(csv, layout.bytes);
}

std::optional<Operation> operation_of_row(const CsvReader& csv, const TableLayout& layout) {
  const std::string_view word = csv.text(layout.operation);
  if (is_missing(word) && is_missing(csv.text(layout.collective))) return std::nullopt;
  const std::optional<OperationKind> kind =
      is_missing(word) ? OperationKind::communication : parse_operation_kind(word);
  if (!kind) {
    throw Error(csv.location(), quote(word) + " is not an operation",
                fmt::format("write one of {}, or leave the cell empty", fmt::join(operation_names(), ", ")));
  }
  Operation call{.kind = *kind,
                 .precision = precision_in_cell(csv, layout.precision),
                 .stored_precision = precision_in_cell(csv, layout.stored_precision),
                 .causal = causal_in_cell(csv, layout.causal),
                 .is_timed_alone = !layout.is_from_ncu};
  for (std::size_t i = 0; i < size_columns.size(); ++i)
    call.*size_columns[i].second = size_in_cell(csv, layout.sizes[i]);
  if (call.kind == OperationKind::communication) {
    read_collective(csv, layout, call);
  } else {
    call.gpus = {};
  }
  if (const std::string fault = fault_of(call); !fault.empty()) throw Error(csv.location(), fault, "correct the row");
  return call;
}

void read_row_counters(const CsvReader& csv, const TableLayout& layout, Counters& counters) {
  counters.clear();
  for (const auto& [column, id, unit] : layout.counters) {
    const std::optional<double> value = counter_in_cell(csv, column, id, unit);
    if (value == 0 && id == counter::duration) {
      throw Error(csv.location(), "the duration is " + quote(csv.text(column)),
                  "correct it, or leave the cell empty if it is unknown");
    }
    if (value) counters.set(id, *value);
  }
}

/// FLOPs without a precision are FP32, and those of a type that only matrix units have are theirs.
void read_row_amounts(const CsvReader& csv, const TableLayout& layout, Kernel& kernel) {
  Work& work = kernel.work;
  for (const auto& [column, factor, figure] : layout.amounts) {
    const std::optional<double> value = csv.amount(column);
    if (!value) continue;
    const Quantity amount = Quantity::measured(*value * factor);
    if (figure != nullptr) {
      work.*figure = amount;
    } else if (kernel.operation) {
      if (!kernel.operation->m && !communicates(kernel)) kernel.operation->flops = amount;
    } else {
      const Precision precision = precision_in_cell(csv, layout.precision).value_or(Precision::fp32);
      fill_in(precision == Precision::fp64   ? work.fp64_flops
              : precision == Precision::fp32 ? work.fp32_flops
              : precision == Precision::fp16 ? work.fp16_flops
                                             : work.matrix_ops[precision],
              {amount});
    }
  }
}

std::vector<std::string> notes_on_columns(const TableLayout& layout, const std::string& file) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> notes;
  if (!layout.unused.empty())
    notes.push_back(fmt::format("{}: these columns are not used: {}", file, join_first(layout.unused, most_named)));
  if (!layout.precision && std::ranges::count(layout.amounts, nullptr, &AmountColumn::figure) > 0)
    notes.push_back(fmt::format("{}: the FLOPs are taken as FP32; a column 'Precision' says otherwise", file));
  return notes;
}

/// Units may stand in a row of their own under the header.
bool takes_units_row(const CsvReader& csv, TableLayout& layout) {
  const auto is_unit = [&](const CounterColumn& counter) { return parse_unit(csv.text(counter.column)).has_value(); };
  if (!csv.text(layout.name).empty() || !std::ranges::all_of(layout.counters, is_unit)) return false;
  for (CounterColumn& counter : layout.counters) {
    if (counter.unit.empty()) counter.unit = csv.text(counter.column);
  }
  return true;
}

TableRow row_without_counters(const CsvReader& csv, const TableLayout& layout) {
  TableRow row{std::string(csv.text(layout.case_id)), std::string(csv.text(layout.group))};
  row.line = csv.line();
  if (!is_missing(csv.text(layout.device))) row.gpu.name = csv.text(layout.device);
  Kernel& kernel = row.kernel;
  kernel.name = csv.text(layout.name);
  if (kernel.name.empty())
    throw Error(csv.location(), "the row has no kernel name", "fill in 'Kernel Name', or remove the row");
  kernel.launches = whole_number_in_cell(csv, layout.launches).value_or(1);
  kernel.shape = {shape_in_cell(csv, layout.grid), shape_in_cell(csv, layout.block)};
  kernel.operation = operation_of_row(csv, layout);
  kernel.observed.cold_caches = layout.is_from_ncu;
  return row;
}

}  // namespace

bool is_metric_table_header(const Header& header) { return header.size() > 1 && header.find("Kernel Name"); }

std::vector<std::string> for_each_table_row(Source& source, const std::function<void(TableRow&)>& visit) {
  CsvReader csv(source);
  if (!csv.find_header(is_metric_table_header)) {
    throw Error({source.name()}, "no row has the column 'Kernel Name'",
                "give the table a header, as docs/formats.md describes");
  }
  TableLayout layout = layout_of_table(csv);
  Counters counters;
  DeviceClues last_gpu;
  TotalRows totals;
  std::vector<std::string> notes = notes_on_columns(layout, source.name());
  while (csv.next_row()) {
    if (csv.row_repeats_header()) continue;
    refuse_cut_row(csv, source, csv.header().size());
    if (takes_units_row(csv, layout)) continue;
    TableRow row = row_without_counters(csv, layout);
    read_row_counters(csv, layout, counters);
    if (row.gpu.name != last_gpu.name)
      last_gpu = {.name = row.gpu.name, .architecture = architecture_of_gpu(row.gpu.name)};
    // The name alone identifies the GPU, also in a user's catalog, so the clues from the counters stay out of the row.
    DeviceClues clues = last_gpu;
    apply_counters(counters, row.kernel, row.gpu.name.empty() ? row.gpu : clues);
    read_row_amounts(csv, layout, row.kernel);
    if (!totals.is_total(row.kernel, source.name(), row.line, notes)) visit(row);
  }
  return notes;
}

std::vector<TableRow> read_table_rows(Source& source) {
  std::vector<TableRow> rows;
  for_each_table_row(source, [&](TableRow& row) { rows.push_back(std::move(row)); });
  return rows;
}

}  // namespace portent
