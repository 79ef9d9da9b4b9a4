// The report of Nsight Systems, whose format is closed, by way of `nsys export`.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "base/io/output_file.hpp"
#include "base/io/process.hpp"
#include "base/io/temporary_folder.hpp"
#include "base/io/unfinished_file.hpp"
#include "base/text.hpp"
#include "traces/import/nsys/nsys_sqlite_reader.hpp"
#include "traces/import/reader.hpp"

namespace portent {
namespace {

/// nsys wants a file, with its own extension.
void place_report(Source& source, const std::string& path) {
  if (const std::optional<std::string> plain = source.plain_path())
    return std::filesystem::create_symlink(std::filesystem::absolute(*plain), path);
  OutputFile copy(path);
  std::string buffer(std::size_t{1} << 20, ' ');
  while (const std::size_t size = source.read(buffer.data(), buffer.size())) copy.write({buffer.data(), size});
  copy.commit();
}

/// NCCL's sizes are in the payloads of its ranges, which only newer versions can be asked for.
std::vector<std::string> nsys_export_command(const std::string& nsys, const std::string& report,
                                             const std::string& database) {
  std::vector<std::string> command{nsys, "export", "--type=sqlite", "--quiet=true", "--output=" + database, report};
  if (run_process({nsys, "export", "--help"}, {.input = ""}).out.find("--include-blobs") != std::string::npos)
    command.insert(command.end() - 1, "--include-blobs=true");
  return command;
}

Trace read_nsys_report(Source& source, DemangledNames& names) {
  const std::optional<std::string> nsys = find_cuda_tool("nsys");
  if (!nsys) {
    throw Error({source.name()}, "this is a report of Nsight Systems, whose format is closed",
                "convert it with `nsys export --type sqlite` and give the .sqlite file, or put nsys on PATH");
  }
  const TemporaryFolder temporary;
  const UnfinishedFile folder(temporary.path());
  const UnfinishedFile report(folder.path() +
                              (source.name().ends_with(".qdrep") ? "/report.qdrep" : "/report.nsys-rep"));
  const UnfinishedFile database(folder.path() + "/report.sqlite");
  place_report(source, report.path());
  const ProcessResult result = run_process(nsys_export_command(*nsys, report.path(), database.path()), {.input = ""});
  if (result.status != 0 || !std::filesystem::exists(database.path())) {
    std::string said(trim(result.err + result.out));
    std::ranges::replace(said, '\n', ' ');
    throw Error({source.name()},
                fmt::format("`nsys export` failed on it with status {}: {}", result.status,
                            printable(whole_characters(said, 400))),
                "check that it is whole and that this nsys is no older than it, or export it where it was made");
  }
  Source exported = Source::open(database.path());
  return read_nsys_database(exported, source.name(), names);
}

int recognise_nsys_report(std::string_view head) { return head.starts_with("NVIDIA Tegra Profiler Report") ? 3 : 0; }

}  // namespace

Reader nsys_report_reader() {
  return {"Nsight Systems report", recognise_nsys_report, without_names<read_nsys_report>, read_nsys_report};
}

}  // namespace portent
