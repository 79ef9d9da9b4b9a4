#include "tests/emulate/harness.hpp"

#include <doctest/doctest.h>

#include "traces/import/import.hpp"

namespace portent::test {

std::string program_source(const std::string& name) { return source_dir() / "tests/emulate/programs" / name; }

Emulated emulate_program(const std::vector<std::string>& command, const std::vector<std::string>& options) {
  const TempDir folder;
  const std::string output = folder.path() / "trace.json";
  std::vector<std::string> arguments{"emulate", "-o", output};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), command.begin(), command.end());
  Emulated result{run_portent(arguments)};
  if (std::filesystem::exists(output)) result.trace = import_trace({output});
  return result;
}

std::string build_with_nvcc(const TempDir& folder, const std::string& name, const std::vector<std::string>& options) {
  const std::string program = folder.path() / "program";
  std::vector<std::string> command{"nvcc", "-o", program, program_source(name)};
  command.insert(command.end(), options.begin(), options.end());
  const Outcome built = run(command);
  REQUIRE_MESSAGE(built.status == 0, built.err);
  return program;
}

}  // namespace portent::test
