#include "traces/ptx/compile/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "base/io/embedded.hpp"
#include "base/io/output_file.hpp"
#include "base/io/process.hpp"
#include "base/io/source.hpp"
#include "base/io/temporary_folder.hpp"
#include "base/text.hpp"

namespace portent::ptx {
namespace {

constexpr std::string_view hip_folder = "traces/ptx/compile/hip/";

/// nvcc hands the names of its inputs to a shell, so it is given a file of ours that includes the user's.
std::string stand_in_source(const std::string& source, const std::string& folder, std::size_t number) {
  Source::open(source);  // For the usual message if it cannot be read.
  const std::string path = std::filesystem::absolute(source).lexically_normal().string();
  if (path.find_first_of("\"\n\r") != std::string::npos)
    throw Error({source}, "a compiler cannot include a path with a quotation mark or a line end", "rename it");
  const std::string own = fmt::format("{}/source{}.cu", folder, number);
  write_file(own, fmt::format("#include \"{}\"\n", path));
  return own;
}

/// Each line of names.txt is a name that HIP and CUDA share after their prefixes, or one of HIP's and then CUDA's.
std::string hip_names() {
  std::string text = "#pragma once\n";
  for (const std::string_view line : split(embedded_text(fmt::format("{}names.txt", hip_folder)), '\n')) {
    for (const std::string_view name : line.starts_with('#') ? std::vector<std::string_view>() : split(line, ' ')) {
      const std::size_t equals = name.find('=');
      if (!name.empty()) text += fmt::format("#define hip{} cuda{}\n", name.substr(0, equals), name.substr(equals + 1));
    }
  }
  return text;
}

void write_hip_headers(const std::string& folder) {
  std::filesystem::create_directories(folder + "/hip");
  write_file(folder + "/hip/names.h", hip_names());
  const std::string_view runtime = embedded_text(fmt::format("{}runtime.cuh", hip_folder));
  write_file(folder + "/hip/hip_runtime.h", runtime);
  for (const auto& [name, cuda] :
       {std::pair("runtime_api", "cuda_runtime_api"), std::pair("fp16", "cuda_fp16"), std::pair("bf16", "cuda_bf16"),
        std::pair("vector_types", "vector_types"), std::pair("math_constants", "math_constants"),
        std::pair("cooperative_groups", "cooperative_groups")}) {
    write_file(fmt::format("{}/hip/hip_{}.h", folder, name),
               fmt::format("#include <hip/hip_runtime.h>\n#include <{}.h>\n", cuda));
  }
}

std::string run_nvcc(const std::vector<std::string>& sources, std::vector<std::string> command,
                     const std::vector<std::string>& options, const std::string& architecture,
                     const std::string& folder) {
  const std::optional<std::string> nvcc = find_cuda_tool("nvcc");
  if (!nvcc)
    throw Error({sources.front()}, "a source file needs nvcc, which is neither on PATH nor below CUDA_HOME",
                "install the CUDA toolkit, or give what it has compiled");
  command.insert(command.begin(), *nvcc);
  const auto names_architecture = [](const std::string& option) {
    return option.starts_with("-arch") || option.starts_with("-gencode") || option.starts_with("--gpu-architecture") ||
           option.starts_with("--generate-code");
  };
  if (std::ranges::none_of(options, names_architecture)) command.push_back("-arch=" + architecture);
  for (std::size_t i = 0; i < sources.size(); ++i) command.push_back(stand_in_source(sources[i], folder, i));
  write_hip_headers(folder);
  command.insert(command.end(), options.begin(), options.end());
  command.push_back("-I" + folder);
  ProcessResult result = run_process(command, {.input = ""});
  if (result.status == 0) return std::move(result.out);

  const std::vector<std::string_view> lines = split(result.err, '\n');
  const auto cause = std::ranges::find_if(lines, [](std::string_view line) {
    return contains_ignoring_case(line, "error") || contains_ignoring_case(line, "undefined") ||
           contains_ignoring_case(line, "unresolved");
  });
  throw Error({join(sources, ", ")}, "nvcc failed: " + printable(trim(cause != lines.end() ? *cause : lines.front())),
              "pass what it needs with --nvcc, as in --nvcc=-Iinclude");
}

}  // namespace

bool is_gpu_source(const std::string& path) {
  constexpr std::array endings{".cu", ".hip", ".cpp", ".cc", ".cxx"};
  return std::ranges::count(endings, to_lower(std::filesystem::path(path).extension().string())) > 0;
}

std::string compile_to_ptx(const std::string& source, const std::vector<std::string>& options) {
  const TemporaryFolder folder;
  return run_nvcc({source}, {"-ptx", "-o", "-"}, options, "sm_80", folder.path());
}

std::string build_program(const std::vector<std::string>& sources, const std::vector<std::string>& options,
                          const std::string& architecture, const std::string& folder) {
  const std::string program = folder + "/program";
  std::vector<std::string> command{
      "-o", program, "-cudart=shared", "-lineinfo", "--extended-lambda", "--expt-relaxed-constexpr"};
  if (std::ranges::none_of(options, [](const std::string& option) { return option.starts_with("-O"); }))
    command.emplace_back("-O2");
  if (sources.size() > 1) command.emplace_back("-rdc=true");
  run_nvcc(sources, command, options, architecture, folder);
  return program;
}

}  // namespace portent::ptx
