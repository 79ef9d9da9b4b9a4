#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <cmath>

#include "tests/support/support.hpp"
#include "tests/traces/ptx/harness.hpp"

namespace portent::test {

// The expected values follow from the definitions in NVIDIA's PTX ISA.
TEST_CASE("32-bit instructions give what the ISA defines") {
  const std::vector<std::pair<std::string, std::uint32_t>> cases{
      {"add.sat.s32 %r1, 0x7fffffff, 5;", 0x7fffffff},
      {"mul.hi.s32 %r1, -2, 0x40000000;", 0xffffffff},
      {"mul24.hi.u32 %r1, 0xffffff, 0x100;", 0xffff},
      {"div.s32 %r1, -7, 2;", 0xfffffffd},
      {"div.s32 %r1, 0x80000000, -1;", 0x80000000},
      {"rem.s32 %r1, -7, 2;", 0xffffffff},
      {"sad.u32 %r1, 3, 10, 100;", 107},
      {"shl.b32 %r1, 1, 32;", 0},
      {"shr.s32 %r1, -8, 100;", 0xffffffff},
      {"shf.l.wrap.b32 %r1, 0x80000000, 1, 33;", 3},
      {"bfe.s32 %r1, 0xa0, 4, 4;", 0xfffffffa},
      {"bfi.b32 %r1, 0xf, 0x1001, 4, 2;", 0x1031},
      {"bfind.s32 %r1, -16;", 3},
      {"fns.b32 %r1, 0xaaaaaaaa, 3, 2;", 5},
      {"bmsk.wrap.b32 %r1, 1, 2;", 6},
      {"prmt.b32 %r1, 0x33228100, 0x77665544, 0x9701;", 0xff770081},
      {"lop3.b32 %r1, 0xf0, 0xcc, 0xaa, 0x96;", 0x96},
      {"dp2a.hi.s32.s32 %r1, 0xffff0002, 0x04030000, 10;", 12},
      {"vabsdiff4.u32.u32.u32.add %r1, 0x01020304, 0x04030201, 1;", 9},
      {"max.s16x2 %r1, 0xffff0005, 0x00020003;", 0x00020005},
      {"sub.cc.u32 %r2, 1, 2; subc.u32 %r1, 10, 3;", 6},
      {"cvt.sat.u8.s32 %r1, 300;", 255},
      {"cvt.rzi.s32.f32 %r1, 0f7f800000;", 0x7fffffff},
      {"cvt.rmi.s32.f64 %r1, -1.5;", 0xfffffffe},
      {"cvt.rz.f32.u32 %r1, 0xffffffff;", 0x4f7fffff},
      {"cvt.rna.tf32.f32 %r1, 0f3f801000;", 0x3f802000},
      {"cvt.rn.f16x2.f32 %r1, 1.0, 65520.0;", 0x3c007c00},
      {"cvt.rn.satfinite.e4m3x2.f32 %r1, 1000.0, -0.001953125;", 0x7e81},
      {"mul.sat.f32 %r1, 2.0, 3.0;", 0x3f800000},
      {"min.f32 %r1, 0f7fffffff, 2.0;", 0x40000000},
      {"set.ltu.u32.f32 %r1, 0f7fffffff, 0.0;", 0xffffffff},
      {"setp.lo.u32 %p1|%p2, 1, -1; setp.gt.and.s32 %p1, 2, 1, !%p2; selp.u32 %r1, 7, 8, %p1;", 7},
      {"slct.u32.s32 %r1, 1, 2, -1;", 2},
      {"mov.b64 {%r2, %r1}, 0x1122334455667788;", 0x11223344},
      {"{ .reg .v2 .b32 v; mov.b32 v.x, 4; mov.b32 v.y, 5; st.shared.v2.b32 [tile], v; } ld.shared.u32 %r1, [tile+4];",
       5},
      {"st.shared.u8 [tile+1], 0xfe; ld.shared.s8 %r1, [tile+1];", 0xfffffffe},
  };
  for (const auto& one : cases) {
    CAPTURE(one.first);
    CHECK(values_of(one.first + " cvt.u64.u32 %d1, %r1;").front() == one.second);
  }
}

TEST_CASE("64-bit division and remainder rebuild the dividend") {
  CHECK(rc::check([](std::int64_t a, std::int64_t b) {
    const auto body = fmt::format("div.s64 %d2, {0}, {1}; rem.s64 %d3, {0}, {1}; mad.lo.s64 %d1, %d2, {1}, %d3;", a, b);
    RC_ASSERT(values_of(body).front() == static_cast<std::uint64_t>(a));
  }));
}

TEST_CASE("small floating-point formats keep their own values, and round others to a neighbour") {
  CHECK(rc::check([](std::uint16_t bits) {
    for (const char* name : {"f16", "bf16"}) {
      const ptx::Type type = *ptx::parse_type(name);
      const double value = ptx::decode_real(bits & 0x7fff, type);
      const double next = ptx::decode_real((bits & 0x7fff) + 1, type);
      if (!std::isfinite(value) || !std::isfinite(next)) continue;
      RC_ASSERT(ptx::encode_real(-value, type) == (bits | 0x8000U));
      RC_ASSERT(ptx::encode_real((value + next) / 2, type) % 2 == 0U);
      RC_ASSERT(ptx::decode_real(ptx::encode_real((value + next) / 2, type, ptx::Rounding::up), type) == next);
    }
  }));
  CHECK(ptx::decode_real(0x7bff, *ptx::parse_type("f16")) == 65504);
  CHECK(ptx::decode_real(1, *ptx::parse_type("f16")) == std::ldexp(1.0, -24));
}

TEST_CASE("ldmatrix hands each lane two neighbouring elements") {
  const auto values = values_of(R"(mov.u32 %r2, tile; mad.lo.u32 %r3, %t, 4, %r2; st.shared.u32 [%r3], %t; bar.sync 0;
      mad.lo.u32 %r3, %t, 16, %r2; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [%r3]; cvt.u64.u32 %d1, %r1;)",
                                32);
  for (std::size_t lane = 0; lane < values.size(); ++lane) CHECK(values[lane] == lane);
}

