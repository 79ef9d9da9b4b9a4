#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "tests/support/ncu.hpp"
#include "tests/traces/timeline/databases.hpp"

// The exports here are made up, in the layouts of Nsight Systems.
namespace portent {
namespace {

using test::contains;
using test::error_reading;
using test::near;
using test::read_database;
using test::read_text;
using test::write_database;

const std::string kernel_tables = R"sql(
  CREATE TABLE StringIds(id, value);
  INSERT INTO StringIds VALUES (1, 'scale(float *)'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaStreamWaitEvent_v3020'),
                               (4, 'cudaEventRecord_v3020');
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, demangledName, gridX, gridY, gridZ,
                                          blockX, blockY, blockZ, registersPerThread, staticSharedMemory, dynamicSharedMemory);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 3000, 1, 7, 10, 1, 8, 1, 1, 256, 1, 1, 32, 100, 28),
                                                (9000, 11000, 1, 8, 13, 1, 8, 1, 1, 256, 1, 1, 32, 100, 28);
)sql";

TEST_CASE("a database gives launches, copies, waits between streams, memory and the GPU that ran them") {
  const Trace trace = read_database(kernel_tables + R"sql(
    CREATE TABLE TARGET_INFO_GPU(id, name, smCount, clockRate, memoryBandwidth, computeMajor, computeMinor);
    INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA L4', 58, 1, 1, 8, 9), (1, 'Tesla T4', 40, 1590000000, 320000000000, 7, 5);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, streamId, bytes, copyKind, srcKind, dstKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (12000, 13000, 1, 8, 4096, 2, 2, 0);
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (0, 500, 5, 10, 2), (600, 700, 5, 11, 4), (800, 900, 5, 12, 3), (8000, 8500, 5, 13, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT(deviceId, streamId, correlationId, eventId);
    INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (1, 7, 11, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(deviceId, streamId, correlationId, eventId);
    INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (1, 8, 12, 1);
    CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS(start, deviceId, bytes, memKind, memoryOperationType);
    INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (1, 1, 50, 2, 0), (2, 1, 20, 2, 0), (3, 1, 50, 2, 1), (4, 1, 30, 2, 0), (5, 1, 999, 1, 0);
  )sql");
  REQUIRE(trace.kernels.size() == 1);
  CHECK(test::kernel_time_s(trace) == near(4e-6));
  CHECK(*trace.kernels[0].shape.shared_bytes == 128);
  CHECK(trace.reference == DeviceClues{.name = "Tesla T4",
                                       .architecture = "sm_75",
                                       .vendor = "nvidia",
                                       .sms = 40,
                                       .max_core_mhz = 1590,
                                       .bandwidth_gbs = 320});
  const Event& copy = trace.timeline->events.at(2);
  CHECK((copy.kind == EventKind::copy_to_host && copy.pageable && copy.bytes == 4096));
  CHECK(trace.timeline->dependences == std::vector<std::pair<std::int32_t, std::int32_t>>{{0, 1}});
  CHECK(*trace.peak_memory_bytes == 70);
}

TEST_CASE("the old schema has its clock in kHz and no bandwidth") {
  const Trace trace = read_database(kernel_tables + R"sql(
    CREATE TABLE TARGET_INFO_CUDA_GPU(deviceId, name, coreClockRate, globalMemoryBandwidth);
    INSERT INTO TARGET_INFO_CUDA_GPU VALUES (1, 'Tesla T4', 1590000, 0);)sql");
  CHECK(trace.reference.max_core_mhz == 1590);
  CHECK_FALSE(trace.reference.bandwidth_gbs);
}

TEST_CASE("a database is only read, from a file or from memory, and a cut one is refused") {
  const test::TempDir folder;
  const std::string path = write_database(folder, "PRAGMA journal_mode = WAL;" + kernel_tables);
  const std::string bytes = Source::open(path).read_all();
  Source source = Source::open(path);
  CHECK(read_input(source).kernels == read_text(bytes).kernels);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  CHECK(Source::open(path).read_all() == bytes);
  CHECK(contains(error_reading(bytes.substr(0, bytes.size() - 4096)), "damaged or cut short"));
}

TEST_CASE("databases without kernels, and those of other programs, are named for what they are") {
  CHECK(contains(test::error_of([] { read_database("CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 1"); }),
                 "--trace=cuda"));
  CHECK(contains(test::error_of([] { read_database("CREATE TABLE bookmarks(url)"); }),
                 "no known GPU profiler: its tables are 'bookmarks'"));
}

TEST_CASE("the program's output in a database is not taken for the file's format") {
  CHECK(read_database(kernel_tables + "INSERT INTO StringIds VALUES (9, 'out-of-place algbw busbw')").tools[0] ==
        "nsys");
}

TEST_CASE("copies within the host, rows without times and an empty table of graphs leave the timeline alone") {
  const std::string graphs = "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end);";
  const Trace trace = read_database(kernel_tables + graphs + R"sql(
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(start, end, demangledName) VALUES (0, 0, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, bytes, copyKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (10, 900, 4096, 9);)sql");
  CHECK(trace.timeline->events.size() == 2);
  CHECK(trace.notes == std::vector<std::string>{"1 launch(es) or copies with impossible timestamps were left out"});
  CHECK(contains(
      read_database(kernel_tables + graphs + "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (1, 2)").notes.at(0),
      "CUDA graphs"));
}

TEST_CASE("counters join a timeline by a mangled name that is too long to demangle") {
  const auto mangled = [](int size) { return fmt::format("_Z4gemmI1200{}Li{}EEvv", std::string(1200, 'P'), size); };
  const test::TempDir folder;
  const std::string timeline = write_database(folder, fmt::format(R"sql(
    CREATE TABLE StringIds(id, value);
    INSERT INTO StringIds VALUES (1, 'void gemm<P, 64>()'), (2, '{}'), (3, 'void gemm<P, 128>()'), (4, '{}');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, demangledName, mangledName);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 3000, 1, 2), (4000, 6000, 3, 4);)sql",
                                                                  mangled(64), mangled(128)));
  const std::string counters = folder.write(
      "c.csv",
      fmt::format("Kernel Name,Duration [us],dram__bytes.sum\n{},2,700\n{},2,300\n", mangled(128), mangled(64)));
  const Trace trace = import_trace({counters, timeline});
  REQUIRE(trace.kernels.size() == 2);
  CHECK(trace.kernels[0].name == "void gemm<P, 64>()");
  CHECK(*trace.kernels[0].work.dram_bytes == 300);
  CHECK(*trace.kernels[1].work.dram_bytes == 700);
}

