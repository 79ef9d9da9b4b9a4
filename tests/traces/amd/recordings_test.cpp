#include <rapidcheck.h>
#include <sqlite3.h>

#include "base/text.hpp"
#include "tests/traces/amd/fixtures.hpp"
#include "traces/import/import.hpp"

// One made-up run in each format: a copy of 8 KiB, then two launches of 2 us.
namespace portent::test {
namespace {

std::string replaced_in(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(contains(text, from));
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string run_as_json() {
  return Source::open((source_dir() / "tests/fuzz/seeds/rocprofv3_results.json").string()).read_all();
}

/// With counters for the first launch.
std::string counted_json(const std::string& values) {
  return replaced_in(run_as_json(), R"("counter_collection": [])",
                     fmt::format(R"("counter_collection": [
    {{"dispatch_data": {{"start_timestamp": 10000, "end_timestamp": 12000, "dispatch_info": {{"agent_id": {{"handle": 902}},
      "kernel_id": 3, "dispatch_id": 1, "workgroup_size": {{"x": 256, "y": 1, "z": 1}},
      "grid_size": {{"x": 1000, "y": 2, "z": 1}}}}}}, "records": [{}]}}])",
                                 values));
}

std::string json_value(int counter, std::string_view value) {
  return fmt::format(R"({{"counter_id": {{"handle": {}}}, "value": {}}})", counter, value);
}

Trace read_json_text(const std::string& text) { return read_amd_files({{"7_results.json", text}}); }

const std::string rocpd_tables = R"sql(
  CREATE TABLE rocpd_info_agent_0a_1b(id INTEGER PRIMARY KEY AUTOINCREMENT, type, name, product_name, extdata);
  INSERT INTO rocpd_info_agent_0a_1b VALUES (0, 'CPU', 'Some CPU', '', '{}'), (1, 'GPU', 'gfx1036', '', '{}'),
    (2, 'GPU', 'gfx942', 'AMD Radeon Graphics', '{"name": "gfx942", "device_id": 29857, "cu_count": 304}');
  CREATE TABLE rocpd_string_0a_1b(id, string);
  INSERT INTO rocpd_string_0a_1b VALUES (1, 'hipMemcpy'), (2, 'hipLaunchKernel'), (3, 'MEMORY_COPY_HOST_TO_DEVICE');
  CREATE TABLE rocpd_info_kernel_symbol_0a_1b(id, kernel_name, display_name, arch_vgpr_count, accum_vgpr_count);
  INSERT INTO rocpd_info_kernel_symbol_0a_1b VALUES (3, '_Z3addPf.kd', 'add(float*)', 24, 8);
  CREATE TABLE rocpd_event_0a_1b(id, stack_id, correlation_id);
  INSERT INTO rocpd_event_0a_1b VALUES (11, 1, 0), (12, 2, 0), (13, 2, 0), (14, 3, 0), (15, 1, 0);
  CREATE TABLE rocpd_region_0a_1b(tid, start, end, name_id, event_id);
  INSERT INTO rocpd_region_0a_1b VALUES (7, 1000, 7000, 1, 11), (7, 8000, 9000, 2, 12);
  CREATE TABLE rocpd_kernel_dispatch_0a_1b(agent_id, kernel_id, dispatch_id, queue_id, stream_id, start, end,
    group_segment_size, workgroup_size_x, workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y, grid_size_z, event_id);
  INSERT INTO rocpd_kernel_dispatch_0a_1b VALUES (2, 3, 1, 1, 0, 10000, 12000, 4096, 256, 1, 1, 1000, 2, 1, 13),
                                                 (2, 3, 2, 1, 0, 20000, 22000, 4096, 256, 1, 1, 1000, 2, 1, 14);
  CREATE TABLE rocpd_memory_copy_0a_1b(start, end, name_id, dst_agent_id, src_agent_id, size, stream_id, event_id);
  INSERT INTO rocpd_memory_copy_0a_1b VALUES (2000, 6000, 3, 2, 0, 8192, 0, 15);
  CREATE TABLE rocpd_info_pmc_0a_1b(id, name, expression);
  INSERT INTO rocpd_info_pmc_0a_1b VALUES (5, 'TCC_HIT', ''), (6, 'TCC_MISS', ''), (9, 'device_temp', '');
  CREATE TABLE rocpd_pmc_event_0a_1b(event_id, pmc_id, value);
  INSERT INTO rocpd_pmc_event_0a_1b VALUES (99, 9, 60.0);
)sql";

