#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "microbench/kernels/constants.hpp"

// Reads the PTX or AMD assembly that the build left in the current folder.
namespace portent::microbench {
namespace {

using Opcodes = std::vector<std::string>;

bool starts_with(const std::string& text, const std::string& start) { return text.rfind(start, 0) == 0; }

/// The first three words of a line, without its predicate and whatever follows a semicolon.
std::array<std::string, 3> words_of(std::string line) {
  line = line.substr(0, line.find(';'));
  std::replace_if(line.begin(), line.end(), [](char c) { return c == '{' || c == '('; }, ' ');
  std::istringstream text(line);
  std::array<std::string, 3> words;
  text >> words[0];
  if (starts_with(words[0], "@")) text >> words[0];
  text >> words[1] >> words[2];
  return words;
}

/// The opcodes of each kernel's longest loop: from a label to a branch back to it, with no label between.
std::map<std::string, Opcodes> longest_loops(const std::filesystem::path& path) {
  std::map<std::string, Opcodes> loops;
  std::string kernel;
  std::string label;
  Opcodes since_label;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const auto [first, second, third] = words_of(line);
    if (first.empty()) continue;
    if (first == ".globl" || second == ".entry") {
      kernel = first == ".globl" ? second : third;
    } else if (first.back() == ':') {
      label = first.substr(0, first.size() - 1);
      since_label.clear();
    } else if (std::islower(first[0]) != 0) {
      since_label.push_back(first);
      if (second == label && since_label.size() > loops[kernel].size()) loops[kernel] = since_label;
    }
  }
  return loops;
}

int count_of(const Opcodes& loop, const Opcodes& starts) {
  const auto matches = [&](const std::string& opcode) {
    return std::any_of(starts.begin(), starts.end(), [&](const auto& start) { return starts_with(opcode, start); });
  };
  return static_cast<int>(std::count_if(loop.begin(), loop.end(), matches));
}

struct Measured {
  std::vector<std::string> kernels;
  Opcodes opcodes;  ///< How the instruction starts in PTX and on each AMD architecture.
  int count = steps_per_trip;
  int loop_control = 0;  ///< How many more may be the loop's own.
};

const std::vector<Measured> measured_everywhere{
    {{"fp32_x1", "fp32_x2", "fp32_x4", "fp32_x8", "stream_intensity"}, {"fma.rn.f32", "v_fma_f32", "v_fmaak_f32"}},
    {{"fp64_x1", "fp64_x8"}, {"fma.rn.f64", "v_fma_f64"}},
    {{"int_add_x8"}, {"add.s32", "v_add_u32", "v_add_nc_u32"}, steps_per_trip, 1},
    {{"int_mad_x1", "int_mad_x8"}, {"mad.lo.s32", "v_mad_u64_u32", "v_mul_lo_u32"}},
    {{"special_x1", "special_x8"}, {"rsqrt.approx.ftz.f32", "v_rsq_f32"}},
    {{"conversion_x8"}, {"cvt.rp.f32.u32", "v_cvt_f32_u32"}},
    {{"shuffle_x8"}, {"shfl.sync.bfly", "ds_bpermute_b32"}},
    {{"barrier_x1"}, {"bar.sync", "s_barrier"}},
    {{"shared_x1", "shared_x8"}, {"ld.shared.u32", "ld.shared.b32", "ds_read_b32", "ds_load_b32"}},
    {{"shared_wide_x4"}, {"ld.shared.v4", "ds_read_b128", "ds_load_b128"}},
    {{"chase_nodes"}, {"ld.global.ca.u64", "global_load_dwordx2", "flat_load_dwordx2", "global_load_b64"}},
    {{"read_through_l1"},
     {"ld.global.nc.v4", "global_load_dwordx4", "flat_load_dwordx4", "global_load_b128"},
     loads_per_trip},
    {{"read_wide"},
     {"ld.global.cg.v4", "global_load_dwordx4", "flat_load_dwordx4", "global_load_b128"},
     loads_per_trip},
    {{"read_words"}, {"ld.global.cg.u32", "global_load_dword", "flat_load_dword", "global_load_b32"}, loads_per_trip},
    {{"atomic_global"}, {"atom.global.add", "global_atomic_add", "flat_atomic_add"}, atomics_per_trip},
    {{"atomic_shared"}, {"atom.shared.add", "ds_add_u32"}, atomics_per_trip},
};

/// By a part of the file's name. The shapes are those that the rates assume.
const std::multimap<std::string, Measured> measured_on{
    {"_75", {{"matrix_fp16_x4"}, {"wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32"}}},
    {"_75", {{"matrix_int8_x4"}, {"wmma.mma.sync.aligned.row.col.m16n16k16.s32.s8"}}},
    {"_80", {{"matrix_bf16_x4"}, {"wmma.mma.sync.aligned.row.col.m16n16k16.f32.bf16"}}},
    {"_80", {{"matrix_tf32_x4"}, {"mma.sync.aligned.m16n8k8.row.col.f32.tf32"}}},
    {"_80", {{"matrix_fp64_x4"}, {"wmma.mma.sync.aligned.row.col.m8n8k4.f64"}}},
    {"_89", {{"matrix_fp8_x4"}, {"mma.sync.aligned.m16n8k32.row.col.f32.e4m3"}}},
    {"gfx908", {{"matrix_fp16_x4"}, {"v_mfma_f32_16x16x16"}}},
    {"gfx908", {{"matrix_bf16_x4"}, {"v_mfma_f32_16x16x8bf16"}}},
    {"gfx908", {{"matrix_fp32_x4"}, {"v_mfma_f32_16x16x4f32"}}},
    {"gfx90a", {{"matrix_bf16_x4"}, {"v_mfma_f32_16x16x16bf16"}}},
    {"gfx90a", {{"matrix_int8_x4"}, {"v_mfma_i32_16x16x16i8"}}},
    {"gfx90a", {{"matrix_fp64_x4"}, {"v_mfma_f64_16x16x4f64"}}},
};

void check_counts(const std::map<std::string, Opcodes>& loops, const Measured& measured) {
  for (const std::string& kernel : measured.kernels) {
    CAPTURE(kernel);
    const int count = count_of(loops.at(kernel), measured.opcodes);
    CHECK(count >= measured.count);
    CHECK(count <= measured.count + measured.loop_control);
  }
}

void check_assembly(const std::filesystem::path& path) {
  const std::string file = path.filename().string();
  CAPTURE(file);
  const auto loops = longest_loops(path);
  for (const Measured& measured : measured_everywhere) check_counts(loops, measured);
  for (const auto& [architecture, measured] : measured_on) {
    if (file.find(architecture) != std::string::npos) check_counts(loops, measured);
  }
  // Without packed halves a pair takes two instructions.
  const Opcodes& halves = loops.at("fp16_x8");
  CHECK(2 * count_of(halves, {"fma.rn.f16x2", "v_pk_fma_f16"}) + count_of(halves, {"v_fma_f16"}) == 2 * steps_per_trip);
  for (const char* kernel : {"fp32_x8", "fp64_x8", "int_add_x8", "special_x8"}) {
    CHECK_MESSAGE(loops.at(kernel).size() <= steps_per_trip + 12, "other instructions dilute ", std::string(kernel));
  }
}

}  // namespace

TEST_CASE("each loop holds the instruction being measured, as often as its rate assumes" *
          doctest::test_suite("assembly")) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    const std::filesystem::path& path = entry.path();
    const bool is_amd = path.extension() == ".s" && path.string().find("gfx") != std::string::npos;
    if (path.extension() != ".ptx" && !is_amd) continue;
    check_assembly(path);
    ++files;
  }
  CHECK(files > 0);
}

}  // namespace portent::microbench
