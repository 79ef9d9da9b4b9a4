#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "microbench/benchmarks/suite.hpp"
#include "microbench/gemms/collect.hpp"
#include "microbench/workloads/collect.hpp"
#include "microbench/workloads/table.hpp"

namespace portent::microbench {
namespace {

constexpr const char* usage = R"(Measures a GPU for Portent. It changes no clock or other setting.

Commands:
  measure [BENCHMARK...]   run the microbenchmarks and write a device descriptor (the default)
  workloads [WORKLOAD...]  check and time the workloads, and write a metric table
  check [WORKLOAD...]      only check them: each kernel runs once, as a profiler wants it
  join TABLE NCU_CSV       add the counters of `ncu --csv --page raw` to that table (needs -o)
  gemms [PRECISION...]     time cuBLAS on many shapes, and write a metric table
  id                       print the GPU's name in the form of an id
  list                     print the names of the benchmarks, workloads and precisions

Options:
  -o FILE    where to write; by default ID.toml, ID.csv or ID-gemms.csv
  --gpu N    which GPU; by default 0
  --small    tiny workloads and few shapes, to try things out
)";

/// Leaves the last benchmark a minute within the five that a run may take.
constexpr double measuring_budget_s = 240;

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct CommandLine {
  std::string command = "measure";
  std::vector<std::string> names;
  std::string output;
  int gpu = 0;
  bool small = false;
};

int gpu_index(const std::string& text) {
  if (text.size() <= 4 && text.find_first_not_of("0123456789") == std::string::npos) return std::stoi(text);
  throw UsageError("--gpu takes a GPU's index, not '" + text + "'");
}

CommandLine parse(const std::vector<std::string>& words) {
  CommandLine line;
  bool has_command = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto value = [&] {
      ++i;
      if (i == words.size() || words[i].empty()) throw UsageError(word + " needs a value");
      return words[i];
    };
    if (word == "-h" || word == "--help") return {"help"};
    if (word == "-o") {
      line.output = value();
    } else if (word == "--gpu") {
      line.gpu = gpu_index(value());
    } else if (word == "--small") {
      line.small = true;
    } else if (word[0] == '-') {
      throw UsageError(std::string("unknown option ").append(word));
    } else if (has_command) {
      line.names.push_back(word);
    } else {
      line.command = word;
      has_command = true;
    }
  }
  return line;
}

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

void refuse_unknown(const std::vector<std::string>& names, const std::vector<std::string>& known) {
  const auto unknown =
      std::find_if(names.begin(), names.end(), [&](const auto& name) { return !contains(known, name); });
  if (unknown != names.end()) throw UsageError("'" + *unknown + "' is not among this command's names in `list`");
}

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names;
  for (const Benchmark& benchmark : all_benchmarks()) names.push_back(benchmark.name);
  return names;
}

std::string id_of(const GpuInfo& gpu) {
  std::string id;
  for (const unsigned char letter : gpu.name) {
    if (std::isalnum(letter) != 0) {
      id += static_cast<char>(std::tolower(letter));
    } else if (!id.empty() && id.back() != '-') {
      id += '-';
    }
  }
  return id.substr(0, id.find_last_not_of('-') + 1);
}

std::string load(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// The file is replaced whole or not at all.
void save(const std::string& path, const std::string& text) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw std::runtime_error("cannot write " + path + ": it is not an ordinary file");
  }
  const std::string partial = path + ".part";
  std::ofstream file(partial);
  file << text;
  file.close();
  if (file && std::rename(partial.c_str(), path.c_str()) == 0) return;
  const std::string reason = std::strerror(errno);
  std::remove(partial.c_str());
  throw std::runtime_error("cannot write " + path + ": " + reason);
}

Sensor announced_sensor(const GpuInfo& gpu) {
  Sensor sensor = open_sensor(gpu);
  std::cerr << gpu.name << " (" << gpu.architecture << "), " << gpu.toolkit << '\n';
  if (sensor.library.empty()) std::cerr << "No NVML, ROCm SMI or AMD SMI: power and the real clock will be unknown.\n";
  return sensor;
}