std::string rocpd_with(const std::string& values) {
  return fmt::format("{} INSERT INTO rocpd_pmc_event_0a_1b VALUES {};", rocpd_tables, values);
}

const std::string kern_table = R"sql(
  CREATE TABLE KERN ("Index" INTEGER, "KernelName" TEXT, "gpu-id" INTEGER, "pid" INTEGER, "grd" INTEGER, "wgr" INTEGER,
    "lds" INTEGER, "arch_vgpr" INTEGER, "accum_vgpr" INTEGER, "BeginNs" INTEGER, "EndNs" INTEGER);
  INSERT INTO KERN VALUES (0, '"add(float*) [clone .kd]"', 8, 7, 1000, 256, 512, 24, 8, 10000, 12000),
                          (1, '"add(float*) [clone .kd]"', 8, 7, 1000, 256, 512, 24, 8, 20000, 22000);
)sql";

std::string write_database(const TempDir& folder, const std::string& name, const std::string& sql) {
  std::string path = folder.write(name, "");
  sqlite3* database = nullptr;
  REQUIRE(sqlite3_open(path.c_str(), &database) == SQLITE_OK);
  CHECK(sqlite3_exec(database, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(database);
  return path;
}

Trace read_database(const std::string& sql) {
  const TempDir folder;
  Source source = Source::open(write_database(folder, "results.db", sql));
  return read_input(source);
}

void check_launches(const Trace& trace) {
  REQUIRE(trace.kernels.size() == 1);
  CHECK(trace.kernels[0].name == "add(float*)");
  CHECK(trace.kernels[0].launches == 2);
  CHECK(is_near(trace.kernels[0].observed.duration_s, 2e-6));
}

void check_timeline(const Trace& trace) {
  REQUIRE(trace.timeline);
  const std::vector<Event>& events = trace.timeline->events;
  CHECK(std::ranges::count(events, EventKind::copy_to_device, &Event::kind) == 1);
  CHECK(std::ranges::find(events, EventKind::kernel, &Event::kind)->cause >= 0);
}

TEST_CASE("rocprofv3's JSON and its database give the launches, the copy, the calls and the GPU that ran them") {
  for (const Trace& trace : {read_json_text(run_as_json()), read_database(rocpd_tables)}) {
    check_launches(trace);
    check_timeline(trace);
    const LaunchShape& shape = trace.kernels.at(0).shape;
    CHECK(shape.grid == Dim3{4, 2, 1});
    CHECK(shape.shared_bytes == Quantity::measured(4096));
    CHECK(shape.registers == Quantity::measured(32));
    CHECK(std::ranges::find(trace.timeline->events, EventKind::copy_to_device, &Event::kind)->bytes == 8192);
    CHECK(trace.reference.name == "MI300X");
    CHECK(trace.reference.sms == 304.0);
    CHECK(trace.notes.empty());
  }
}

TEST_CASE("their counters add up over the instances, and go to all launches of the timeline") {
  const std::string values =
      join({json_value(5, "1"), json_value(5, "2.0"), json_value(6, "1"), json_value(8, "NaN")}, ",");
  for (const Trace& trace : {read_json_text(counted_json(values)),
                             read_database(rocpd_with("(13, 5, 1.0), (13, 5, 2.0), (13, 6, 1.0), (13, 6, 0.0)"))}) {
    check_launches(trace);
    CHECK(is_near(trace.kernels.at(0).observed.l2_hit_rate, 0.75));
    CHECK_FALSE(trace.kernels.at(0).work.dram_read_bytes);
  }
}

TEST_CASE("FETCH_SIZE of a gfx950 is left alone where the file defines it with the wide reads") {
  const std::string halved = replaced_in(counted_json(json_value(8, "4")), "gfx942", "gfx950");
  CHECK(is_near(read_json_text(halved).kernels.at(0).work.dram_read_bytes, 8192));
  const Trace whole = read_json_text(replaced_in(halved, "TCC_BUBBLE", "TCC_EA0_RDREQ_128B"));
  CHECK(is_near(whole.kernels.at(0).work.dram_read_bytes, 4096));
  CHECK_FALSE(has_note(whole, "FETCH_SIZE"));
}

TEST_CASE("databases of passes join, and those of processes add up, in one file or in several") {
  const TempDir passes;
  write_database(passes, "1_results.db", rocpd_with("(13, 5, 3.0)"));
  write_database(passes, "2_results.db", rocpd_with("(13, 6, 1.0)"));
  const Trace joined = import_trace({passes.path().string()});
  check_launches(joined);
  CHECK(is_near(joined.kernels.at(0).observed.l2_hit_rate, 0.75));

  const TempDir processes;
  write_database(processes, "host/1_results.db", rocpd_tables);
  write_database(processes, "host/2_results.db", rocpd_tables);
  CHECK(launch_count(import_trace({processes.path().string()})) == 4);
  CHECK(launch_count(read_database(rocpd_tables + replaced_in(rocpd_tables, "_0a_1b", "_2c"))) == 4);
}

TEST_CASE("a process that was written in three formats counts once") {
  const TempDir folder;
  write_database(folder, "7_results.db", rocpd_tables);
  folder.write("7_results.json", run_as_json());
  check_launches(import_trace({folder.path().string()}));
  folder.write(
      "7_kernel_trace.csv",
      "Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n2,add(float*),10000,12000\n2,add(float*),20000,22000\n");
  check_launches(import_trace({folder.path().string()}));
}

TEST_CASE("counters are taken beside a trace of the same name, and once if they come twice") {
  const TempDir folder;
  SUBCASE("a trace") { write_database(folder, "out_results.db", rocpd_tables); }
  SUBCASE("the same") { write_database(folder, "out_results.db", rocpd_with("(13, 5, 3.0), (13, 6, 1.0)")); }
  folder.write("out_results.json", counted_json(join({json_value(5, "3"), json_value(6, "1")}, ",")));
  const Trace trace = import_trace({folder.path().string()});
  check_launches(trace);
  CHECK(is_near(trace.kernels.at(0).observed.l2_hit_rate, 0.75));
}

TEST_CASE("rocprof's results.db gives its kernels, with their counters if it has any") {
  const Trace traced = read_database(kern_table);
  check_launches(traced);
  CHECK(traced.timeline);
  CHECK(traced.kernels.at(0).shape.grid == Dim3{4, 1, 1});
  CHECK(is_near(traced.kernels.at(0).shape.registers, 32));
  const Trace counted = read_database(kern_table + R"sql(
    ALTER TABLE KERN ADD "FETCH_SIZE" INTEGER DEFAULT 1.5;
    ALTER TABLE KERN ADD "GL2C_EA_WRREQ_64B_sum" INTEGER DEFAULT 2;
    ALTER TABLE KERN ADD "GL2C_MC_WRREQ_sum" INTEGER DEFAULT 2;)sql");
  check_launches(counted);
  CHECK(is_near(counted.kernels.at(0).work.dram_bytes, 1536 + 128));
  CHECK_FALSE(counted.timeline);
}

TEST_CASE("a results.db of --hip-trace gives a timeline without the barriers") {
  const Trace trace = read_database(R"sql(
    CREATE TABLE HIP ("BeginNs" INTEGER, "EndNs", "pid", "tid", "Name", "Index");
    INSERT INTO HIP VALUES (1000, 7000, 7, 7, 'hipMemcpy', 1), (8000, 9000, 7, 7, 'hipLaunchKernel', 2);
    CREATE TABLE OPS ("BeginNs" INTEGER, "EndNs", "dev-id", "queue-id", "Name", "pid", "Index");
    INSERT INTO OPS VALUES (10000, 12000, 0, 0, '"add(float*)"', 7, 2), (13000, 19000, 0, 0, '"<barrier packet>"', 7, 3),
                           (20000, 22000, 0, 0, '"add(float*)"', 7, 4);
    CREATE TABLE COPY ("BeginNs" INTEGER, "EndNs", "dev-id", "queue-id", "Name", "pid", "Index");
    INSERT INTO COPY VALUES (2000, 6000, 0, 0, 'CopyHostToDevice', 7, 1);)sql");
  check_launches(trace);
  check_timeline(trace);
}

TEST_CASE("a recording that is at fault gets a message of its own") {
  const auto json_error = [](const std::string& text) { return error_of([&] { read_json_text(text); }); };
  const auto database_error = [](const std::string& sql) { return error_of([&] { read_database(sql); }); };
  CHECK(contains(json_error(counted_json(json_value(8, "1e308"))), "1e+308 of 'FETCH_SIZE' is too large"));
  CHECK(contains(json_error(counted_json(json_value(4, "1"))), "counter 4, which is not described"));
  CHECK(
      contains(json_error(replaced_in(run_as_json(), "kernel_symbols", "other")), "kernel 3, which is not described"));
  CHECK(contains(json_error(replaced_in(run_as_json(), "12000", "\"soon\"")), "end_timestamp is '\"soon\"'"));
  CHECK(contains(json_error(replaced_in(run_as_json(), "8192}]", "8192]]")), "this ']' closes nothing"));
  CHECK(contains(json_error(R"({"rocprofiler-sdk-tool": )" + std::string(64, '[')), "limit of 64"));
  CHECK(contains(json_error(replaced_in(run_as_json(), "Some CPU", std::string((17 << 20), 'x'))), "limit of 16 MiB"));
  CHECK(contains(database_error(rocpd_with("(13, 5, -1.0)")), "-1 of 'TCC_HIT' is negative"));
  CHECK(contains(database_error(rocpd_with("(13, 5, 'many')")), "'many' of 'a counter' is not a finite number"));
  CHECK(contains(database_error("CREATE TABLE rocpd_kernel_dispatch(id);"), "describes no GPU"));
  CHECK(has_note(read_database(kern_table + "UPDATE KERN SET EndNs = 0;"), "no usable timestamps"));

  const TempDir folder;
  const std::string bytes = Source::open(write_database(folder, "results.db", kern_table)).read_all();
  CHECK(contains(error_of([&] { read_amd_files({{"cut.db", bytes.substr(0, bytes.size() / 2)}}); }),
                 "rocprof's database is damaged or cut short"));
}

TEST_CASE("JSON of many batches is read whole, and wherever it is cut its whole launches count") {
  const std::string whole = run_as_json();
  const std::string list = R"("kernel_dispatch": [)";
  const std::string start = whole.substr(0, whole.find(list) + list.size());
  const std::string record = R"({"start_timestamp": 10, "end_timestamp": 20, "note": ")" + std::string(4000, ',') +
                             R"(\\", "dispatch_info": {"kernel_id": 3, "agent_id": {"handle": 902}}},)";
  std::string records;
  for (int i = 0; i < 150; ++i) records += record;
  CHECK(launch_count(read_json_text(start + records.substr(0, records.size() - 1) + "]}}]}")) == 150);
  CHECK(rc::check([&] {
    const std::size_t size = *rc::gen::inRange<std::size_t>(0, records.size());
    const Trace trace = read_json_text(start + records.substr(0, size));
    RC_ASSERT(std::cmp_equal(launch_count(trace), size / record.size()));
    RC_ASSERT(has_note(trace, "cut short"));
  }));
}

TEST_CASE("a real JSON and a real results.db have the launches and times that their manifest gives") {
  const auto exports = shared_path("exports");
  if (!exports) return;
  const Trace json = import_trace({(*exports / "rocprof-v3/mi350x-results.json.gz").string()});
  CHECK(launch_count(json) == 43915);
  CHECK(relative_error(seconds_in(json), 4.441741378) < 1e-9);
  CHECK(json.reference.name == "AMD Instinct MI350X");
  const Trace database = import_trace({(*exports / "rocprof-v1/results.db").string()});
  CHECK(launch_count(database) == 1004);
  CHECK(relative_error(seconds_in(database), 2.610787312) < 1e-9);
}

}  // namespace
}  // namespace portent::test