TEST_CASE("matrix instructions are counted with their operations") {
  const Work work = work_of_body(R"(
      mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%f1,%f2,%f3,%f4}, {%r1,%r2,%r3,%r4}, {%r5,%r6}, {%f1,%f2,%f3,%f4};
      wmma.load.a.sync.aligned.row.m16n16k16.global.f16 {%r0,%r1,%r2,%r3,%r4,%r5,%r6,%r7}, [%in], 64;)",
                                 64);
  CHECK(*work.matrix_ops[Precision::bf16] == 2 * (2 * 16 * 8 * 16));
  CHECK(*work.global_load_sectors == 2 * 16);
}

TEST_CASE("an unknown instruction is counted in its type's class and reported") {
  const ptx::Emulation emulation = emulate_body("frobnicate.rn.f64 %g1, %g2;");
  CHECK(*emulation.trace.kernels.front().work.fp64_instructions == 32);
  CHECK(contains(emulation.trace.notes.at(0), "frobnicate.rn.f64 (line 20)"));
}

TEST_CASE("the assembler's folding and expansion are allowed for") {
  const double base = *work_of_body("").thread_instructions;
  const auto added = [&](const char* body) { return (*work_of_body(body).thread_instructions - base) / 32; };
  CHECK(added("cvta.to.global.u64 %d1, %out; mov.b64 %d2, %d1; neg.f32 %f1, %f2;") == 0);
  CHECK(added("mul.wide.u32 %d1, %i, 4; add.s64 %d2, %d1, %out;") == 1);
  CHECK(*work_of_body("mul.f32 %f1, %f2, %f3; add.f32 %f4, %f1, %f5;").fp32_fmas == 32);
  CHECK(*work_of_body("mul.rn.f32 %f1, %f2, %f3; add.rn.f32 %f4, %f1, %f5;").fp32_fmas == 0);
  const Work division = work_of_body("cvt.rn.f32.u32 %f2, 7; div.rn.f32 %f1, %f2, %f2;");
  CHECK(*division.special_ops == 32);
  CHECK(*division.fp32_flops == 32 * 10);
  CHECK(*work_of_body("fma.rn.f16x2 %r1, %r2, %r3, %r4;").fp16_flops == 32 * 4);
}

TEST_CASE("independent loads are in flight together, and dependent ones are not") {
  CHECK(*work_of_body("ld.global.u32 %r1, [%in]; ld.global.u32 %r2, [%in+4]; ld.global.u32 %r3, [%in+8];")
             .loads_in_flight == 3);
  CHECK(*work_of_body("ld.global.u32 %r1, [%in]; mad.wide.u32 %d1, %r1, 4, %in; ld.global.u32 %r2, [%d1];")
             .loads_in_flight == 1);
  const auto in_loop = [](const char* body) {
    return *work_of_body(fmt::format("L: {} add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 99; @%p1 bra L;", body)).ilp;
  };
  // Six instructions, in two chains of three.
  CHECK(in_loop("add.f32 %f1, %f1, 1.0; add.f32 %f1, %f1, 1.0; add.f32 %f1, %f1, 1.0;") ==
        doctest::Approx(2).epsilon(0.01));
}

}  // namespace portent::test
