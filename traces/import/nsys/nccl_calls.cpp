#include "traces/import/nsys/nccl_calls.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <tuple>
#include <vector>

#include "sim/operations/operation.hpp"

namespace portent {
namespace {

/// A payload follows its domain, its schema and two sizes, of eight bytes each.
constexpr std::size_t payload_header_bytes = 32;

template <class Integer>
std::optional<Integer> integer_in_blob(std::string_view blob, std::size_t offset) {
  if (offset > blob.size() || blob.size() - offset < sizeof(Integer)) return std::nullopt;
  return boost::endian::endian_load<Integer, sizeof(Integer), boost::endian::order::little>(
      reinterpret_cast<const unsigned char*>(blob.data() + offset));
}

/// Where each field lies in a payload, by domain, schema and name.
class PayloadSchemas {
 public:
  explicit PayloadSchemas(const Database& database) {
    database.for_each_row("NVTX_PAYLOAD_SCHEMA_ENTRIES", {"domainId", "schemaId", "name", "offset"},
                          [this](const DatabaseRow& row) {
                            offsets_.try_emplace({row.integer(0), row.integer(1), std::string(row.text(2))},
                                                 static_cast<std::uint32_t>(row.integer(3).value_or(0)));
                          });
  }

  bool empty() const { return offsets_.empty(); }

  template <class Integer>
  std::optional<Integer> field(std::string_view blob, const char* name) const {
    const auto found =
        offsets_.find({integer_in_blob<std::int64_t>(blob, 0), integer_in_blob<std::int64_t>(blob, 8), name});
    return found == offsets_.end() ? std::nullopt
                                   : integer_in_blob<Integer>(blob, payload_header_bytes + found->second);
  }

 private:
  std::map<std::tuple<std::optional<std::int64_t>, std::optional<std::int64_t>, std::string>, std::size_t> offsets_;
};

/// A call of NCCL or, without a collective, one that launches a kernel.
struct ThreadCall {
  std::int64_t thread = 0;
  std::int64_t start_ns = 0;
  std::int64_t id = 0;  ///< The communicator, or the launch's correlation.
  std::optional<Collective> collective;
  double bytes = 0;
};

/// The calls of one group share a kernel. Nothing where they differ in kind or communicator, or are sends and receives.
std::optional<Operation> operation_of_group(const std::vector<ThreadCall>& group, Quantity ranks) {
  const ThreadCall& first = group.front();
  double bytes = 0;
  for (const ThreadCall& call : group) {
    if (call.id != first.id || call.collective != first.collective) return std::nullopt;
    bytes += call.bytes;
  }
  if (first.collective == Collective::send_receive) {
    if (group.size() > 1) return std::nullopt;
    ranks = Quantity::measured(2);
  } else if (first.collective != Collective::all_reduce && first.collective != Collective::broadcast) {
    // NCCL records the part of one rank.
    bytes *= ranks.value_or(0);
  }
  return Operation{.kind = OperationKind::communication,
                   .bytes = bytes > 0 ? Quantity::measured(bytes) : Quantity(),
                   .library = "NCCL",
                   .collective = first.collective,
                   .gpus = ranks};
}

}  // namespace

NcclCalls read_nccl_calls(const Database& database, const StringTable& strings) {
  const PayloadSchemas schemas(database);
  if (schemas.empty()) return {};
  std::vector<ThreadCall> calls;
  std::map<std::int64_t, Quantity> ranks;
  database.for_each_row("NVTX_EVENTS", {"globalTid", "start", "textId", "text", "binaryData"},
                        [&](const DatabaseRow& row) {
                          const std::string_view name = row.text(3).empty() ? string_in(strings, row, 2) : row.text(3);
                          if (!name.starts_with("nccl")) return;
                          const std::string_view blob = row.blob(4);
                          const auto communicator = schemas.field<std::int64_t>(blob, "NCCL communicator ID");
                          const auto count = schemas.field<std::int32_t>(blob, "No. of ranks");
                          if (communicator && count > 0) ranks[*communicator] = Quantity::measured(*count);
                          const auto bytes = schemas.field<std::int64_t>(blob, "Message size [bytes]");
                          if (const auto collective = collective_in(name); collective && bytes > 0) {
                            calls.push_back({row.integer(0).value_or(0), row.integer(1).value_or(0),
                                             communicator.value_or(0), collective, static_cast<double>(*bytes)});
                          }
                        });
  if (calls.empty()) return {};
  database.for_each_row(
      "CUPTI_ACTIVITY_KIND_RUNTIME", {"globalTid", "start", "nameId", "correlationId"}, [&](const DatabaseRow& row) {
        if (string_in(strings, row, 2).find("LaunchKernel") != std::string_view::npos)
          calls.push_back({row.integer(0).value_or(0), row.integer(1).value_or(0), row.integer(3).value_or(-1)});
      });
  std::ranges::stable_sort(calls, {}, [](const ThreadCall& call) { return std::pair(call.thread, call.start_ns); });

  NcclCalls launched;
  std::vector<ThreadCall> group;
  for (const ThreadCall& call : calls) {
    if (!group.empty() && group.front().thread != call.thread) group.clear();
    if (call.collective) group.push_back(call);
    if (call.collective || group.empty()) continue;
    if (const auto operation = operation_of_group(group, ranks[group.front().id]))
      launched.emplace(std::pair(nsys_process(call.thread), call.id), *operation);
    group.clear();
  }
  return launched;
}

}  // namespace portent