TEST_CASE("a note that is true of several GPUs is given once") {
  const test::TempDir folder;
  const Trace trace = import_trace({write_database(folder, kernel_tables + R"sql(
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, demangledName) VALUES (1, 2, 2, 1), (1, 2, 3, 1);
    CREATE TABLE TARGET_INFO_GPU(id, name);
    INSERT INTO TARGET_INFO_GPU VALUES (1, 'Tesla T4'), (2, 'NVIDIA L4'), (3, 'NVIDIA L4');)sql")});
  CHECK(trace.notes.size() == 1);
}

TEST_CASE("a report is exported by the nsys on PATH, into a folder that is removed") {
  const test::TempDir folder;
  const test::TempDir temporary;
  const std::string content = "NVIDIA Tegra Profiler Report 2024";
  const std::string report = folder.write("run.nsys-rep", content);
  const std::vector<std::string> environment{"PATH=" + folder.path().string(), "CUDA_HOME=" + folder.path().string(),
                                             "TMPDIR=" + temporary.path().string(),
                                             "DATABASE=" + write_database(folder, kernel_tables)};
  CHECK(contains(test::run_portent({"show", report}, "", environment).err, "convert it with `nsys export"));
  const auto install = [&](const std::string& script) {
    std::filesystem::permissions(folder.write("nsys", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script),
                                 std::filesystem::perms::owner_all);
  };
  install(R"([ "$2" = --help ] || { grep -q Tegra "$5" && cp "$DATABASE" "${4#--output=}"; })");
  CHECK(contains(test::run_portent({"show", report}, "", environment).out, "2 launches, 4.00 us"));
  CHECK(contains(test::run_portent({"show", "-"}, content, environment).out, "2 launches, 4.00 us"));
  install("echo too new >&2; exit 3");
  CHECK(contains(test::run_portent({"show", report}, "", environment).err, "status 3: too new"));
  CHECK(std::filesystem::is_empty(temporary.path()));
}

TEST_CASE("the real nsys exports its own report") {
  const std::optional<std::string> ncu = test::real_ncu();
  if (!ncu) return;
  const std::filesystem::path tools = std::filesystem::canonical(*ncu).parent_path() / "host/target-linux-x64";
  if (!std::filesystem::exists(tools / "nsys")) return test::skip("this Nsight Compute comes without nsys");
  const test::TempDir folder;
  const std::string report = folder.path() / "idle.nsys-rep";
  test::run({tools / "nsys", "profile", "--trace=nvtx", "--sample=none", "--cpuctxsw=none", "-o", report, "true"});
  if (!std::filesystem::exists(report)) return test::skip("nsys cannot profile here");
  CHECK(contains(test::run_portent({"show", report}, "", {"PATH=/usr/bin:/bin:" + tools.string()}).err,
                 "idle.nsys-rep: the profile holds no CUDA kernel"));
}

const std::string gpu_trace =
    "Start (us),Duration (us),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes "
    "(MB),SrcMemKd,DstMemKd,Device,Ctx,Strm,Name\n"
    "10.5,4.25,1,None,None,None,None,None,None,None,None,None,2.5,Pageable,Device,Tesla T4 (0),1,7,[CUDA memcpy "
    "Host-to-Device]\n"
    "20.5,100.5,2,64,2,1,128,1,1,40,0.000,0.066,None,None,None,Tesla T4 (0),1,7,scale(float *)\n";

TEST_CASE("a CSV trace takes its units from the header, with any separator") {
  const Trace trace = read_text(gpu_trace);
  CHECK(test::launches_of(trace) == 1);
  CHECK(test::kernel_time_s(trace) == near(100.5e-6));
  CHECK(trace.reference.name == "Tesla T4");
  CHECK(*trace.kernels[0].shape.shared_bytes <= 65536);
  CHECK(trace.timeline->events.at(0).bytes == 2.5e6);

  std::string german = gpu_trace;
  std::ranges::replace(german, ',', ';');
  std::ranges::replace(german, '.', ',');
  CHECK(read_text(german) == trace);
}

TEST_CASE("a CSV trace that is cut, or rounded by a spreadsheet, says what is lost") {
  CHECK(contains(read_text(gpu_trace + "130.5,7").notes.at(0), "cut short"));
  const Trace rounded = read_text(gpu_trace + "1.3E+08,7,3,1,1,1,1,1,1,8,0,0,None,None,None,Tesla T4 (0),1,7,k\n");
  CHECK_FALSE(rounded.timeline);
  CHECK(test::launches_of(rounded) == 2);
  CHECK(contains(error_reading(gpu_trace + "200,soon,3,1,1,1,1,1,1,8,0,0,None,None,None,Tesla T4 (0),1,7,k\n"),
                 "'soon'"));
}

TEST_CASE("of several CSV reports only the kernels count, and once") {
  const Trace trace = read_text(
      "Time (%),Total Time (ns),Instances,Avg (ns),Style,Range\n100.0,9000,1,9000.0,PushPop,step\n\n"
      "Time (%),Total Time (ns),Instances,Avg (ns),Name\n100.0,3000,3,1000.0,k\n\n"
      "Processing [r.sqlite] with [cuda_gpu_sum.py]...\n"
      "Time (%),Total Time (ns),Instances,Avg (ns),Category,Operation\n100.0,3000,3,1000.0,CUDA_KERNEL,k\n");
  CHECK(test::launches_of(trace) == 3);
  CHECK(test::kernel_time_s(trace) == near(3e-6));
}

TEST_CASE("text statistics are cut by their rule") {
  const Trace trace = read_text(R"(
 Time (%)  Total Time (ns)  Num Calls        Name
 --------  ---------------  ---------  ----------------
    100.0        9,000,000      1,002  cudaLaunchKernel

 Time (%)  Total Time (ns)  Instances             Name
 --------  ---------------  ---------  ---------------------------
     75.0        3,000,000      1,000  void k<(int)4,  float>(T2,…
     25.0        1,000,000          2  other

[7/8] Executing 'cuda_gpu_mem_time_sum' stats report
)");
  CHECK(trace.kernels.at(0).name == "void k<(int)4,  float>(T2,…");
  CHECK(test::launches_of(trace) == 1002);
  CHECK(test::kernel_time_s(trace) == near(4e-3));
}

TEST_CASE("text statistics may have a decimal comma, or no unit") {
  const Trace trace = read_text(R"(
 Time(%)  Total Time  Instances  Name
 -------  ----------  ---------  ----
   100,0       2.000      1.000  k
)");
  CHECK(test::launches_of(trace) == 1000);
  CHECK(test::kernel_time_s(trace) == near(2e-6));
}

TEST_CASE("statistics are found at the end of a long log") {
  std::string log;
  for (int step = 0; step < 9000; ++step) log += std::string(99, '.') + '\n';
  const Trace trace = test::read_text(log + "Time (%),Total Time (ns),Instances,Name\n100.0,2500,2,k\n");
  CHECK(test::kernel_time_s(trace) == test::near(2.5e-6));
  CHECK(test::contains(test::error_reading(log), "no known format"));
}

}  // namespace
}  // namespace portent
