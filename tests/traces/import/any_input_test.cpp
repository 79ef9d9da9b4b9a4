// What holds for every reader. The inputs are made up.
#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "tests/traces/timeline/reading.hpp"
#include "traces/import/kernels/kernel_list.hpp"

namespace portent::test {
namespace {

TEST_CASE("a value of 1e308 is refused in every format") {
  const TempDir folder;
  for (
      const std::string_view text : {
          "Kernel Name,flop_count_sp\nk,1e308\n",
          "Kernel Name,FLOPs\nk,1e308\n",
          "Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs,SQ_WAVES\n0,k,0,256,64,100,200,1e308\n",
          "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,k,Executed Instructions,inst,1e308\n",
          "Start (ns),Duration (ns),GrdX,GrdY,GrdZ,Reg/Trd,Name\n5,5,1,1,1,1e308,k\n",
          R"({"traceEvents": [{"ph": "X", "cat": "cuda_profiler_range", "name": "k", "args": {"dram__bytes.sum": 1e308}}]})",
          R"({"traceEvents": [{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1, "args": {"shared memory": 1e308}}]})",
          R"({"format": "portent-trace", "version": 1, "kernels": [{"name": "k", "work": {"fp32_flops": 1e308}}]})",
      }) {
    const std::string message = error_of([&] { import_trace({folder.write("input", text)}); });
    CHECK_MESSAGE(contains(message, "too large to be a measurement"), text, " gives ", message);
  }
}

TEST_CASE("the source page of ncu is not a table of launches") {
  const std::string message =
      error_reading("\"Kernel Name\",\"k()\",\n\"Address\",\"Source\",\"# Samples\"\n\"0x10\",\"EXIT\",\"3\"\n");
  CHECK(contains(message, "source page"));
  CHECK(contains(message, "--page raw"));
}

TEST_CASE("a name that would demangle to gigabytes stays mangled") {
  // f<A<int, int>, A<that, that>, ...>: each argument holds the one before it twice.
  const auto doubling = [](std::string_view references) {
    std::string name = "_Z1fI1AIiiE";
    for (const char reference : references) name += fmt::format("S0_IS{0}_S{0}_E", reference);
    return name + "Evv";
  };
  CHECK(clean_kernel_name(doubling("1")) == "void f<A<int, int>, A<A<int, int>, A<int, int> > >()");
  const std::string huge = doubling("123456789ABCDEFGHIJKLMNOPQRSTUVWXY");
  CHECK(clean_kernel_name(huge) == huge);
}

/// The lines of two ranks in turn, each after its tag.
std::string as_launched(const std::vector<std::string>& outputs, std::string_view tag) {
  std::string mixed = "srun: job 5 queued and waiting for resources\n";
  for (std::size_t line = 0; line + 1 < split(outputs[0], '\n').size(); ++line) {
    for (std::size_t rank = 0; rank < outputs.size(); ++rank)
      mixed += fmt::format(fmt::runtime(tag), rank) + std::string(split(outputs[rank], '\n')[line]) + "\n";
  }
  return mixed;
}

TEST_CASE("output with a launcher's prefixes reads as the ranks' outputs one after the other") {
  for (const std::string_view layout : {
           "ID,Process ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,{0},k,Duration,us,{0}\n0,{0},k,SM "
           "Frequency,Ghz,1\n",
           "ID,Process ID,Kernel Name,gpu__time_duration.sum\n,,,us\n0,{0},k,{0}\n",
           "  k (1, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 8.0\n    -------- ----- -----\n    Duration    "
           "us     {0}\n",
           "=={0}== Profiling result:\nType  Time(%)  Time  Calls  Avg  Min  Max  Name\n"
           " GPU activities:  100.00%  {0}.0us  1  {0}.0us  {0}.0us  {0}.0us  k\n",
       }) {
    const std::vector outputs{fmt::format(fmt::runtime(layout), 2), fmt::format(fmt::runtime(layout), 7)};
    for (const std::string_view tag :
         {"{}: ", "{:3}: ", "[{}] ", "[1,{}]<stdout>:", "[job-n1-5@1,{}]<stderr>: ", "[rank{}]:"}) {
      INFO(tag, layout);
      const Trace trace = read_text(as_launched(outputs, tag));
      CHECK(trace == read_text(outputs[0] + outputs[1]));
      CHECK(kernel_time_s(trace) == near(9e-6));
    }
  }
}

TEST_CASE("prefixes are found after much other output, and a kernel's name is not one") {
  const std::string table =
      "0: ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0: 0,k,Duration,us,4\n0: 1,k,Duration,us,4\n";
  CHECK(launches_of(read_text(join(std::vector<std::string>(50'000, "converging slowly\n"), "") + table)) == 2);
  CHECK(read_text("Kernel Name,Duration [us]\n1: load,4\n2: store,5\n").kernels.at(1).name == "2: store");
}

TEST_CASE("prefixes are found whatever ends the lines, and a table may stand in Markdown's fence") {
  CHECK(launches_of(read_text("0: ID,Kernel Name,Metric Name,Metric Unit,Metric Value\r0: 0,k,Duration,us,4\r")) == 1);
  CHECK(launches_of(read_text("```\nKernel Name,Duration [us]\nk,4\n```\n")) == 1);
}

TEST_CASE("a million and one distinct kernels are refused, and a million are not") {
  KernelList kernels;
  Kernel kernel;
  for (std::size_t i = 0; i < limits::kernels; ++i) {
    kernel.name = std::to_string(i);
    kernels.add(kernel);
  }
  CHECK(kernels.add(kernel) == limits::kernels - 1);
  CHECK(contains(error_of([&] { kernels.add({.name = "one more"}); }), "limit of 1000000 distinct kernels"));
}

TEST_CASE("input just past a limit names that limit") {
  const auto nested = [](std::size_t depth) {
    return fmt::format(R"({{"format": "portent-trace", "version": 1, "kernels": [], "x": {}1{}}})",
                       std::string(depth - 1, '['), std::string(depth - 1, ']'));
  };
  CHECK(error_reading(nested(limits::nesting)).empty());
  CHECK(contains(error_reading(nested(limits::nesting + 1)), "nested deeper than the limit of 64"));
  const auto wide = [](std::size_t columns) { return "Kernel Name" + std::string(columns - 1, ',') + "\nk\n"; };
  CHECK(error_reading(wide(limits::columns)).empty());
  CHECK(contains(error_reading(wide(limits::columns + 1)), "input:1: the row has more than the limit of 100000 cells"));
  const auto tall = [](std::size_t lines) {
    return "Kernel Name,Device\n\"k" + std::string(lines - 1, '\n') + "\",\n";
  };
  CHECK(error_reading(tall(limits::lines_in_row)).empty());
  CHECK(contains(error_reading(tall(limits::lines_in_row + 1)), "limit of 1000 lines"));
  CHECK(contains(error_reading("Kernel Name,Launches\na,1000000000000\nb,1\n"), "limit of 1000000000000 launches"));
}

}  // namespace
}  // namespace portent::test
