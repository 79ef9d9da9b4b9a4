// What `portent ptx` makes of the features of recent GPUs.

#include <doctest/doctest.h>

#include <cstring>

#include "tests/support/schema.hpp"
#include "tests/support/support.hpp"
#include "tests/traces/ptx/harness.hpp"
#include "traces/ptx/parse/kernels.hpp"

namespace portent::test {
namespace {

ptx::Emulation run_named(const ptx::Module& module, const char* name, const ptx::EmulationRequest& request) {
  return ptx::emulate(module, ptx::find_kernel(module, name), request);
}

const Work& work_in(const ptx::Emulation& emulation) { return emulation.trace.kernels.front().work; }

int word_at(const std::string& bytes, std::size_t index) {
  int word = 0;
  std::memcpy(&word, &bytes.at(index * sizeof word), sizeof word);
  return word;
}

}  // namespace

TEST_CASE("conversions of half precision use no special-function unit") {
  const Work work = work_of_body(
      "ld.global.u16 %h1, [%in]; cvt.f32.f16 %f1, %h1; cvt.f32.bf16 %f2, %h1; cvt.rn.f16x2.f32 %r1, %f1, %f2;"
      "st.global.u32 [%out], %r1;");
  CHECK(*work.conversion_ops + *work.special_ops == 0);
  CHECK(*work_of_body("cvt.rn.f32.u64 %f1, %in; st.global.f32 [%out], %f1;").conversion_ops == 32);
}

TEST_CASE("tcgen05's products are counted, and its commit arrives") {
  // The descriptor says FP16, with N = 64 in bits 17 to 22 and M = 128 in bits 24 to 28. K is 16.
  const Work work = work_of_body(R"(mbarrier.init.shared::cta.b64 [tile], 1;
      mov.b32 %r1, 0x08100010; mov.b32 %r2, 0; mov.b64 %d1, 0; setp.eq.u32 %p1, %t, 0;
      tcgen05.mma.cta_group::1.kind::f16 [%r2], %d1, %d1, %r1, %p1;
      tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [tile];
      AGAIN: mbarrier.try_wait.parity.shared::cta.b64 %p2, [tile], 0; @!%p2 bra AGAIN;)",
                                 1, 10);
  CHECK(*work.matrix_ops[Precision::fp16] == 10 * 2 * 128 * 64 * 16);
}

TEST_CASE("local memory is interleaved by lane, and its stores reach L2") {
  const auto store_at = [](const std::string& offset) {
    return work_of_body(".local .align 4 .b8 own[128]; mov.u32 %r1, own; mad.lo.u32 %r1, %t, " + offset +
                        ", %r1; st.local.u32 [%r1], %t;");
  };
  CHECK(*store_at("0").l2_write_bytes == 128);
  CHECK(*store_at("4").l2_write_bytes == 32 * 32);
}

TEST_CASE("atomic updates take turns by sector, and by lane where reals collide") {
  CHECK(*work_of_body("red.global.add.u32 [%out], 1;", 32, 10).atomic_chain == 10);
  CHECK(*work_of_body("red.global.add.f32 [%out], 1.0;", 32, 10).atomic_chain == 10 * 32);
  CHECK(*work_of_body("mad.wide.u32 %d1, %t, 4, %out; red.global.add.u32 [%d1], 1;", 32, 10).atomic_chain == 10 * 4);
}

TEST_CASE("a minimum keeps a NaN only where it says so") {
  const std::string rest = " %f1, 0f7FC00000, 1.0; testp.notanumber.f32 %p1, %f1; selp.u64 %d1, 1, 0, %p1;";
  CHECK(values_of("min.f32" + rest).front() == 0);
  CHECK(values_of("min.NaN.f32" + rest).front() == 1);
}

TEST_CASE("shared loads of an odd size are not joined") {
  CHECK(*work_of_body("ld.shared.b16 {%h1, %h2, %h3}, [tile]; ld.shared.b16 {%h1, %h2, %h3}, [tile+6];"
                      "ld.shared.b16 {%h1, %h2, %h3}, [tile+12];")
             .thread_instructions > 0);
  const auto instructions_at = [](const std::string& second) {
    return *work_of_body("ld.shared.b16 {%h1, %h2, %h3}, [tile]; ld.shared.b16 {%h4, %h5, %h6}, [tile+" + second + "];")
                .thread_instructions;
  };
  CHECK(instructions_at("6") == instructions_at("600"));
}

