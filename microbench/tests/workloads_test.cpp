#include <doctest/doctest.h>

#include <cmath>
#include <sstream>

#include "microbench/tests/paper_gpu.hpp"
#include "microbench/workloads/collect.hpp"
#include "microbench/workloads/table.hpp"
#include "microbench/workloads/workload.hpp"

namespace portent::microbench {

TEST_CASE("every rung of every workload agrees with the CPU") {
  PaperGpu gpu;
  std::ostringstream progress;
  CHECK_MESSAGE(collect_workloads(gpu, {}, {{}, true, false}, progress, {}), progress.str());
}

TEST_CASE("a wrong rung has no row, and the others have theirs") {
  PaperGpu gpu;
  gpu.idle_kernel = "transpose_tiled";
  std::ostringstream progress;
  std::string table;
  CHECK_FALSE(collect_workloads(gpu, gpu.sensor(), {{"transpose"}, true}, progress,
                                [&](const std::string& text) { table = text; }));
  CHECK(table.find("tiled") == std::string::npos);
  // 10,000 cycles and one for each of 9 x 1024 threads, at 1 GHz.
  CHECK(table.find("transpose-small/padded,transpose,transpose_padded,Paper GPU,\"(3, 3, 1)\",\"(32, 32, 1)\","
                   "19216,0,30,1000,1000,\n") != std::string::npos);
}

TEST_CASE("a result is compared at its stride, and NaN never agrees") {
  const Expected expected{Element::f32, {1, 300}, 0.01, 2};
  CHECK(mismatch(expected, to_bytes<float>({1.005F, 7, 302})).empty());
  CHECK(mismatch(expected, to_bytes<float>({1, 7, 304})) == "element 2 is 304, but the CPU gives 300");
  CHECK_FALSE(mismatch(expected, to_bytes<float>({NAN, 7, 300})).empty());
  CHECK_FALSE(mismatch(expected, to_bytes<float>({1, 7})).empty());
}

TEST_CASE("counters join by kernel and order, without ncu's own time") {
  const std::string table = "Case,Kernel Name\r\n\"a,\"\"1\"\"\",sweep\r\nb,other\r\nc,sweep\r\nd,last\r\n";
  const std::string ncu = R"(==PROF== Connected, at last
"ID","Kernel Name","gpu__time_duration.sum","dram__bytes.sum","dram__bytes.sum.per_second","launch__grid_size"
"","","ns","byte","byte/s",""
"0","sweep","5","1,024","9","2"
==WARNING== Something
"1","sweep","6","2,048.50","9","n/a"
"2","last","7","8","9","1)";
  CHECK(with_counters(table, ncu) ==
        "Case,Kernel Name,dram__bytes.sum [byte],launch__grid_size\n"
        "\"a,\"\"1\"\"\",sweep,1024,2\nb,other,,\nc,sweep,2048.50,n/a\nd,last,,\n");
  CHECK_THROWS(with_counters(with_counters(table, ncu), ncu));
  CHECK_THROWS(with_counters("Case,Kernel Name\na,absent\n", ncu));
  CHECK_THROWS(with_counters(table, "==ERROR== The application returned an error code (1).\n"));
}

}  // namespace portent::microbench
