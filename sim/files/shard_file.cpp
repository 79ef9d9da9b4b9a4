#include "sim/files/shard_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <concepts>
#include <type_traits>

#include "base/io/source.hpp"
#include "base/text.hpp"
#include "devices/figures.hpp"
#include "traces/file/trace_file.hpp"

namespace portent::sweep {
namespace {

constexpr std::string_view shard_signature = "portent-sweep-shard 2";
/// Its header ends before the command and the devices' names.
constexpr std::string_view first_shard_signature = "portent-sweep-shard 1";
constexpr std::string_view end_of_rows = "end of rows";

std::uint32_t with_checksum_of(std::uint32_t checksum, std::string_view bytes) {
  if (bytes.empty()) return checksum;
  return static_cast<std::uint32_t>(crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// Each record's members, in the order of the file. Writing and reading both go through these.
void members(Is<Axis> auto& a, auto& visit) {
  visit(a.key, a.listed, a.first, a.step, a.per_one, a.count, a.is_percent);
}
void members(Is<GridDevice> auto& d, auto& visit) { visit(d.spec, d.stem, d.own_values); }
void members(Is<Grid> auto& g, auto& visit) { visit(g.devices, g.axes, g.variants_per_device); }
void members(Is<SweepQuestion> auto& q, auto& visit) {
  visit(q.all_rows, q.top, q.by, q.pareto, q.max_slowdown, q.sensitivity, q.heat_maps);
}
void members(Is<SweepOutline> auto& o, auto& visit) {
  visit(o.traces, o.kernels, o.grid, o.question, o.has_prices, o.currency);
}
void members(Is<ShardHeader> auto& h, auto& visit) {
  visit(h.fingerprint, h.shard.index, h.shard.count, h.format, h.outline);
}
void members(Is<SweepRow> auto& r, auto& visit) { visit(r.variant, r.time_s, r.energy_j, r.cost, r.meets_constraints); }
void members(Is<FailedVariant> auto& f, auto& visit) { visit(f.variant, f.reason); }
void members(Is<Sensitivity> auto& s, auto& visit) { visit(s.key, s.time, s.energy); }
void members(Is<DeviceBaseline> auto& b, auto& visit) { visit(b.device, b.time_s, b.energy_j, b.sensitivities); }
void members(Is<SweepResult> auto& r, auto& visit) { visit(r.evaluated, r.failed, r.failures, r.baselines, r.rows); }
void members(Is<procurement::Offer> auto& o, auto& visit) { visit(o.device, o.terms, o.price); }

/// A value on each line; a list or an optional starts with its length.
struct LineWriter {
  std::string text;

  void operator()(const auto&... values) { (write(values), ...); }

  void write(const std::string& value) { text.append(printable(value)).push_back('\n'); }
  void write(double value) { fmt::format_to(std::back_inserter(text), "{}\n", value); }
  template <class T>
  void write(const std::optional<T>& value) {
    write(value ? std::vector{*value} : std::vector<T>{});
  }
  template <class T>
  void write(const std::vector<T>& values) {
    write(values.size());
    for (const T& value : values) write(value);
  }
  template <class T>
  void write(const T& value) {
    if constexpr (std::is_class_v<T>) {
      members(value, *this);
    } else {
      fmt::format_to(std::back_inserter(text), "{}\n", static_cast<std::int64_t>(value));
    }
  }
};

class LineReader {
 public:
  explicit LineReader(const std::string& path) : source_(Source::open(path)) {
    if (source_.head().empty() || shard_signature.starts_with(source_.head())) refuse("unfinished");
    const std::string_view signature = line();
    is_first_version_ = signature == first_shard_signature;
    if (is_first_version_ || signature == shard_signature) return;
    throw Error({path}, "this is not a shard of a sweep by this version of Portent",
                "give the files that `portent sweep --shard` wrote");
  }

  void operator()(auto&... values) { (read(values), ...); }

  bool is_first_version() const { return is_first_version_; }

  std::string_view line() {
    const auto text = source_.next_line();
    if (!text || !source_.line_was_ended()) refuse("unfinished");
    checksum_ = with_checksum_of(with_checksum_of(checksum_, *text), "\n");
    return *text;
  }

  void read(std::string& value) { value = line(); }
  void read(double& value) { value = number<double>(); }
  template <class T>
  void read(std::optional<T>& value) {
    if (number<std::int64_t>() != 0) read(value.emplace());
  }
  template <class T>
  void read(std::vector<T>& values) {
    for (auto left = number<std::int64_t>(); left > 0; --left) read(values.emplace_back());
  }
  template <class T>
  void read(T& value) {
    if constexpr (std::is_class_v<T>) {
      members(value, *this);
    } else {
      value = static_cast<T>(number<std::int64_t>());
    }
  }

  void check_end() {
    const std::int64_t expected = checksum_;
    if (number<std::int64_t>() != expected || source_.next_line()) refuse("damaged");
  }

  [[noreturn]] void refuse(std::string_view state) const {
    throw Error({source_.name()}, fmt::format("this shard is {}", state), "run it again");
  }

 private:
  template <class T>
  T number() {
    const std::string_view text = line();
    T value{};
    if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) refuse("damaged");
    return value;
  }

  Source source_;
  bool is_first_version_ = false;
  std::uint32_t checksum_ = 0;
};

bool is_sound_grid(const Grid& grid) {
  auto variants = static_cast<double>(grid.devices.size());
  for (const Axis& axis : grid.axes) {
    if (axis.count < 1 || (!axis.listed.empty() && std::ssize(axis.listed) != axis.count)) return false;
    variants *= static_cast<double>(axis.count);
  }
  return variants >= 1 && variants <= static_cast<double>(most_variants) &&
         variants == static_cast<double>(grid.variants_per_device) * static_cast<double>(grid.devices.size()) &&
         std::ranges::all_of(grid.devices,
                             [&](const GridDevice& d) { return d.own_values.size() == grid.axes.size(); });
}

/// Whether all indices point at something. The checksum shows only that the file is as it was written.
bool is_sound_shard(const ShardFile& file) {
  const SweepOutline& outline = file.header.outline;
  if (!is_sound_grid(outline.grid)) return false;
  const auto in_grid = [&](const auto& row) { return row.variant >= 0 && row.variant < outline.grid.variants(); };
  const auto is_device = [&](const DeviceBaseline& b) {
    return b.device >= 0 && b.device < std::ssize(outline.grid.devices);
  };
  return file.header.shard.index >= 1 && file.header.shard.index <= file.header.shard.count &&
         outline.question.top >= 1 && outline.question.by <= procurement::Objective::cost &&
         file.header.format <= SweepFormat::html && std::ranges::all_of(file.result.rows, in_grid) &&
         std::ranges::all_of(file.result.failures, in_grid) && std::ranges::all_of(file.result.baselines, is_device);
}

void write_device_figures(LineWriter& lines, Device device) {
  lines(device.spec, device.architecture, device.settings.clock_is_fixed);
  for (const Figure& figure : all_figures()) std::visit([&](const auto* value) { lines(*value); }, figure.slot(device));
}

}  // namespace

std::string fingerprint_of(const Sweep& sweep, SweepFormat format, std::string_view build) {
  LineWriter lines;
  lines(sweep.outline, format, sweep.prices.offers, sweep.assumptions.vendor);
  for (const procurement::AssumptionField& field : procurement::assumption_fields())
    lines(sweep.assumptions.*field.member);
  for (const Device& device : sweep.devices) write_device_figures(lines, device);
  std::uint32_t checksum = with_checksum_of(0, build);
  for (const advice::Supposition& supposition : sweep.suppositions)
    checksum = with_checksum_of(checksum, supposition.text);
  for (const PreparedRun& run : sweep.runs) {
    const Trace& trace = run.trace();
    checksum = with_checksum_of(
        checksum,
        trace_to_json({.kernels = trace.kernels, .peak_memory_bytes = trace.peak_memory_bytes, .also = trace.also}));
    if (run.reference() != nullptr) write_device_figures(lines, *run.reference());
    for (const ConstantSpec& spec : constant_specs) lines(run.constants().*spec.member);
  }
  return fmt::format("{:08x}{:08x}", checksum, with_checksum_of(0, lines.text));
}

ShardWriter::ShardWriter(const std::string& path, const ShardHeader& header) : file_(path) {
  LineWriter lines;
  lines(std::string(shard_signature), header, header.outline.command, header.outline.device_names);
  write_rows(lines.text);
}

void ShardWriter::write_rows(std::string_view lines) {
  checksum_ = with_checksum_of(checksum_, lines);
  file_.write(lines);
}

void ShardWriter::finish(const SweepResult& result) {
  LineWriter lines;
  lines(std::string(end_of_rows), result);
  write_rows(lines.text);
  file_.write(fmt::format("{}\n", checksum_));
  file_.commit();
}

ShardFile read_shard_file(const std::string& path, const std::function<void(std::string_view)>& take_rows) {
  LineReader lines(path);
  ShardFile file;
  lines(file.header);
  if (!lines.is_first_version()) lines(file.header.outline.command, file.header.outline.device_names);
  for (std::string_view row = lines.line(); row != end_of_rows; row = lines.line()) {
    if (!take_rows) continue;
    take_rows(row);
    take_rows("\n");
  }
  lines(file.result);
  lines.check_end();
  if (!is_sound_shard(file)) lines.refuse("damaged");
  return file;
}

}  // namespace portent::sweep
