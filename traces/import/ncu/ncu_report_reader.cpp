// Nsight Compute's binary report, after the .proto files that ship with it: "NVR\0", a file header, then blocks of a
// header and a payload of sources and results. Each message follows its length in 32 bits.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <protozero/pbf_reader.hpp>
#include <string>
#include <vector>

#include "base/measurement.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/ncu/launches.hpp"
#include "traces/import/ncu/metrics.hpp"
#include "traces/import/reader.hpp"

namespace portent {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr std::string_view report_signature{"NVR\0", 4};

/// A field is read only as the type that it has, so that a damaged one is skipped and never misread.
constexpr std::uint32_t as_number(std::uint32_t field) { return protozero::tag_and_type(field, pbf_wire_type::varint); }
constexpr std::uint32_t as_bytes(std::uint32_t field) {
  return protozero::tag_and_type(field, pbf_wire_type::length_delimited);
}

struct ReportValue {
  std::optional<double> number;
  std::string text;
};

ReportValue report_value(pbf_reader message) {
  ReportValue value;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case as_bytes(1):
        value.text = message.get_string();
        break;
      case protozero::tag_and_type(2, pbf_wire_type::fixed32):
        value.number = message.get_float();
        break;
      case protozero::tag_and_type(3, pbf_wire_type::fixed64):
        value.number = message.get_double();
        break;
      case as_number(4):
      case as_number(5):
        value.number = static_cast<double>(message.get_uint64());
        break;
      default:
        message.skip();
    }
  }
  if (value.number && !fault_of_measurement(*value.number).empty()) value.number.reset();
  return value;
}

/// The value in field `field` of a metric or of one of its instances.
ReportValue value_in_field(pbf_reader message, std::uint32_t field) {
  return message.next(field, pbf_wire_type::length_delimited) ? report_value(message.get_message()) : ReportValue{};
}

std::optional<Dim3> report_shape(pbf_reader message) {
  std::array<double, 3> sizes{1, 1, 1};
  while (message.next()) {
    if (message.tag() > sizes.size() || message.wire_type() != pbf_wire_type::varint) {
      message.skip();
      continue;
    }
    double& size = sizes[message.tag() - 1];
    size = static_cast<double>(message.get_uint64());
  }
  return shape_of(sizes[0], sizes[1], sizes[2]);
}

class ReportReader {
 public:
  explicit ReportReader(Source& source) : source_(source) {}

  Trace read() {
    std::optional<Error> damage;
    try {
      read_bytes(report_signature.size());
      read_bytes(read_length());
      while (!source_.peek(1).empty()) read_block();
    } catch (const protozero::exception&) {
      damage = damaged("a message cannot be decoded");
    } catch (const Error& error) {
      damage = error;
    }
    if (damage && results_ == 0) throw Error(*damage);
    Trace trace = launches_.finish(source_.name());
    if (damage)
      trace.notes.push_back(fmt::format("only the first {} launch(es) could be read: {}", results_, damage->what()));
    if (!damage && (!waiting_.empty() || ranges_ > 0)) {
      trace.notes.push_back(
          fmt::format("{}: {} result(s) were left out, as they cover a range or a graph or their metrics have no names",
                      source_.name(), waiting_.size() + ranges_));
    }
    return trace;
  }

 private:
  struct MetricName {
    std::string text;
    std::optional<CounterId> id;
  };

  /// By a metric's name. Of two values that a result lists under one name, ncu shows the later.
  using LastValues = std::map<std::string_view, std::pair<CounterId, std::optional<double>>>;

  Error damaged(std::string_view what) const {
    return {{source_.name()},
            fmt::format("the report is damaged or cut short near byte {}: {}", offset_, what),
            "copy it again, or export it with `ncu --import REPORT --csv --page raw`"};
  }

  /// In steps, so that a false length costs no more memory than the file has bytes.
  std::string read_bytes(std::uint64_t size) {
    constexpr std::size_t step = std::size_t{1} << 20;
    std::string bytes;
    for (std::size_t have = 0; have < size;) {
      bytes.resize(std::min<std::uint64_t>(size, have + step));
      const std::size_t got = source_.read(bytes.data() + have, bytes.size() - have);
      if (got == 0) throw damaged(fmt::format("a length of {} points past the end of the file", size));
      have += got;
    }
    offset_ += size;
    return bytes;
  }

  std::uint32_t read_length() {
    const std::string bytes = read_bytes(4);
    std::uint32_t length = 0;
    for (std::size_t i = 0; i < 4; ++i) length |= std::uint32_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    return length;
  }

