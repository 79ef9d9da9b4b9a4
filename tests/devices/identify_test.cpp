#include <doctest/doctest.h>

#include "base/text.hpp"
#include "devices/catalog.hpp"
#include "tests/support/support.hpp"

namespace portent {
namespace {

Identified identified(const DeviceClues& clues) { return identify_device(builtin_catalog(), clues); }

std::string identify_error(const DeviceClues& clues) {
  return test::error_of([&] { identified(clues); });
}

bool notes_say(const Identified& found, std::string_view part) { return test::contains(join(found.notes, "\n"), part); }

TEST_CASE("profilers' names resolve to ids") {
  const std::vector<std::pair<std::string, std::string>> names{
      {"NVIDIA A100-SXM4-80GB", "a100-sxm4-80gb"},
      {"Tesla V100-PCIE-32GB (0)", "v100-pcie"},
      {"Tesla V100-SXM3-32GB", "v100-sxm2"},
      {"A100-PCIE-40GB", "a100-pcie-40gb"},
      {"NVIDIA A800 80GB PCIe", "a100-pcie-80gb"},
      {"NVIDIA H100 80GB HBM3", "h100-sxm"},
      {"NVIDIA H100 PCIe", "h100-pcie"},
      {"NVIDIA H200", "h200-sxm"},
      {"NVIDIA GH200 480GB", "gh200-96gb"},
      {"NVIDIA GH200 144G HBM3e", "gh200-144gb"},
      {"Tesla K80 (1)", "tesla-k80"},
      {"Tesla K40m", "tesla-k40"},
      {"GeForce GTX TITAN X", "titan-x-maxwell"},
      {"TITAN X (Pascal)", "titan-x-pascal"},
      {"GeForce GTX TITAN", "gtx-titan"},
      {"GeForce GTX 1060", "gtx-1060-6gb"},
      {"GeForce GTX 1060 3GB", "gtx-1060-3gb"},
      {"Tesla P100-PCIE-12GB", "p100-pcie-12gb"},
      {"rtx3080", "rtx-3080"},
      {"NVIDIA GeForce RTX 3080 Ti", "rtx-3080-ti"},
      {"NVIDIA RTX 6000 Ada Generation", "rtx-6000-ada"},
      {"Quadro RTX 6000", "rtx-6000"},
      {"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "rtx-pro-6000-max-q"},
      {"NVIDIA H800", "h800"},
      {"AMD Instinct MI300X VF", "mi300x"},
      {"AMD Instinct MI250X/MI250", "mi250x"},
      {"Radeon RX 7900 XTX", "rx-7900-xtx"},
      {"Orin", "orin"}};
  for (const auto& entry : names) CHECK(identified({.name = entry.first}).device.id == entry.second);
}

TEST_CASE("attributes correct a name that covers several products") {
  CHECK(identified({.name = "AMD Instinct MI250X/MI250", .architecture = "gfx90a:sramecc+", .sms = 104}).device.id ==
        "mi250");
  CHECK(identified({.name = "NVIDIA GeForce RTX 3080", .sms = 70}).device.id == "rtx-3080-12gb");
  CHECK(identified({.name = "Radeon RX 7900 XTX", .sms = 48}).device.stock.sms == 96);
  CHECK(identified({.name = "NVIDIA H100", .sms = 114}).device.id == "h100-pcie");
}

TEST_CASE("a GPU without a name is inferred, and the user is told") {
  const Identified t4 = identified({.architecture = "7.5", .sms = 40, .seen_core_mhz = 585, .seen_mem_mhz = 4964});
  CHECK(t4.device.id == "t4");
  CHECK(notes_say(t4, "inferred t4"));
  CHECK(identified({.architecture = "sm_75", .sms = 40, .seen_mem_mhz = 6794}).device.id == "rtx-2070-super");
  CHECK(identified({.architecture = "sm_80", .seen_core_mhz = 765}).device.id == "a100-pcie-40gb");
  CHECK(identified(
            {.architecture = "sm_90", .sms = 132, .seen_core_mhz = 1590, .seen_mem_mhz = 2615, .bandwidth_gbs = 3347})
            .device.id == "h100-sxm");
  CHECK(identified({.vendor = "nvidia", .seen_core_mhz = 1290, .seen_mem_mhz = 877}).device.id == "v100-sxm2");
  CHECK(identified({.name = "AMD Radeon Graphics", .architecture = "gfx1151", .sms = 40}).device.id == "8060s");
}

TEST_CASE("clues that fit several GPUs, or none, ask for --reference") {
  CHECK(test::contains(identify_error({.architecture = "sm_80", .sms = 108}), "a100-pcie-40gb"));
  CHECK(test::contains(identify_error({.architecture = "gfx942", .sms = 304}), "--reference"));
  CHECK(test::contains(identify_error({}), "--reference"));
  CHECK(test::contains(identify_error({.name = "Apple M2"}), "--reference"));
  CHECK(test::contains(identify_error({.name = "a100-sxm4-90gb"}), "unknown device"));
  CHECK(identified({.spec = "t4:sms=20", .name = "NVIDIA L4"}).device.spec == "t4:sms=20");
}

TEST_CASE("a GPU that the catalog lacks is built from its attributes") {
  const Identified found = identified({.name = "NVIDIA RTX A5500 Laptop GPU",
                                       .architecture = "sm_86",
                                       .sms = 58,
                                       .max_core_mhz = 1635,
                                       .max_mem_mhz = 8001,
                                       .bus_bits = 256,
                                       .l2_mib = 4});
  CHECK(found.device.is_approximation);
  CHECK(found.device.stock.sms == 58);
  CHECK(found.device.stock.bandwidth_gbs == doctest::Approx(512.064));
  CHECK(test::relative_error(found.device.ceilings.fp32_flops, 58 * 256 * found.device.stock.core_mhz * 1e6) < 0.05);
  CHECK(notes_say(found, "its own attributes"));

  const Identified future = identified({.architecture = "sm_130", .sms = 200, .seen_core_mhz = 3000});
  CHECK(future.device.architecture == "sm_130");
  CHECK(notes_say(future, "nearest relative, sm_120"));
}

TEST_CASE("a name alone leads to the nearest relative") {
  const Identified known = identified({.name = "Tesla V100S-PCIE-32GB"});
  CHECK(known.device.stock.bandwidth_gbs == 1134);
  CHECK(notes_say(known, "nearest relative, v100-pcie"));
  CHECK(notes_say(identified({.name = "GeForce RTX 2070 with Max-Q Design"}), "nearest relative, rtx-2070"));
  CHECK(notes_say(identified({.name = "GRID V100D-32Q"}), "nearest relative, v100"));
  CHECK(notes_say(identified({.name = "TITAN Xp COLLECTORS EDITION"}), "nearest relative, titan-xp"));
}

TEST_CASE("a MIG instance gets its share of the GPU") {
  // NVIDIA's MIG guide: 3g.20gb has 42 SMs and half of the memory system.
  const Device slice = identified({.name = "NVIDIA A100-SXM4-40GB MIG 3g.20gb", .bus_bits = 5120}).device;
  CHECK(slice.stock.sms == 42);
  CHECK(slice.stock.bandwidth_gbs == 780);
  CHECK(slice.stock.l2_mib == 20);
}

TEST_CASE("a partition of an MI300X gets its share of the GPU") {
  // One of eight dies, each with 38 CUs and 4 MiB of L2, of a GPU with 5,300 GB/s and 256 MiB of L3.
  const Device whole = find_device(builtin_catalog(), "mi300x");
  for (const char* name : {"AMD Instinct MI300X", "AMD Radeon Graphics"}) {
    const Identified found = identified({.name = name, .architecture = "gfx942", .sms = 38, .memory_gib = 24});
    CHECK(notes_say(found, "a partition of mi300x"));
    CHECK(found.device.stock.bandwidth_gbs == 662.5);
    CHECK(found.device.stock.l2_mib == 4);
    CHECK(found.device.stock.l3_mib == 32);
    for (const auto ceiling : {&Ceilings::dram_bytes, &Ceilings::l2_bytes, &Ceilings::l3_bytes})
      CHECK(test::relative_error(found.device.ceilings.*ceiling, whole.ceilings.*ceiling / 8) < 1e-9);
  }
  CHECK(identified({.name = "MI350X", .sms = 128}).device.stock.memory_gib == 288 / 2);
  CHECK(identified({.architecture = "gfx942", .sms = 228}).device.id == "mi300a");
}

TEST_CASE("an architecture and a memory clock that GPUs of many sizes share identify none") {
  CHECK(test::contains(identify_error({.architecture = "sm_120", .seen_mem_mhz = 12560}), "rtx-5070"));
}

}  // namespace
}  // namespace portent
