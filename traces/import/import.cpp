#include "traces/import/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "traces/complete.hpp"
#include "traces/import/amd/rocprof.hpp"
#include "traces/import/amd/rocprof_files.hpp"
#include "traces/import/check_figures.hpp"
#include "traces/import/kernels/library_calls.hpp"
#include "traces/import/merge/merge.hpp"
#include "traces/import/merge/merge_emulation.hpp"
#include "traces/import/merge/profiled_gpu.hpp"
#include "traces/import/merge/reference_choice.hpp"
#include "traces/import/preamble.hpp"
#include "traces/import/pytorch/pytorch_reader.hpp"
#include "traces/import/rank_prefixes.hpp"
#include "traces/import/reader.hpp"
#include "traces/ptx/compile/compile.hpp"
#include "traces/ranges.hpp"

namespace portent {
namespace {

struct InputFile {
  std::string path;
  bool was_named = true;  ///< By the user, rather than found in a folder.
};

std::optional<Reader> surest_reader(std::string_view head) {
  const std::vector<Reader> readers = registered_readers();
  // A signature stands at the start, which spares every reader its search of the whole head for a header.
  constexpr int by_signature = 3;
  for (const Reader& reader : readers) {
    if (reader.recognise(head.substr(0, 512)) == by_signature) return reader;
  }
  std::optional<Reader> surest;
  int best = 0;
  // The first bytes win a tie: a database holds the program's output, in which a reader of text may find its header.
  for (const std::string_view start : {head.substr(0, 16), head}) {
    for (const Reader& reader : readers) {
      const int sureness = reader.recognise(start);
      if (sureness > best) surest = reader;
      best = std::max(best, sureness);
    }
  }
  return surest;
}

bool is_known_format(std::string_view head) { return surest_reader(head).has_value(); }

Source open_input(const std::string& path) {
  Source source = Source::open(path);
  remove_rank_prefixes(source, source.head(), is_known_format);
  return source;
}

/// Where one input has only a mangled name that another spells out.
void spell_out_names(std::vector<Trace>& parts, const DemangledNames& names) {
  for (Trace& part : parts) {
    for (Kernel& kernel : part.kernels) {
      if (const auto found = names.find(kernel.name); found != names.end()) kernel.name = found->second;
    }
  }
}

/// Readers say a thing for each GPU or table that it is true of.
void drop_repeated_notes(Trace& trace) {
  std::set<std::string> seen;
  std::erase_if(trace.notes, [&](const std::string& line) { return !seen.insert(line).second; });
}

[[noreturn]] void refuse_unknown_format(Source& source) {
  const std::string_view head = trim(source.head());
  if (head.empty())
    throw Error({source.name()}, "the file is empty", "check that the profiler ran to its end, and export it again");
  if (ptx::is_gpu_source(source.name()) || source.name().ends_with(".ptx")) {
    throw Error({source.name()}, "this is source code, and no profile",
                "make a trace of it first: of a program with `portent emulate`, or of one kernel with `portent ptx`");
  }
  std::vector<std::string_view> formats;
  for (const Reader& reader : registered_readers()) formats.push_back(reader.name);
  const std::string remedy =
      fmt::format("give one of: {}. A GPU's description goes to `portent devices add`", fmt::join(formats, "; "));
  if (head.find('\0') != std::string_view::npos)
    throw Error({source.name()}, "this binary file is in no known format", remedy);
  throw Error({source.name(), 1},
              "the file is in no known format: it starts with " + quote(head.substr(0, head.find_first_of("\r\n"))),
              remedy);
}

std::vector<std::string> files_of_folder(const std::string& folder) {
  std::vector<std::string> files = rocprof_folder_files(folder);
  if (!files.empty()) return files;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    std::error_code ignored;
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (entry.is_regular_file(ignored) && !is_hidden) files.push_back(entry.path().string());
  }
  if (failure) throw Error({folder}, "the folder cannot be read: " + failure.message(), "check its permissions");
  std::ranges::sort(files);
  return files;
}

/// Each file once, however often and by whatever path it is reached.
std::vector<InputFile> files_to_import(const std::vector<std::string>& paths) {
  std::vector<InputFile> files;
  std::set<std::filesystem::path> seen;
  const auto add = [&](const std::string& path, bool was_named) {
    std::error_code failure;
    const std::filesystem::path canonical = std::filesystem::canonical(path, failure);
    if (seen.insert(failure ? std::filesystem::path(path) : canonical).second) files.push_back({path, was_named});
  };
  for (const std::string& path : paths) {
    std::error_code failure;
    const bool is_folder = path != "-" && std::filesystem::is_directory(path, failure);
    if (!is_folder) add(path, true);
    for (const std::string& found : is_folder ? files_of_folder(path) : rocprof_side_files(path)) add(found, false);
  }
  return files;
}

/// AMD's files make one part, since each needs the others to be understood. PyTorch's are read together too.
std::vector<Trace> read_parts(const std::vector<InputFile>& files, const ImportOptions& options, const Device* named) {
  DemangledNames names;
  std::vector<Trace> parts;
  std::vector<Source> of_rocprof;
  std::vector<Source> of_pytorch;
  for (const InputFile& file : files) {
    Source source = open_input(file.path);
    if (options.on_progress) source.on_progress([&](double share) { options.on_progress(file.path, share); });
    if (is_rocprof_file(source.head())) {
      of_rocprof.push_back(std::move(source));
      continue;
    }
    const std::optional<Reader> reader = surest_reader(source.head());
    if (reader && reader->name == pytorch_reader().name) {
      of_pytorch.push_back(std::move(source));
    } else if (reader) {
      parts.push_back(reader->read_with_names != nullptr ? reader->read_with_names(source, names)
                                                         : reader->read(source));
    } else if (file.was_named) {
      parts.push_back(read_input(source));
    }
  }
  spell_out_names(parts, names);
  std::ranges::move(read_pytorch(of_pytorch), std::back_inserter(parts));
  if (!of_rocprof.empty()) parts.push_back(read_rocprof(of_rocprof, named));
  return parts;
}

Trace import_one_run(const std::vector<std::string>& paths, const ImportOptions& options, const Catalog& catalog) {
  std::optional<Device> named;
  if (!options.reference.empty()) named = find_device(catalog, options.reference);

  std::vector<Trace> parts = read_parts(files_to_import(paths), options, named ? &*named : nullptr);
  const Location where{join(paths, ", ")};
  if (parts.empty())
    throw Error(where, "no file there is in a known format", "name the folder that the profiler wrote, or its export");
  for (const Trace& part : parts) check_figures(part, where);
  if (const auto profile = std::ranges::find_if_not(parts, is_emulation); named)
    (profile != parts.end() ? *profile : parts.front()).reference.spec = options.reference;
  std::vector<FurtherProfile> further;
  for (Trace& part : parts) std::ranges::move(std::exchange(part.also, {}), std::back_inserter(further));
  Trace trace = parts.size() == 1 ? std::move(parts.front()) : merge_traces(std::move(parts), &catalog);
  trace.also = std::move(further);
  if (trace.kernels.empty() && !trace.timeline) {
    throw Error(where, "there is no kernel launch in it",
                "give the export that lists the kernels, and check that the program launched any. A GPU's description "
                "alone goes to `portent devices add`");
  }

  if (named) note_contradicted_reference(catalog, *named, trace);
  if (!named) choose_among_siblings(catalog, trace);
  recognise_library_calls(trace);
  if (const std::optional<Device> reference = gpu_if_known(catalog, trace.reference)) {
    for (Kernel& kernel : trace.kernels) complete_kernel(kernel, *reference);
  }
  return trace;
}

void import_further_profile(const std::string& path, ImportOptions options, const Catalog& catalog, Trace& trace) {
  options.reference.clear();
  Trace other = import_one_run({path}, options, catalog);
  if (!gpu_if_known(catalog, other.reference)) {
    throw Error({path}, "this further profile does not name a GPU of the catalog",
                "name it with `portent import FILE --reference SPEC -o TRACE`, and give that trace");
  }
  for (const std::string& line : other.notes) trace.notes.push_back(fmt::format("{}: {}", path, line));
  other.also.insert(other.also.begin(), {std::move(other.reference), std::move(other.kernels)});
  for (FurtherProfile& profile : other.also) {
    const bool is_the_first = profile.reference == trace.reference && profile.kernels == trace.kernels;
    if (is_the_first || std::ranges::count(trace.also, profile) > 0) {
      trace.notes.push_back(fmt::format("{}: a profile that is given twice counts once", path));
    } else {
      trace.also.push_back(std::move(profile));
    }
  }
}

}  // namespace

Trace read_input(Source& source) {
  remove_rank_prefixes(source, source.head(), is_known_format);
  std::optional<Reader> reader = surest_reader(source.head());
  if (!reader) {
    remove_rank_prefixes(source, skip_program_output(source), is_known_format);
    reader = surest_reader(skip_program_output(source));
  }
  if (!reader) refuse_unknown_format(source);
  Trace trace = reader->read(source);
  check_figures(trace, {source.name()});
  return trace;
}

std::vector<std::string> files_of_inputs(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (InputFile& file : files_to_import(paths)) files.push_back(std::move(file.path));
  return files;
}

Trace import_trace(const std::vector<std::string>& paths, const ImportOptions& options) {
  const Catalog& catalog = options.catalog != nullptr ? *options.catalog : builtin_catalog();
  Trace trace = import_one_run(paths, options, catalog);
  for (const std::string& path : options.also) import_further_profile(path, options, catalog, trace);
  if (!options.ranges.empty()) keep_ranges(trace, options.ranges);
  drop_repeated_notes(trace);
  return trace;
}

}  // namespace portent
