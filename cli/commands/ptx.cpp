#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "base/error.hpp"
#include "base/formats/json_writer.hpp"
#include "base/io/output_file.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "cli/support/common_options.hpp"
#include "traces/file/trace_file.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/ptx/emulate.hpp"
#include "traces/ptx/parse/kernels.hpp"
#include "traces/ptx/run/arguments.hpp"
#include "traces/ptx/run/sampling.hpp"

namespace portent {
namespace {

struct PtxArguments : CommonArguments {
  std::string file;
  std::string kernel;
  std::string grid;
  std::string block;
  std::string cluster = "1";
  std::vector<std::string> arguments;
  std::vector<std::string> variables;
  std::vector<std::string> saves;
  std::vector<std::string> nvcc_options;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> budget;
  std::optional<std::int64_t> seed;
  std::optional<std::int64_t> sample;
  bool full = false;
  std::string output;
};

std::string ptx_listing(const ptx::Module& module, Format format) {
  Table table{{{"Kernel", "kernel"}, {"Parameters", "parameters"}, {"Name in the PTX", "symbol"}}};
  JsonWriter json(3);
  json.begin_object().key("kernels").begin_array();
  for (const ptx::Function* kernel : ptx::kernels_of(module)) {
    const std::string name = clean_kernel_name(kernel->name);
    std::vector<std::string> types(kernel->parameters.size());
    std::ranges::transform(kernel->parameters, types.begin(), ptx::parameter_type);
    json.begin_object().field("name", name).field("symbol", kernel->name).field("parameters", types).end_object();
    constexpr std::size_t longest_whole_name = 80;
    table.rows.push_back({name.size() > longest_whole_name ? kernel_cell(name) : text_cell(name),
                          text_cell(join(types, ", ")), text_cell(std::string(kernel->name))});
  }
  if (format == Format::json) return json.end_array().end_object().take();
  return format == Format::csv ? render_csv(table) : render_table(table, output_style());
}

Dim3 shape_option(std::string_view flag, std::string_view text) {
  if (text.empty()) throw UsageError(fmt::format("--kernel needs {}", flag), fmt::format("add {} X[,Y[,Z]]", flag));
  const std::vector<std::string_view> parts = split(text, ',');
  Dim3 shape{1, 1, 1};
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    const std::optional<std::int64_t> length = parse_integer(parts[axis]);
    // "1,024" is meant as one number, and would be taken for two.
    if (axis >= shape.size() || !length || *length < 1 || trim(parts[axis]).starts_with('0')) {
      throw UsageError(fmt::format("{} {} is not a shape", flag, quote(text)),
                       "write X, X,Y or X,Y,Z with whole numbers from 1");
    }
    shape[axis] = *length;
  }
  return shape;
}

std::map<std::size_t, std::string> files_to_save(const PtxArguments& arguments) {
  std::map<std::size_t, std::string> files;
  for (const std::string& save : arguments.saves) {
    const std::size_t equals = save.find('=');
    const std::int64_t number = parse_integer(save.substr(0, equals)).value_or(0);
    if (number < 1 || equals == std::string::npos || equals + 1 == save.size()) {
      throw UsageError(fmt::format("--save {} is not N=FILE", quote(save)),
                       "write --save 1=out.bin for the first argument");
    }
    refuse_to_overwrite_inputs(files[number] = save.substr(equals + 1), {arguments.file});
  }
  return files;
}

ptx::EmulationRequest emulation_request(const PtxArguments& arguments) {
  ptx::EmulationRequest request{.grid = shape_option("--grid", arguments.grid),
                                .block = shape_option("--block", arguments.block),
                                .arguments = arguments.arguments,
                                .variables = arguments.variables,
                                .dynamic_shared_bytes = arguments.shared_bytes.value_or(0),
                                .full = arguments.full,
                                .sample = arguments.sample.value_or(0),
                                .budget = arguments.budget.value_or(ptx::default_budget),
                                .seed = static_cast<std::uint64_t>(arguments.seed.value_or(0)),
                                .progress = [](double share) { show_progress("emulating", share); },
                                .cluster = shape_option("--cluster", arguments.cluster)};
  if (arguments.registers) request.resources = {static_cast<int>(*arguments.registers)};
  return request;
}

void trace_ptx_kernel(const PtxArguments& arguments) {
  ptx::EmulationRequest request = emulation_request(arguments);
  const std::map<std::size_t, std::string> saves = files_to_save(arguments);
  for (const auto& [number, file] : saves) request.outputs.push_back(number);
  if (arguments.output.empty()) throw UsageError("--kernel needs -o", "add -o TRACE, or -o - for standard output");
  refuse_to_overwrite_inputs(arguments.output, {arguments.file});

  const ptx::Module module = ptx::load_module(arguments.file, arguments.nvcc_options);
  const ptx::Function& kernel = ptx::find_kernel(module, arguments.kernel);
  if (!request.resources) request.resources = ptx::ask_assembler(module, kernel);
  const ptx::Emulation emulation = ptx::emulate(module, kernel, request);
  for (const std::string& message : emulation.trace.notes) warn(message);
  for (const auto& [number, file] : saves) write_file(file, emulation.outputs.at(number));
  write_file(arguments.output, trace_to_json(emulation.trace));
  if (arguments.output == "-") return;
  const Kernel& traced = emulation.trace.kernels.front();
  note(fmt::format("wrote {}: {}, {} of {} emulated, {} registers{}", arguments.output, short_kernel_name(traced.name),
                   emulation.blocks, counted(ptx::block_count(request.grid), "block", "blocks"),
                   *traced.shape.registers, request.resources ? "" : " (estimated from live ranges)"));
}

int run_ptx(const PtxArguments& arguments) {
  if (!arguments.kernel.empty()) {
    trace_ptx_kernel(arguments);
    return 0;
  }
  print(ptx_listing(ptx::load_module(arguments.file, arguments.nvcc_options), format_of(arguments)));
  if (arguments.output.empty()) return 0;
  throw UsageError("no trace was written, because no kernel is named", "add --kernel NAME");
}

std::vector<Option> ptx_options(PtxArguments& arguments) {
  return {
      required({"FILE", &arguments.file, "PTX, or CUDA or HIP source for nvcc to compile."}),
      {"--kernel", &arguments.kernel, "The kernel to trace. Without it, the kernels are listed.", "NAME"},
      {"--grid", &arguments.grid, "Blocks in the launch.", "X[,Y[,Z]]"},
      {"--block", &arguments.block, "Threads in a block.", "X[,Y[,Z]]"},
      {"--cluster", &arguments.cluster, "Blocks in a cluster, for a kernel that does not state them.", "X[,Y[,Z]]"},
      {"--arg", &arguments.arguments,
       "The next argument: a number, or buffer:BYTES[:zeros|ramp|random|FILE|pointers:BYTES].", "A"},
      bounded({"--shared", &arguments.shared_bytes, "Dynamic shared memory of a block.", "BYTES"}, 0,
              ptx::max_shared_bytes),
      {"--set", &arguments.variables, "Fill a __constant__ or __device__ variable: zeros, ramp, random or FILE.",
       "NAME=CONTENTS"},
      {"--full", &arguments.full, "Emulate every block, not a sample."},
      bounded({"--sample", &arguments.sample, "Roughly how many blocks to sample (default: enough for an error of 2%).",
               "N"},
              1, 1e4),
      {"--save", &arguments.saves, "Write the buffer of argument N, as the launch leaves it. Implies --full.",
       "N=FILE"},
      {"--seed", &arguments.seed, "Seed of the random contents (default 0).", "N"},
      bounded({"--registers", &arguments.registers, "Registers per thread, in place of those that ptxas reports.", "N"},
              1, 255),
      bounded({"--budget", &arguments.budget,
               fmt::format("Warp instructions after which a block is stopped (default {}).", ptx::default_budget), "N"},
              1, 1e12),
      {"--nvcc", &arguments.nvcc_options, "An option for nvcc, as in --nvcc=-DTILE=32.", "OPTION"},
      {"-o,--output", &arguments.output, "The trace to write, or '-' for standard output.", "TRACE"},
      format_option(arguments),
  };
}

}  // namespace

Command ptx_command() {
  const auto arguments = std::make_shared<PtxArguments>();
  return {
      .name = "ptx",
      .summary = "Trace a kernel from its source, with no GPU",
      .description =
          "Emulates a sample of the kernel's blocks on the CPU and scales their work to the grid. The result is an "
          "ordinary trace, which every command accepts.",
      .examples = {"portent ptx saxpy.cu",
                   "portent ptx saxpy.cu --kernel saxpy --grid 4096 --block 256 --arg 1048576 --arg 2.5 "
                   "--arg buffer:4MiB:random --arg buffer:4MiB -o saxpy.json"},
      .options = ptx_options(*arguments),
      .run = [arguments] { return run_ptx(*arguments); },
  };
}

}  // namespace portent
