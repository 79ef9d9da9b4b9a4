#include "cli/profile/power.hpp"

#include <algorithm>
#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/formats/csv.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

using Boards = std::vector<BoardReading>;

constexpr auto sampling_interval = std::chrono::milliseconds(100);
constexpr double idle_below_percent = 10;
constexpr double busy_from_percent = 90;
constexpr std::size_t fewest_readings = 3;

std::optional<std::size_t> column_mentioning(const Header& header, std::initializer_list<std::string_view> parts) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    for (const std::string_view part : parts) {
      if (contains_ignoring_case(header.cell(column), part)) return column;
    }
  }
  return std::nullopt;
}

// rocm-smi writes a clock as "(1700Mhz)".
std::optional<double> number_within(std::string_view cell) {
  if (cell.starts_with('(')) cell.remove_prefix(1);
  return parse_number(cell.substr(0, cell.find_first_not_of("0123456789.")));
}

// The columns are those of nvidia-smi, rocm-smi and amd-smi.
Boards parse_boards(const std::string& answer) {
  const auto power_column = [](const Header& header) {
    return column_mentioning(header, {"power.draw", "Power (W)", "socket_power"});
  };
  Source source = Source::from_memory("the power readings", answer);
  CsvReader table(source);
  Boards boards;
  if (!table.find_header([&](const Header& header) { return header.size() > 2 && power_column(header); }))
    return boards;
  const Header& header = table.header();
  while (table.next_row()) {
    const auto power = number_within(table.text(power_column(header)));
    const auto busy =
        number_within(table.text(column_mentioning(header, {"utilization.gpu", "GPU use", "gfx_activity"})));
    const auto clock =
        number_within(table.text(column_mentioning(header, {"clocks.", "sclk clock speed", "gfx_0_clk"})));
    if (busy) boards.push_back({power > 0.0 ? power : std::nullopt, *busy, clock});
  }
  return boards;
}

// Power is an extra, so a tool that answers nonsense must not end the profile.
Boards read_boards(const CommandLine& query) {
  try {
    return query.empty() ? Boards() : parse_boards(ask_tool(query));
  } catch (const Error&) {
    return {};
  }
}

PowerLog keep_logging(const CommandLine& query, PowerLog log, const std::future<void>& stopped) {
  while (!log.before.empty() && stopped.wait_for(sampling_interval) == std::future_status::timeout) {
    if (Boards boards = read_boards(query); boards.size() == log.before.size()) log.during.push_back(std::move(boards));
  }
  return log;
}

bool is_idle(const BoardReading& gpu) { return gpu.busy_percent < idle_below_percent; }

// Ours: each die draws an equal part of the idle power, and the dies share the rest by how busy they are.
void add_busy_dies(std::span<const BoardReading> dies, double idle_w, int module_dies, Boards& readings) {
  if (!dies.front().power_w) return;
  double busy_percent = 0;
  for (const BoardReading& die : dies) busy_percent += die.busy_percent;
  for (BoardReading die : dies) {
    if (die.busy_percent < busy_from_percent) continue;
    die.power_w = idle_w / module_dies + (*dies.front().power_w - idle_w) * die.busy_percent / busy_percent;
    if (die.power_w > 0.0) readings.push_back(die);
  }
}

Boards busy_readings(const PowerLog& log, int module_dies) {
  Boards readings;
  for (std::size_t first = 0; first < log.before.size(); ++first) {
    if (!log.before[first].power_w) continue;
    std::size_t dies = 1;
    while (std::cmp_less(dies, module_dies) && first + dies < log.before.size() && !log.before[first + dies].power_w)
      ++dies;
    if (!std::ranges::all_of(std::span(log.before).subspan(first, dies), is_idle)) continue;
    for (const Boards& moment : log.during)
      add_busy_dies(std::span(moment).subspan(first, dies), *log.before[first].power_w, module_dies, readings);
  }
  return readings;
}

}  // namespace

std::optional<BoardReading> busy_reading(const PowerLog& log, int module_dies) {
  const Boards readings = busy_readings(log, std::max(module_dies, 1));
  if (readings.size() < fewest_readings) return std::nullopt;
  const auto count = static_cast<double>(readings.size());
  BoardReading mean{.core_mhz = 0};
  for (const BoardReading& reading : readings) {
    mean.power_w = mean.power_w.value_or(0) + reading.power_w.value_or(0) / count;
    mean.busy_percent += reading.busy_percent / count;
    mean.core_mhz = mean.core_mhz && reading.core_mhz > 0.0 ? std::optional(*mean.core_mhz + *reading.core_mhz / count)
                                                            : std::nullopt;
  }
  return mean;
}

PowerSampler::PowerSampler(const CommandLine& query) {
  log_ = std::async(std::launch::async, keep_logging, query, PowerLog{.before = read_boards(query)},
                    stopped_.get_future());
}

PowerLog PowerSampler::stop() {
  stopped_.set_value();
  return log_.get();
}

}  // namespace portent
