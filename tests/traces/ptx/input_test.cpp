#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <cstring>

#include "tests/support/support.hpp"
#include "tests/traces/ptx/harness.hpp"
#include "traces/ptx/parse/kernels.hpp"

namespace portent::test {

TEST_CASE("faults in the text give their line") {
  CHECK(
      contains(failure_of("add.u32 %r1, %r2, %r3\nadd.u32 %r1, %r2, %r3;"), "test.ptx:20: syntax error: expected ';'"));
  CHECK(contains(failure_of("\nadd.u32 %r1, , 1;"), "test.ptx:21: syntax error"));
  CHECK(contains(failure_of("add.u32 %r1, %r2;"), "test.ptx:20: syntax error: 'add.u32' needs 3 operands"));
  CHECK(contains(failure_of("add.u32 %r8, %r2, 1;"), "test.ptx:20: '%r8' is not declared"));
  CHECK(contains(failure_of("mov.u32 %tid.x, 1;"), "no register"));
  CHECK(contains(failure_of("bra NOWHERE;"), "test.ptx:20: there is no label 'NOWHERE'"));
  CHECK(contains(failure_of("/* open"), "test.ptx:20: this comment never ends"));
  CHECK(contains(failure_of(std::string(100000, '{')), "nest more than"));
  CHECK(contains(error_of([] { emulate_text("Kernel Name,Duration\n", {}); }), "test.ptx:1: syntax error"));
  CHECK(contains(error_of([] { emulate_text("", {}); }), "there is no kernel"));
}

TEST_CASE("damaged text gives an error or a trace, never a crash") {
  const std::string text =
      kernel_around(R"(L: ld.global.v2.u32 {%r1, %r2}, [%in+8]; shfl.sync.up.b32 %r1|%p2, %r1, 1, 0, -1;
      atom.shared.cas.b32 %r3, [tile], 0, 1; bar.red.popc.u32 %r4, 0, !%p2; cvt.rn.f16.f32 %h1, 1.5e-3; @%p1 bra L;)");
  CHECK(rc::check([&] {
    const auto place = [&] { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size())); };
    std::string damaged = text;
    damaged.replace(place(), place() % 9, text.substr(place(), place() % 9));
    const std::string message =
        error_of([&] { emulate_text(damaged, {.arguments = {"buffer:64", "buffer:64"}, .budget = 1000}); });
    RC_ASSERT(message.empty() || message.starts_with("test.ptx"));
  }));
}

TEST_CASE("line ends and comments change nothing") {
  const std::string clean = kernel_around("add.f32 %f1, %f1, 1.0;");
  const ptx::EmulationRequest request{.arguments = {"0", "0"}};
  for (const char* end : {"\r\n", "\r", " // ret;\n", "/* ret;\n */"}) {
    std::string text;
    for (const char c : clean) text += c == '\n' ? std::string(end) : std::string(1, c);
    CHECK(emulate_text(text, request).trace == emulate_text(clean, request).trace);
  }
}

TEST_CASE("PTX of the first ISA versions runs, with 32-bit addresses too") {
  const std::string text = R"(.version 1.4
    .target sm_13, map_f64_to_f32
    .address_size 32
    .file 1 "<command-line>"
    .tex .u32 image;
    .func (.reg .f32 %twice) doubled (.reg .f32 %x) { add.f32 %twice, %x, %x; }
    .entry k (.param .u32 __cudaparm_out, .param .f32 __cudaparm_scale) {
      .reg .u16 %rh<2>; .reg .u32 %r<4>; .reg .f32 %f<4>;
      .loc 15 3 0
    $LDWbegin_k:
      mov.u16 %rh1, %tid.x; mul.wide.u16 %r1, %rh1, 4; ld.param.u32 %r2, [__cudaparm_out]; add.u32 %r3, %r1, %r2;
      ld.param.f32 %f1, [__cudaparm_scale]; cvt.rn.f32.u16 %f2, %rh1; mad.f32 %f3, %f1, %f2, 0f3f800000;
      call (%f3), doubled, (%f3);
      st.global.f32 [%r3+0], %f3;
      exit;
    $LDWend_k:
    })";
  const auto emulation = emulate_text(text, {.block = {2, 1, 1}, .arguments = {"buffer:8", "2.5"}, .outputs = {1}});
  std::array<float, 2> values{};
  std::memcpy(values.data(), emulation.outputs.at(1).data(), sizeof values);
  CHECK(values == std::array{2.0F, 7.0F});
}