bool measure(const CommandLine& line) {
  refuse_unknown(line.names, benchmark_names());
  std::vector<Benchmark> chosen;
  for (const Benchmark& benchmark : all_benchmarks()) {
    if (line.names.empty() || contains(line.names, benchmark.name)) chosen.push_back(benchmark);
  }
  const std::unique_ptr<Gpu> gpu = open_gpu(line.gpu);
  const Sensor sensor = announced_sensor(gpu->info());
  const std::string path = line.output.empty() ? id_of(gpu->info()) + ".toml" : line.output;
  Session session{*gpu, sensor};
  const bool all_ran = run_benchmarks(session, chosen, measuring_budget_s, std::cerr,
                                      [&] { save(path, descriptor_text(gpu->info(), sensor, session.report)); });
  std::cerr << "Wrote " << path << (all_ran ? "" : ", without the benchmarks that failed")
            << "; `portent devices add` takes it.\n";
  return all_ran;
}

bool run_workloads(const CommandLine& line, bool timed) {
  refuse_unknown(line.names, workload_names());
  const std::unique_ptr<Gpu> gpu = open_gpu(line.gpu);
  const Sensor sensor = timed ? announced_sensor(gpu->info()) : Sensor{};
  const std::string path = line.output.empty() ? id_of(gpu->info()) + ".csv" : line.output;
  return collect_workloads(*gpu, sensor, {line.names, line.small, timed}, std::cerr,
                           [&](const std::string& table) { save(path, table); });
}

bool run_gemms(const CommandLine& line) {
  refuse_unknown(line.names, gemm_precision_names());
  const std::unique_ptr<Gpu> gpu = open_gpu(line.gpu);
  const std::unique_ptr<GemmLibrary> library = open_gemm_library();
  if (!library) throw std::runtime_error("`gemms` needs cuBLAS, and this program was built without it");
  const std::string path = line.output.empty() ? id_of(gpu->info()) + "-gemms.csv" : line.output;
  GemmOptions options{line.names};
  if (line.small) options.shapes = 8;
  return collect_gemms(*library, gpu->info(), options, std::cerr, [&](const std::string& table) { save(path, table); });
}

void join(const CommandLine& line) {
  if (line.names.size() != 2 || line.output.empty()) throw UsageError("write: join TABLE NCU_CSV -o FILE");
  save(line.output, with_counters(load(line.names[0]), load(line.names[1])));
}

void list() {
  for (const auto& [title, names] : {std::pair{"Benchmarks:", benchmark_names()},
                                     {"Workloads:", workload_names()},
                                     {"Precisions:", gemm_precision_names()}}) {
    std::cout << title << '\n';
    for (const std::string& name : names) std::cout << "  " << name << '\n';
  }
}

bool run(const CommandLine& line) {
  if (line.command == "measure") return measure(line);
  if (line.command == "workloads" || line.command == "check") return run_workloads(line, line.command == "workloads");
  if (line.command == "gemms") return run_gemms(line);
  if (line.command == "join") {
    join(line);
  } else if (line.command == "id") {
    std::cout << id_of(open_gpu(line.gpu)->info()) << '\n';
  } else if (line.command == "list") {
    list();
  } else if (line.command == "help") {
    std::cout << usage;
  } else {
    throw UsageError("unknown command '" + line.command + "'");
  }
  return true;
}

}  // namespace
}  // namespace portent::microbench

int main(int argc, char** argv) {
  namespace microbench = portent::microbench;
  try {
    return microbench::run(microbench::parse({argv + 1, argv + argc})) ? 0 : 1;
  } catch (const microbench::UsageError& error) {
    std::cerr << "portent-microbench: " << error.what() << "; see --help\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "portent-microbench: " << error.what() << '\n';
    return 1;
  }
}
