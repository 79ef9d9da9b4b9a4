#include <doctest/doctest.h>
#include <fmt/format.h>

#include <filesystem>

#include "base/text.hpp"
#include "tests/cli/profile/machine.hpp"

namespace portent::test {
namespace {

namespace fs = std::filesystem;

// The stand-ins write made-up exports: three launches of 10 us, and the counters of one.
constexpr std::string_view nsys_script = R"sh(
for word; do case $word in --output=*) stem=${word#--output=};; esac; done
while [ "$1" != app ]; do shift; done
"$@"; status=$?
{ echo 'Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,Device,Ctx,Strm,Name'
  for n in ${LAUNCHES-1 2 3}; do echo "${n}00000,10000,$n,64,1,1,256,1,1,16,NVIDIA A100-SXM4-40GB (0),1,7,scale(float*)"; done
  for name in $MORE_KERNELS; do echo "900000,10000,9,8,1,1,256,1,1,16,NVIDIA A100-SXM4-40GB (0),1,7,$name"; done
} > "$stem.sqlite"
exit $status
)sh";

constexpr std::string_view ncu_script = R"sh(
if [ "$1" = --query-metrics ]; then printf 'gpu__time_duration Counter\ndram__bytes_op_read Counter\n'; exit; fi
while [ "$1" != app ]; do case $1 in --log-file) log=$2;; --kernel-id) sampled=1;; esac; shift; done
if [ "$NCU" = refuses ]; then echo '==ERROR== ERR_NVGPUCTRPERM - no permission' > "$log"; exit 1; fi
if [ "$NCU" = is_interrupted ]; then kill -INT $PPID; exec /bin/sleep 20; fi
"$@" || exit
{ echo 'ID,Process ID,Kernel Name,Block Size,Grid Size,device__attribute_display_name,gpu__time_duration.sum'${sampled:+,dram__bytes.sum}
  echo ,,,,,,ns${sampled:+,byte}
  for n in ${sampled:-1 2 3}; do
    echo "$n,5,_Z5scalePf,\"(256, 1, 1)\",\"(64, 1, 1)\",NVIDIA A100-SXM4-40GB,10000${sampled:+,4096}"
  done
} > "$log"
)sh";

// The first GPU is someone else's. The program runs until the second has been read four times.
constexpr std::string_view smi_script = R"sh(
echo 'index, power.draw [W], utilization.gpu [%], clocks.current.sm [MHz]'
echo '0, 400.00, 100, 1410'
if [ -e "$HOME/running" ]; then echo '1, 250.50, 99, 1275'; echo >> "$HOME/running"; else echo '1, 60.00, 0, 210'; fi
)sh";
constexpr std::string_view long_app_script = R"sh(
: >> "$HOME/running"
for try in $(/usr/bin/seq 400); do [ "$(/usr/bin/wc -l < "$HOME/running")" -ge 4 ] || /bin/sleep 0.05; done
)sh";

constexpr std::string_view rocprof_script = R"sh(
if [ "$1" = --list-avail ]; then printf 'Name: %s\n' ${COUNTERS-SQ_WAVES_SAVED FETCH_SIZE WRITE_SIZE}; exit; fi
while [ "$1" != -- ]; do case $1 in --output-directory) folder=$2;; --pmc) counter=$2;; esac; shift; done
shift; "$@" || exit
/bin/mkdir -p "$folder/host"; cd "$folder/host"
printf '%s\n' Node_Id,Agent_Type,Cu_Count,Name,Product_Name "2,GPU,${GPU-304,gfx942,AMD Instinct MI300X}" > $$_agent_info.csv
columns=Dispatch_Id,Agent_Id,Kernel_Name,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp
if [ "$counter" ]; then
  printf '%s\n' $columns,Counter_Name,Counter_Value 1,2,scale,1024,256,1000,2000,$counter,2 > $$_counter_collection.csv