TEST_CASE("arguments are checked against the parameters") {
  const std::string text = ".entry k(\n.param .u64 p,\n.param .u32 n,\n.param .f32 x) { ret; }";
  const auto failure = [&](const std::vector<std::string>& arguments) {
    return error_of([&] { emulate_text(text, {.arguments = arguments}); });
  };
  CHECK(failure({"buffer:4KiB:random", "-5", "1e-3f"}) == "");
  CHECK(contains(failure({"buffer:4"}), "test.ptx:1: the kernel takes 3 arguments (u64, u32, f32), not 1"));
  CHECK(contains(failure({"buffer:4", "buffer:4", "1"}),
                 "test.ptx:3: argument 2: 'buffer:4' does not fit a parameter of type u32"));
  CHECK(contains(failure({"buffer:4", "1.5", "1"}), "'1.5' is not a whole number"));
  CHECK(contains(failure({"buffer:4", "4294967296", "1"}), "does not fit in 32 bits"));
  CHECK(contains(failure({"buffer:4", "1", "1,5"}), "test.ptx:4: argument 3: '1,5' is not a number"));
  CHECK(contains(failure({"buffer:-4", "1", "1"}), "'-4' is not a size"));
  CHECK(contains(failure({"buffer:4:rampp", "1", "1"}), "cannot read 'rampp'"));
  const TempDir folder;
  CHECK(contains(failure({"buffer:4:" + folder.write("short.bin", "ab"), "1", "1"}), "has 2 bytes, and the buffer 4"));
}

TEST_CASE("a struct is given field by field, and a variable by its name") {
  const std::string text = R"(.const .align 4 .b8 table[16];
    .entry k(.param .align 8 .b8 s[24], .param .u64 out) { .reg .b32 %r<4>; .reg .b64 %d<3>;
      ld.param.u8 %r1, [s]; ld.param.u64 %d1, [s+8]; ld.param.u32 %r2, [s+16]; ld.param.u64 %d2, [out];
      ld.global.u32 %r3, [%d1+12]; mad.lo.u32 %r1, %r1, %r2, %r3; ld.const.u32 %r3, [table+8]; add.u32 %r1, %r1, %r3;
      st.global.u8 [%d2], %r1; })";
  const auto emulation = emulate_text(
      text, {.arguments = {"u8:5,buffer:16:ramp,10", "buffer:1"}, .variables = {"table=ramp"}, .outputs = {2}});
  CHECK(emulation.outputs.at(2).front() == 5 * 10 + 3 + 2);
}

TEST_CASE("a sampled run reads both ends of a constant array that is too large to hold") {
  const std::string text = R"(.const .u32 table[222222222] = {5, 7};
    .entry k() { .reg .b32 %r<2>; .reg .pred %p;
      ld.const.u32 %r0, [table+4]; ld.const.u32 %r1, [table+888888884]; add.u32 %r0, %r0, %r1;
      setp.ne.u32 %p, %r0, EXPECTED; @%p trap; })";
  const auto failure_expecting = [&](const char* sum) {
    return error_of([&] { emulate_text(std::string(text).replace(text.find("EXPECTED"), 8, sum), {}); });
  };
  CHECK(failure_expecting("7").empty());
  CHECK(contains(failure_expecting("8"), "executes a trap"));
}

TEST_CASE("a kernel is found by any name that fits it alone") {
  const ptx::Module module = ptx::parse_module(
      "test.ptx", ".entry _Z3addPf() {} .entry _Z4add3Pf() {} .entry _Z4fillIfEvv() {} .entry _Z4fillIdEvv() {}");
  CHECK(ptx::find_kernel(module, "add").name == "_Z3addPf");
  CHECK(ptx::find_kernel(module, "_Z4add3Pf").name == "_Z4add3Pf");
  CHECK(ptx::find_kernel(module, "fill<double>").name == "_Z4fillIdEvv");
  CHECK(contains(error_of([&] { ptx::find_kernel(module, "fill"); }), "fits 2 kernels"));
  CHECK(contains(error_of([&] { ptx::find_kernel(module, "sub"); }), "no kernel 'sub', only 'add(float*)'"));
}

TEST_CASE("registers and spills are read from the assembler's report") {
  const auto resources = ptx::read_assembler_report(R"(ptxas info    : Compiling entry function 'k' for 'sm_80'
ptxas info    : Function properties for k
    72 bytes stack frame, 68 bytes spill stores, 132 bytes spill loads
ptxas info    : Used 32 registers, used 0 barriers, 368 bytes cmem[0])",
                                                    "k");
  REQUIRE(resources);
  CHECK(resources->registers == 32);
  CHECK(resources->spill_bytes == 200);
}

TEST_CASE("without the assembler, registers follow the values that are alive together") {
  const auto registers = [](int values) {
    std::string loads = ".reg .f64 %v<64>;";
    std::string stores;
    for (int i = 0; i < values; ++i) {
      loads += fmt::format("ld.global.f64 %v{}, [%in];", i);
      stores += fmt::format("st.global.f64 [%out], %v{};", i);
    }
    return *emulate_body(loads + stores).trace.kernels.front().shape.registers;
  };
  CHECK(registers(40) - registers(10) == 2 * 30);
}

}  // namespace portent::test