  void read_block() {
    const std::string header = read_bytes(read_length());
    std::uint64_t sources = 0, results = 0, end = offset_;
    for (pbf_reader message(header); message.next();) {
      switch (message.tag_and_type()) {
        case as_number(1):
          sources = message.get_uint32();
          break;
        case as_number(2):
          results = message.get_uint32();
          break;
        case as_bytes(3):
          read_session(message.get_message());
          break;
        case as_bytes(4):
          read_names(message.get_message());
          break;
        case as_number(5):
          end = offset_ + message.get_uint32();
          break;
        case as_number(7):
        case as_number(8):
        case as_number(9):
          ranges_ += message.get_uint32();
          break;
        default:
          message.skip();
      }
    }
    take_named_results();
    for (std::uint64_t i = 0; i < sources + results; ++i) {
      const std::uint32_t length = read_length();
      if (offset_ + length > end) throw damaged(fmt::format("a length of {} points past the end of its block", length));
      std::string message = read_bytes(length);
      if (i >= sources) waiting_.push_back(std::move(message));
      take_named_results();
    }
    read_bytes(end - offset_);
  }

  /// Only the command line tells whether the caches were emptied.
  void read_session(pbf_reader session) {
    if (!session.next(11, pbf_wire_type::length_delimited)) return;
    const std::string command = session.get_string();
    has_cold_caches_ = command.find(" --cache-control none") == std::string::npos &&
                       command.find(" --cache-control=none") == std::string::npos;
  }

  void read_names(pbf_reader table) {
    while (table.next(1, pbf_wire_type::length_delimited)) {
      std::string name = table.get_string();
      const std::optional<CounterId> id = find_counter(name);
      names_.push_back({std::move(name), id});
    }
  }

  /// A result can use a name that only a later block defines, and waits until then.
  void take_named_results() {
    while (!waiting_.empty() && names_.size() >= names_needed_) {
      std::optional<NcuLaunch> launch = launch_of_result(pbf_reader(waiting_.front()));
      if (!launch) return;
      launches_.add(*launch);
      waiting_.pop_front();
      ++results_;
    }
  }

  std::optional<NcuLaunch> launch_of_result(pbf_reader result) {
    NcuLaunch launch{.has_cold_caches = has_cold_caches_};
    LastValues values;
    std::array<std::string, 3> names;  // Mangled, the function's, demangled.
    while (result.next()) {
      switch (result.tag_and_type()) {
        case as_bytes(5):
        case as_bytes(6):
        case as_bytes(7): {
          std::string& name = names[result.tag() - 5];
          name = result.get_string();
          break;
        }
        case as_bytes(10):
          launch.kernel.shape.grid = report_shape(result.get_message());
          break;
        case as_bytes(11):
          launch.kernel.shape.block = report_shape(result.get_message());
          break;
        case as_bytes(13):
          read_metric(result.get_message(), launch, values);
          break;
        default:
          result.skip();
      }
    }
    if (names_needed_ > names_.size()) return std::nullopt;
    for (const auto& [name, value] : values) launch.set(value.first, value.second);
    launch.kernel.name = !names[2].empty() ? names[2] : !names[0].empty() ? names[0] : names[1];
    return launch;
  }

  void read_metric(pbf_reader metric, NcuLaunch& launch, LastValues& values) {
    pbf_reader fields = metric;
    const std::size_t index = fields.next(1, pbf_wire_type::varint) ? fields.get_uint32() : 0;
    names_needed_ = std::max(names_needed_, index + 1);
    if (index >= names_.size()) return;
    const MetricName& name = names_[index];
    if (name.id) {
      const std::optional<double> value = value_in_field(metric, 2).number;
      values[name.text] = {*name.id,
                           value ? std::optional(*value * base_unit_factor(*name.id, "").value_or(1)) : value};
    } else if (name.text == gpu_name_metric) {
      launch.gpu_name = value_in_field(metric, 2).text;
    } else if (name.text == opcode_metric) {
      read_opcodes(metric, launch.counters);
    }
  }

  static void read_opcodes(pbf_reader metric, Counters& counters) {
    OpcodeTally opcodes;
    while (metric.next(3, pbf_wire_type::length_delimited)) {
      const pbf_reader instance = metric.get_message();
      opcodes.add(value_in_field(instance, 1).text, value_in_field(instance, 2).number.value_or(0));
    }
    opcodes.store(counters);
  }

  Source& source_;
  std::uint64_t offset_ = 0;
  std::vector<MetricName> names_;
  std::size_t names_needed_ = 0;
  std::deque<std::string> waiting_;
  NcuLaunches launches_;
  std::size_t results_ = 0;
  std::size_t ranges_ = 0;
  bool has_cold_caches_ = true;
};

int recognise_ncu_report(std::string_view head) { return head.starts_with(report_signature) ? 3 : 0; }

}  // namespace

Reader ncu_report_reader() {
  return {"Nsight Compute report", recognise_ncu_report, [](Source& source) { return ReportReader(source).read(); }};
}

}  // namespace portent