TEST_CASE("a hidden parameter is read") {
  const ptx::Module module =
      ptx::parse_module("k.ptx", ".entry k(.param .u64 a, .hidden .param .align 8 .b8 b[128]) { ret; }");
  CHECK(ptx::kernels_of(module).front()->parameters.size() == 2);
}

TEST_CASE("sampling goes on where blocks differ, and states its error") {
  // One block in 16, with no pattern, is 400 times as long as the others.
  const std::string text = kernel_around(R"(mul.lo.u32 %r1, %b, 0x9e3779b1; mul.hi.u32 %r2, %r1, %r1;
      and.b32 %r2, %r2, 15; setp.eq.u32 %p1, %r2, 0; selp.u32 %r3, 400, 1, %p1; mov.f32 %f1, 1.0;
      AGAIN: fma.rn.f32 %f1, %f1, %f1, %f1; sub.u32 %r3, %r3, 1; setp.ne.u32 %p1, %r3, 0; @%p1 bra AGAIN;
      st.global.f32 [%out], %f1;)");
  constexpr std::uint32_t blocks = 200'000;
  double flops = 0;
  for (std::uint32_t block = 0; block < blocks; ++block) {
    const std::uint64_t mixed = static_cast<std::uint32_t>(block * 0x9e3779b1U);
    flops += (mixed * mixed >> 32) % 16 == 0 ? 800 : 2;
  }
  ptx::EmulationRequest request{.grid = {blocks, 1, 1}, .arguments = {"buffer:64", "buffer:64"}};
  const ptx::Emulation settled = emulate_text(text, request);
  CHECK(settled.blocks < blocks);
  CHECK(relative_error(*work_in(settled).fp32_flops, flops) < 0.06);
  request.sample = 64;
  CHECK(*work_in(emulate_text(text, request)).sampling_error > 0.2);
}

TEST_CASE("grids synchronise, clusters share, and tables of pointers, textures and tensor stores move their bytes") {
  if (!has_program("nvcc")) return;
  const ptx::Module module = ptx::load_module(cuda_source("recent.cu"), {"-arch=sm_90"});
  const ptx::EmulationRequest ramp{
      .grid = {8, 1, 1}, .block = {64, 1, 1}, .arguments = {"buffer:2048:ramp"}, .outputs = {1}};
  CHECK(word_at(run_named(module, "mirror_grid", ramp).outputs.at(1), 3) == 511 - 3);
  CHECK(word_at(run_named(module, "swap_blocks", ramp).outputs.at(1), 128 + 3) == 192 + 3);

  const ptx::Emulation rows = run_named(module, "clear_rows", {{100, 1, 1}, {256, 1, 1}, {"buffer:800:pointers:1024"}});
  CHECK(*work_in(rows).dram_write_bytes == 100 * 1024);
  const ptx::Emulation blur = run_named(module, "blur", {{32, 32, 1}, {16, 16, 1}, {"0", "buffer:1MiB"}});
  CHECK(relative_error(*work_in(blur).dram_read_bytes, 512 * 512 * 4) < 0.15);
  const ptx::Emulation tiles = run_named(module, "store_tiles", {{50, 1, 1}, {256, 1, 1}, {"0"}});
  CHECK(*work_in(tiles).dram_write_bytes == 50 * 1024);
}

TEST_CASE("CUDA is compiled whatever its file is called") {
  if (!has_program("nvcc")) return;
  const TempDir folder;
  for (const char* name : {"kernel.cpp", "kernel.hip", "b$(touch x).cu"}) {
    const std::string path = folder.write(name, "__global__ void nothing() {}");
    CHECK(ptx::kernels_of(ptx::load_module(path, {})).size() == 1);
  }
  CHECK_FALSE(std::filesystem::exists("x"));
}

}  // namespace portent::test
