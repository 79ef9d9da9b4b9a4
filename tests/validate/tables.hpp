#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "tests/support/support.hpp"

namespace portent::test {

inline constexpr std::string_view suite_header =
    "Case,Group,Kernel Name,Device,Core Clock [MHz],Duration [us],Grid Size,Block Size,flop_count_sp,"
    "dram__bytes_read.sum [MB],launch__shared_mem_per_block [byte],Power [W]\n";

/// Made up: a kernel that streams `megabytes`, and is a program of its own.
inline std::string stream_row(std::string_view name, std::string_view gpu, double duration_us, double megabytes = 800,
                              int core_mhz = 1300, int shared_bytes = 0) {
  return fmt::format("{0},{0},{0},{1},{2},{3},100000,256,{4},{5},{6},150\n", name, gpu, core_mhz, duration_us,
                     megabytes * 1e5, megabytes, shared_bytes);
}

inline std::string write_table(const TempDir& dir, std::string_view name, std::string_view rows) {
  return dir.write(name, fmt::format("{}{}", suite_header, rows));
}

/// Two cases on three GPUs, in the folder that it gives.
inline std::string write_small_suite(const TempDir& dir) {
  for (const auto& [gpu, us] : {std::pair{"v100-pcie", 1000.0}, {"p100-pcie", 1400.0}, {"a100-sxm4-40gb", 600.0}}) {
    write_table(dir, fmt::format("small/{}.csv", gpu),
                stream_row("copy", gpu, us) + stream_row("scale", gpu, us / 2, 400));
  }
  return (dir.path() / "small").string();
}

}  // namespace portent::test
