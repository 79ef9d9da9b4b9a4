#include "api/support/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"
#include "base/io/output_file.hpp"
#include "base/io/temporary_folder.hpp"
#include "base/text.hpp"
#include "devices/spec.hpp"
#include "traces/file/trace_file.hpp"
#include "traces/import/import.hpp"

namespace portent {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// `--device t4 l4` makes l4 an input.
void refuse_devices_as_inputs(const std::vector<std::string>& inputs, const Catalog& catalog) {
  for (const std::string& input : inputs) {
    std::error_code unreadable;
    const bool is_device =
        std::ranges::find(catalog.devices, split_spec(input).device, &Device::id) != catalog.devices.end();
    if (is_device && !std::filesystem::exists(input, unreadable)) {
      throw UsageError(fmt::format("{} is a GPU, not a file", quote(input)), "write --device before each GPU");
    }
  }
}

/// Null for a path.
const Trace* held_trace(const studies::Inputs& inputs, const std::string& name) {
  const auto found = inputs.traces.find(name);
  return found != inputs.traces.end() ? found->second.get() : nullptr;
}

/// Traces in memory are merged, cut or given a reference as files, so that the importer's rules hold for them too.
class HeldAsFiles {
 public:
  /// The inputs' names, with a file's path for each that stands for a trace.
  std::vector<std::string> paths_of(std::vector<std::string> names, const studies::Inputs& inputs) {
    for (std::string& name : names) {
      const Trace* held = held_trace(inputs, name);
      if (held == nullptr) continue;
      if (!folder_) folder_.emplace();
      name = paths_.try_emplace(name, fmt::format("{}/{}.json", folder_->path(), paths_.size())).first->second;
      write_file(name, trace_to_json(*held));
    }
    return names;
  }

  bool is_empty() const { return paths_.empty(); }

  /// With the user's names in place of those paths.
  std::string renamed(std::string message) const {
    for (const auto& [name, path] : paths_) boost::replace_all(message, path, name);
    return message;
  }

 private:
  std::optional<TemporaryFolder> folder_;
  std::map<std::string, std::string> paths_;
};

Trace imported(const studies::Inputs& inputs, const Catalog& catalog, const studies::Listener& listener) {
  HeldAsFiles held;
  const std::vector<std::string> paths = held.paths_of(inputs.inputs, inputs);
  refuse_devices_as_inputs(paths, catalog);
  const auto on_progress = [&](const std::string& file, double share) {
    listener.progress(fmt::format("reading {}", std::filesystem::path(file).filename().string()), share);
  };
  const ImportOptions options{inputs.reference, &catalog, on_progress, held.paths_of(inputs.also, inputs),
                              inputs.ranges};
  try {
    Trace trace = import_trace(paths, options);
    for (std::string& line : trace.notes) line = held.renamed(line);
    return trace;
  } catch (const Error& error) {
    if (held.is_empty()) throw;
    throw Error(held.renamed(error.what()), "");
  }
}

std::shared_ptr<const Trace> shared_trace(Trace trace, bool is_gpu_time) {
  if (is_gpu_time) trace.timeline.reset();
  return std::make_shared<const Trace>(std::move(trace));
}

}  // namespace

std::string user_catalog_dir() {
  const std::string config_home = environment_value("XDG_CONFIG_HOME");
  const std::filesystem::path base = config_home.empty() ? std::filesystem::path(environment_value("HOME")) / ".config"
                                                         : std::filesystem::path(config_home);
  return (base / "portent" / "devices").string();
}

std::vector<std::string> catalog_paths(const studies::Inputs& inputs) {
  std::vector<std::string> paths = inputs.catalogs;
  std::error_code unreadable;
  if (std::filesystem::is_directory(user_catalog_dir(), unreadable)) paths.insert(paths.begin(), user_catalog_dir());
  return paths;
}

Catalog catalog_of(const studies::Inputs& inputs) { return load_catalog(catalog_paths(inputs)); }

Constants constants_of(const studies::Inputs& inputs) {
  return inputs.constants.empty() ? builtin_constants() : load_constants(inputs.constants);
}

Trace trace_of(const studies::Inputs& inputs, const Catalog& catalog, const studies::Listener& listener) {
  require_inputs(inputs);
  const Trace* held = held_trace(inputs, inputs.inputs.front());
  const bool is_whole =
      inputs.inputs.size() == 1 && inputs.reference.empty() && inputs.also.empty() && inputs.ranges.empty();
  Trace trace = held != nullptr && is_whole ? *held : imported(inputs, catalog, listener);
  listener.progress("", 1);
  for (const std::string& line : trace.notes) listener.warn(line);
  return trace;
}

LoadedRun::LoadedRun(const studies::Inputs& inputs, const Catalog& catalog, const studies::Listener& listener,
                     bool is_gpu_time)
    : constants(std::make_shared<const Constants>(constants_of(inputs))),
      trace(shared_trace(trace_of(inputs, catalog, listener), is_gpu_time)),
      run(prepare_run(*trace, catalog, *constants)) {}

std::vector<advice::Supposition> suppositions_of(const std::vector<std::string>& assumed) {
  std::vector<advice::Supposition> suppositions(assumed.size());
  std::ranges::transform(assumed, suppositions.begin(), advice::parse_supposition);
  return suppositions;
}

void require_inputs(const studies::Inputs& inputs) {
  if (inputs.inputs.empty()) throw UsageError("there is no input", "give a profile or a trace, such as example:demo");
}

void refuse_also_among(std::size_t programs, const studies::Inputs& inputs) {
  if (programs < 2 || inputs.also.empty()) return;
  throw UsageError(fmt::format("--also is of one program, and there are {}", programs),
                   "join each program's profiles with `portent import FILE --also FILE -o TRACE`");
}

void check_output(const std::string& output, const studies::Inputs& inputs,
                  const std::vector<std::string>& more_inputs) {
  check_writable(output);
  if (std::error_code unreadable; !std::filesystem::exists(output, unreadable)) return;
  std::vector<std::string> named{inputs.constants, user_catalog_dir()};
  for (const auto* paths : {&inputs.inputs, &inputs.also, &inputs.catalogs, &more_inputs})
    named.insert(named.end(), paths->begin(), paths->end());
  for (const std::string& spec : inputs.devices) named.emplace_back(split_spec(spec).device);
  named.emplace_back(split_spec(inputs.reference).device);
  refuse_to_overwrite_inputs(output, named);
  // No reader takes a page from a folder, so one may be written there again.
  if (!to_lower(output).ends_with(".html")) refuse_to_overwrite_inputs(output, files_of_inputs(named));
}

}  // namespace portent
