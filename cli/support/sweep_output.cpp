#include "cli/support/sweep_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "api/support/sweep_asked.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "cli/parsing/parser.hpp"
#include "cli/support/common_options.hpp"

namespace portent {
namespace {

/// In the order of SweepFormat.
constexpr std::array<std::string_view, 5> sweep_format_names{"table", "csv", "json", "jsonl", "html"};
constexpr std::int64_t most_shards = 1'000'000;

std::int64_t slurm_variable(const char* name, std::optional<std::int64_t> fallback = std::nullopt) {
  const char* text = std::getenv(name);
  const auto value = text != nullptr ? parse_integer(text) : fallback;
  if (value && *value >= 0) return *value;
  throw UsageError(fmt::format("--shard slurm needs a number in {}", name),
                   "run it in a job array (sbatch --array), or give --shard I/N");
}

sweep::Shard slurm_shard() {
  const std::int64_t id = slurm_variable("SLURM_ARRAY_TASK_ID");
  const std::int64_t first = slurm_variable("SLURM_ARRAY_TASK_MIN");
  const std::int64_t count = slurm_variable("SLURM_ARRAY_TASK_COUNT");
  const std::int64_t step = std::max<std::int64_t>(slurm_variable("SLURM_ARRAY_TASK_STEP", 1), 1);
  const std::int64_t last = slurm_variable("SLURM_ARRAY_TASK_MAX", first + (count - 1) * step);
  if (id < first || (last - first) / step + 1 != count) {
    throw UsageError("the job array's indices have gaps", "give the number of shards: --shard slurm/N");
  }
  if (count == 1 && id > 1) {
    throw UsageError(fmt::format("the job array has only task {}, so it does not tell the number of shards", id),
                     "give it: --shard slurm/N, or SHARDS=N for sweep.sbatch");
  }
  return {(id - first) / step + 1, count};
}

// As when a part of an array is submitted again. `merge` would take the good shards for foreign.
void refuse_other_division(const std::string& folder, const std::string& ending, const sweep::Shard& shard) {
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || !matches_glob("*-of-*.shard", name) || name.ends_with(ending)) continue;
    throw Error({folder}, fmt::format("it holds {}, but this sweep is divided into {}", quote(name), shard.count),
                "give the same number of shards (--shard slurm/N, or SHARDS=N for sweep.sbatch), or another folder");
  }
}

}  // namespace

Option sweep_format_option(std::string& format, std::string help) {
  return {"--format", &format, std::move(help), "", {sweep_format_names.begin(), sweep_format_names.end()}};
}

std::optional<sweep::SweepFormat> sweep_format_of(const std::string& format, const std::string& output) {
  std::string name =
      format.empty() ? to_lower(output.substr(std::min(output.rfind('.'), output.size()))) : "." + format;
  if (name == ".ndjson") name = ".jsonl";
  for (std::size_t i = 0; i < sweep_format_names.size(); ++i) {
    if (!name.empty() && name.substr(1) == sweep_format_names[i]) return static_cast<sweep::SweepFormat>(i);
  }
  return std::nullopt;
}

void finish_sweep_output(OutputFile& file, bool is_standard_output, const sweep::SweepOutline& outline,
                         const sweep::SweepResult& result, sweep::SweepFormat format) {
  tell_failures(outline, result, terminal_listener());
  if (!outline.question.all_rows) {
    // A shard of the first version does not hold the command.
    const PageOrigin origin{
        outline.command.empty() ? fmt::format("portent sweep {}", join(outline.traces, " ")) : outline.command,
        std::string(program_version())};
    file.write(sweep::render_sweep_answers(outline, result, format, is_standard_output ? output_style() : TextStyle{},
                                           origin));
  }
  file.commit();
}

sweep::Shard parse_shard(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const bool reads_slurm = equals_ignoring_case(parts[0], "slurm");
  sweep::Shard shard{-1, 0};
  if (reads_slurm && parts.size() == 1) shard = slurm_shard();
  if (parts.size() == 2) {
    shard = {reads_slurm ? slurm_variable("SLURM_ARRAY_TASK_ID") : parse_integer(parts[0]).value_or(-1),
             parse_integer(parts[1]).value_or(0)};
  }
  if (shard.count < 1 || shard.count > most_shards || shard.index < 0 || shard.index > shard.count) {
    throw UsageError(fmt::format("--shard cannot be {}", quote(text)),
                     fmt::format("give I/N with I from 1 to N and N up to {}, or `slurm`", most_shards));
  }
  return {shard.index == 0 ? shard.count : shard.index, shard.count};
}

std::string shard_path(const std::string& output, const sweep::Shard& shard) {
  std::error_code failure;  // Writing the file reports what is wrong with the folder.
  if (!output.ends_with('/') && !std::filesystem::is_directory(output, failure)) return output;
  std::filesystem::create_directories(output, failure);
  const std::string ending = fmt::format("-of-{:04}.shard", shard.count);
  refuse_other_division(output, ending, shard);
  return std::filesystem::path(output) / fmt::format("{:04}{}", shard.index, ending);
}

}  // namespace portent
