#include "emulate/launcher/run_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/io/messages.hpp"
#include "base/io/process.hpp"
#include "base/io/temporary_folder.hpp"
#include "base/text.hpp"
#include "emulate/capability.hpp"
#include "emulate/journal.hpp"
#include "emulate/launcher/read_journal.hpp"
#include "traces/import/merge/merge.hpp"
#include "traces/ptx/compile/compile.hpp"

namespace portent::emulation {
namespace {

namespace fs = std::filesystem;

constexpr const char* stand_in_library = "libportent_stand_in.so";

fs::path stand_in_folder() {
  const fs::path own = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& root : {own, own.parent_path()}) {
    if (const fs::path folder = root / "lib/portent/stand-in"; fs::exists(folder / stand_in_library)) return folder;
  }
  throw Error({own.string()}, "the stand-in for the CUDA runtime is not beside this program, in lib/portent/stand-in",
              "install Portent whole");
}

/// Such a program would look for a GPU, whatever we offer it.
void refuse_static_runtime(const std::string& program) {
  namespace ipc = boost::interprocess;
  if (fs::file_size(program) == 0) return;
  const ipc::mapped_region file(ipc::file_mapping(program.c_str(), ipc::read_only), ipc::read_only);
  const std::string_view bytes(static_cast<const char*>(file.get_address()), file.get_size());
  const auto has = [&](std::string_view text) { return bytes.find(text) != std::string_view::npos; };
  if (!bytes.starts_with("\177ELF") || !has(".nvFatBinSegment") || has("libcudart.so")) return;
  throw Error({program}, "the CUDA runtime is linked into this program, so the emulator cannot take its place",
              "link it again with nvcc -cudart shared (in CMake, CUDA_RUNTIME_LIBRARY Shared; with clang, -lcudart)");
}

std::string prepended(const char* variable, const std::string& first) {
  const char* const rest = std::getenv(variable);
  const bool has_rest = rest != nullptr && *rest != '\0';
  return fmt::format("{}={}{}{}", variable, first, has_rest ? ":" : "", has_rest ? rest : "");
}

/// The program may start in another folder.
std::string absolute_if_path(const std::string& spec) {
  return fs::exists(spec.substr(0, spec.find(':'))) ? fs::absolute(spec).string() : spec;
}

std::vector<std::string> environment_for(const ProgramRequest& request, const Device& device,
                                         const fs::path& journals) {
  std::vector<std::string> catalogs(request.catalogs.size());
  std::ranges::transform(request.catalogs, catalogs.begin(), absolute_if_path);
  // Preloading outranks a path to the real runtime that is built into the program or set by its script. The list
  // cannot hold a space or a colon.
  const std::string library = stand_in_folder() / stand_in_library;
  return {prepended("LD_LIBRARY_PATH", stand_in_folder().string()),
          prepended("LD_PRELOAD", library.find_first_of(" :") == std::string::npos ? library : stand_in_library),
          fmt::format("{}={}", journal_variable, journals.string()),
          fmt::format("{}={}", device_variable, absolute_if_path(device.spec)),
          fmt::format("{}={}", catalogs_variable, join(catalogs, "\n")),
          fmt::format("{}={}", budget_variable, request.budget_s)};
}

void collect_journals(const fs::path& folder, const Device& device, ProgramRun& run) {
  std::vector<fs::path> files{fs::directory_iterator(folder), fs::directory_iterator()};
  std::ranges::sort(files);
  std::vector<Trace> processes;
  for (const fs::path& file : files) {
    JournalContents contents = read_journal(file.string());
    run.called_cuda = true;
    run.has_failed = run.has_failed || contents.has_failed;
    if (!contents.trace.kernels.empty()) processes.push_back(std::move(contents.trace));
  }
  if (processes.empty()) return;
  run.trace = processes.size() == 1 ? std::move(processes.front()) : merge_traces(std::move(processes));
  run.trace->reference.name = device.id;
  if (device.spec != device.id) run.trace->reference.spec = absolute_if_path(device.spec);
}

/// The words at the start of the command that name source files.
std::vector<std::string> sources_of(const std::vector<std::string>& command) {
  return {command.begin(), std::ranges::find_if_not(command, ptx::is_gpu_source)};
}

}  // namespace

ProgramRun run_program(const ProgramRequest& request, const Device& device) {
  const TemporaryFolder folder;
  const fs::path journals = fs::path(folder.path()) / "journals";
  fs::create_directory(journals);
  const std::vector<std::string> environment = environment_for(request, device, journals);

  std::vector<std::string> command = request.command;
  if (const std::vector<std::string> sources = sources_of(command); !sources.empty()) {
    constexpr int oldest_that_nvcc_takes = 75;
    note("building " + join(sources, ", "));
    command.erase(command.begin() + 1, command.begin() + std::ssize(sources));
    const std::string architecture =
        fmt::format("compute_{}", std::max(capability_told(device), oldest_that_nvcc_takes));
    command.front() = ptx::build_program(sources, request.nvcc_options, architecture, folder.path());
  } else if (const std::optional<std::string> program = find_program(command.front())) {
    refuse_static_runtime(*program);
  }

  const ProcessResult result = run_in_foreground(command, environment);
  ProgramRun run{.status = result.status};
  collect_journals(journals, device, run);
  if (run.trace && result.signal != 0) {
    warn(run.trace->notes.emplace_back(
        fmt::format("signal {} ended the program, so the trace holds only its start", result.signal)));
  }
  return run;
}

}  // namespace portent::emulation