else
  printf '%s\n' $columns 1,2,scale,1024,256,1000,2000 2,2,scale,1024,256,3000,4000 3,2,scale,2048,256,5000,7000 \
    > $$_kernel_trace.csv
fi
)sh";

struct NvidiaMachine : Machine {
  NvidiaMachine() { install("nsys", nsys_script).install("ncu", ncu_script); }
};

TEST_CASE_FIXTURE(NvidiaMachine, "the timeline's launches take the sample's counters") {
  const Outcome outcome = profile({"--", "app", "two words", "$(false); --help"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.out.empty());
  CHECK(contains(outcome.err, "app got [two words] [$(false); --help]"));
  CHECK(contains(log(), "--clock-control none"));
  CHECK(contains(log(), "--metrics gpu__time_duration.sum,dram__bytes_op_read.sum app"));
  const Trace result = trace();
  CHECK(result.timeline);
  CHECK(result.kernels.at(0).launches == 3);
  CHECK(result.kernels.at(0).work.dram_bytes.optional() == 4096.0);
  CHECK(fs::is_empty(path("tmp")));
}

TEST_CASE_FIXTURE(NvidiaMachine, "a second view at the base clock becomes a further profile") {
  const Outcome outcome = profile({"--second-view", "--", "app"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(contains(log(), "--clock-control base"));
  const Trace result = trace();
  CHECK(result.kernels.at(0).work.dram_bytes.optional() == 4096.0);
  REQUIRE(result.also.size() == 1);
  CHECK(result.also[0].kernels.at(0).launches == 3);
  CHECK(result.kernels.at(0).observed.cold_caches);
  CHECK_FALSE(result.also[0].kernels.at(0).observed.cold_caches);
  CHECK(contains(profile({"--second-view", "--dry-run", "--", "app"}).out, "--also "));
  fs::remove(path("bin/ncu"));
  CHECK(contains(profile({"--second-view", "--", "app"}).err, "--second-view needs ncu"));
}

TEST_CASE_FIXTURE(NvidiaMachine, "without a working nsys, ncu counts the launches") {
  SUBCASE("missing") { fs::remove(path("bin/nsys")); }
  SUBCASE("broken") { install("nsys", "exit 1"); }
  const Outcome outcome = profile();
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(contains(outcome.err, "no timeline"));
  const Trace result = trace();
  CHECK_FALSE(result.timeline);
  CHECK(result.kernels.at(0).launches == 3);
  CHECK(result.kernels.at(0).work.dram_bytes.optional() == 4096.0);
}

TEST_CASE_FIXTURE(NvidiaMachine, "each setback has its message, and the timeline is kept") {
  std::string setting;
  std::string message;
  SUBCASE("permission") { setting = "NCU=refuses", message = "NVreg_RestrictProfilingToAdminUsers=0"; }
  SUBCASE("Ctrl-C") { setting = "NCU=is_interrupted", message = "interrupted while collecting the counters"; }
  SUBCASE("failure") { setting = "APP_STATUS=3", message = "'app' failed with exit status 3"; }
  const Outcome outcome = profile({"--", "app"}, {setting});
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(contains(outcome.err, message), outcome.err);
  CHECK(trace().kernels.at(0).launches == 3);
  CHECK_FALSE(fs::is_empty(path("tmp")));
}

TEST_CASE_FIXTURE(NvidiaMachine, "a program that launches nothing gives no trace") {
  const Outcome outcome = profile({"--", "app"}, {"LAUNCHES="});
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(contains(outcome.err, "'app' launched no GPU kernel"), outcome.err);
  CHECK_FALSE(fs::exists(path("trace.json")));
}

TEST_CASE_FIXTURE(NvidiaMachine, "mistakes are refused before the program runs") {
  CHECK(contains(profile({"--", "absent"}).err, "there is no program 'absent'"));
  CHECK(contains(profile({"--keep", path("bin"), "--", "app"}).err, "not empty"));
  CHECK(contains(profile({"--vendor", "amd", "--", "app"}).err, "no profiler found: there is no rocprofv3"));
  CHECK(profile({"--reference", "no-such-gpu", "--", "app"}).status == 1);
  CHECK(contains(profile({"--keep", path("100%p"), "--", "app"}).err, "a path with %"));
  CHECK(profile({"--samples", "0", "--", "app"}).status == 2);
  CHECK(log().empty());
}

TEST_CASE_FIXTURE(NvidiaMachine, "power and clock come from the GPU that the program kept busy") {
  install("nvidia-smi", smi_script).install("app", long_app_script);
  REQUIRE(profile().status == 0);
  const Observation observed = trace().kernels.at(0).observed;
  CHECK(relative_error(observed.power_w.value_or(0), 250.5) < 1e-6);
  CHECK(relative_error(observed.core_mhz.value_or(0), 1275) < 1e-6);
}

TEST_CASE_FIXTURE(NvidiaMachine, "a dry run prints a script that makes the same trace") {
  const Outcome outcome = profile({"--dry-run", "--", "app", "it's"});
  CHECK_FALSE(contains(log(), "app"));
  const std::string search_path = fmt::format("PATH={}:{}:/bin", path("bin"), fs::absolute(binary_dir()).string());
  CHECK(contains(run({"/bin/sh", "-e"}, outcome.out, {search_path, "HOME=" + path("")}).out, "app got [it's]"));
  const Trace scripted = trace();
  REQUIRE(profile().status == 0);
  CHECK(scripted.kernels == trace().kernels);
}

TEST_CASE_FIXTURE(Machine, "without a profiler only a dry run works") {
  CHECK(contains(profile().err, "no profiler found"));
  CHECK(contains(profile({"--dry-run", "--", "app"}).out, "--set full app"));
  CHECK(contains(profile({"--dry-run", "--vendor", "amd", "--", "app"}).out, "--pmc WRITE_SIZE --output-format csv"));
}

TEST_CASE_FIXTURE(Machine, "rocprofv3 counts the first launch of each shape, in passes that fit the hardware") {
  install("rocprofv3", rocprof_script).install("app", long_app_script).install("rocm-smi", R"sh(
    echo 'device,sclk clock speed:,Current Socket Graphics Package Power (W),GPU use (%)'
    if [ -e "$HOME/running" ]; then echo 'card0,(1900Mhz),600.0,100'; echo >> "$HOME/running"; else echo 'card0,(132Mhz),130.0,0'; fi)sh");
  const Outcome outcome = profile({"--keep", path("raw"), "--", "app"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(contains(log(), "--kernel-iteration-range [1,3] --pmc FETCH_SIZE --output-format"));
  const Kernel kernel = trace().kernels.at(0);
  CHECK(kernel.launches == 2);
  CHECK(kernel.work.dram_bytes.optional() == 4096.0);
  CHECK(relative_error(kernel.observed.power_w.value_or(0), 600) < 1e-6);
  CHECK(import_trace({path("raw")}).kernels.at(0).work == kernel.work);
}

TEST_CASE_FIXTURE(NvidiaMachine, "memory is followed in a run of its own, which adds no launch") {
  REQUIRE(profile().status == 0);
  const std::string lines = log();
  CHECK_FALSE(contains(split(lines, '\n').front(), "--cuda-memory-usage"));
  CHECK(contains(lines, "--cuda-memory-usage=true"));
  CHECK(trace().kernels.at(0).launches == 3);
}

TEST_CASE_FIXTURE(NvidiaMachine, "ncu leaves out the kernels that wait for another GPU") {
  CHECK_FALSE(contains(profile().err, "wait for each other"));
  const Outcome outcome =
      profile({"--second-view", "--", "app"},
              {"MORE_KERNELS=ncclDevKernel_AllReduce_Sum_f32_RING_LL vllm::cross_device_reduce_1stage<8>(int)"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(contains(outcome.err, "wait for each other"));
  const std::string filter = "regex:^(?!.*(26cross_device_reduce_1stage|nccl|nvshmem))";
  CHECK(contains(log(), fmt::format("--kernel-id ::{}:1 ", filter)));
  CHECK(contains(log(), fmt::format("--kernel-name {} ", filter)));
}

TEST_CASE_FIXTURE(Machine, "each AMD GPU is asked for L2's figures in the way that it has") {
  install("rocprofv3", rocprof_script);
  const auto script_for = [&](const std::string& counters) {
    return profile({"--dry-run", "--", "app"}, {"COUNTERS=" + counters}).out;
  };
  const std::string gfx942 = "FETCH_SIZE WRITE_SIZE TCC_HIT_sum TCC_MISS_sum TCC_EA0_RDREQ_sum TCC_EA0_RDREQ_32B_sum";
  CHECK(contains(script_for(gfx942), "--pmc FETCH_SIZE --"));
  CHECK(contains(script_for(gfx942), "--pmc TCC_HIT_sum TCC_MISS_sum --"));
  const std::string gfx950 = script_for(gfx942 + " TCC_EA0_RDREQ_128B_sum SQ_INSTS_VALU_FLOPS_FP32");
  CHECK(contains(gfx950,
                 "--pmc SQ_INSTS_VALU_FLOPS_FP32 TCC_EA0_RDREQ_sum TCC_EA0_RDREQ_32B_sum TCC_EA0_RDREQ_128B_sum --"));
  CHECK_FALSE(contains(gfx950, "FETCH_SIZE"));
  CHECK(contains(script_for("FETCH_SIZE L2CacheHit GL2C_EA_WRREQ_sum GL2C_EA_WRREQ_64B_sum"),
                 "--pmc GL2C_EA_WRREQ_sum GL2C_EA_WRREQ_64B_sum --"));
}

TEST_CASE_FIXTURE(Machine, "AMD SMI gives power and clock where ROCm SMI is gone") {
  install("rocprofv3", rocprof_script).install("app", long_app_script).install("amd-smi", R"sh(
    echo 'gpu,gfx_activity,vcn_activity,socket_power,gfx_0_clk,gfx_0_min_clk'
    if [ -e "$HOME/running" ]; then echo '0,100,"[0, 0]",600,1900,500'; echo >> "$HOME/running"; else echo '0,0,"[0, 0]",130,132,500'; fi)sh");
  REQUIRE(profile().status == 0);
  const Observation observed = trace().kernels.at(0).observed;
  CHECK(relative_error(observed.power_w.value_or(0), 600) < 1e-6);
  CHECK(relative_error(observed.core_mhz.value_or(0), 1900) < 1e-6);
}

TEST_CASE_FIXTURE(Machine, "a die of an MI250X has its share of the power that the first reports for both") {
  install("rocprofv3", rocprof_script).install("app", long_app_script).install("rocm-smi", R"sh(
    echo 'device,Average Graphics Package Power (W),GPU use (%)'
    if [ -e "$HOME/running" ]; then echo >> "$HOME/running"; watts=392; else watts=92 FIRST=0 SECOND=0; fi
    printf '%s\n' "card0,$watts,$FIRST" "card1,N/A (Secondary die),$SECOND")sh");
  Words environment;
  double expected_w = 92.0 / 2 + 300;
  SUBCASE("the first") { environment = {"FIRST=100", "SECOND=0"}; }
  SUBCASE("the second") { environment = {"FIRST=0", "SECOND=100"}; }
  SUBCASE("both") { environment = {"FIRST=100", "SECOND=100"}, expected_w = 392.0 / 2; }
  environment.emplace_back("GPU=110,gfx90a,AMD Instinct MI250X");
  REQUIRE(profile({"--", "app"}, environment).status == 0);
  CHECK(relative_error(trace().kernels.at(0).observed.power_w.value_or(0), expected_w) < 1e-6);
}

}  // namespace
}  // namespace portent::test
