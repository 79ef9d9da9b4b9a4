#include <fmt/format.h>

#include "base/text.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/import/reader.hpp"
#include "traces/import/table/metric_table.hpp"

namespace portent {
namespace {

/// Profilers' tables have a kernel name too, and their own readers are surer.
int recognise_metric_table(std::string_view head) { return has_header(head, is_metric_table_header) ? 1 : 0; }

/// Rows may leave the device to another row.
void take_gpu_of_row(const TableRow& row, const std::string& file, DeviceClues& gpu) {
  if (gpu.name.empty()) gpu = row.gpu;
  if (row.gpu.name.empty() || equals_ignoring_case(row.gpu.name, gpu.name)) return;
  throw Error({file, row.line},
              fmt::format("the device is {}, but {} in the rows above", quote(row.gpu.name), quote(gpu.name)),
              "a table describes one GPU: give each its own file");
}

Trace read_metric_table(Source& source) {
  Trace trace{.tools = {"table"}};
  KernelList kernels;
  trace.notes = for_each_table_row(source, [&](const TableRow& row) {
    take_gpu_of_row(row, source.name(), trace.reference);
    kernels.add(row.kernel);
  });
  trace.kernels = kernels.take();
  return trace;
}

}  // namespace

Reader table_reader() {
  return {"metric table (with a column 'Kernel Name')", recognise_metric_table, read_metric_table};
}

}  // namespace portent
