#include <doctest/doctest.h>

#include "tests/support/support.hpp"
#include "tests/traces/ptx/harness.hpp"

namespace portent::test {

TEST_CASE("diverged lanes meet again wherever the blocks lie in the file") {
  const auto masks = values_of(R"(
      setp.lt.u32 %p1, %t, 8; @%p1 bra COLD;
      JOIN: activemask.b32 %r1; cvt.u64.u32 %d1, %r1; bra END;
      COLD: add.u32 %r2, %r2, 1; bra JOIN;
      END:)",
                               32);
  CHECK(masks == std::vector<std::uint64_t>(32, 0xffffffff));
}

TEST_CASE("lanes that continue a loop early wait for the rest of the turn") {
  const auto masks = values_of(R"(
      TOP: activemask.b32 %r1; cvt.u64.u32 %d1, %r1; add.u32 %r2, %r2, 1; setp.eq.u32 %p2, %r2, 5; @%p2 bra END;
      setp.lt.u32 %p1, %t, 8; @%p1 bra TOP;
      add.u32 %r3, %r3, 1; bra TOP;
      END:)",
                               32);
  CHECK(masks == std::vector<std::uint64_t>(32, 0xffffffff));
}

TEST_CASE("a loop whose length differs by lane leaves lanes idle") {
  const Work work =
      work_of_body("L: add.f32 %f1, %f1, 1.0; add.u32 %r1, %r1, 1; setp.le.u32 %p1, %r1, %t; @%p1 bra L;");
  CHECK(*work.fp32_flops == 32 * 33 / 2);
  // Four instructions in the loop, and five outside it that all lanes run.
  CHECK(*work.lane_utilisation == doctest::Approx((4 * 528.0 + 5 * 32) / (4 * 32 * 32 + 5 * 32)));
}

TEST_CASE("a branch table sends each lane to its own label") {
  const auto values = values_of(R"(
      table: .branchtargets A, B; and.b32 %r1, %t, 1; brx.idx %r1, table;
      A: mov.u64 %d1, 10; bra END;
      B: mov.u64 %d1, 20;
      END:)",
                                3);
  CHECK(values == std::vector<std::uint64_t>{10, 20, 10});
}

TEST_CASE("a producer and a consumer meet at a named barrier") {
  const auto values = values_of(R"(
      setp.lt.u32 %p1, %t, 32; @%p1 bra CONSUME;
      st.shared.u64 [tile], 42; bar.arrive 1, 64; bra END;
      CONSUME: bar.sync 1, 64; ld.shared.u64 %d1, [tile];
      END:)",
                                64);
  CHECK(values.front() == 42);
}

TEST_CASE("threads that return early do not hold up a barrier") {
  const auto emulation = emulate_body("setp.ge.u32 %p1, %t, 40; @%p1 ret;\nbar.sync 0;", 128);
  CHECK(*emulation.trace.kernels.front().work.barrier_ops == 40);
  CHECK(contains(emulation.trace.notes.at(0), "barrier at PTX line 21"));
}

TEST_CASE("a barrier that not all threads reach is an error with its line") {
  const std::string skipped =
      failure_of("setp.ge.u32 %p1, %t, 16; @%p1 bra L;\nbar.sync 0;\nL: st.global.u32 [%out], 1;", 64);
  CHECK(contains(skipped,
                 "test.ptx:21: thread (0, 0, 0) of block (0, 0, 0) waits at a barrier that not all threads reach"));
  CHECK(
      contains(failure_of("setp.lt.u32 %p1, %t, 32;\n@%p1 bar.sync 0;\n@!%p1 bar.sync 1;", 64), "another, on line 22"));
  CHECK(contains(failure_of("bar.sync 1, 96;", 64), "2 warps have come"));
}

TEST_CASE("a loop or a recursion without end is stopped") {
  CHECK(contains(failure_of("L: bra L;"), "test.ptx:20: thread (0, 0, 0) of block (0, 0, 0) is still running"));
  CHECK(contains(failure_of("L: bra L;"), "budget of 100000"));
  const std::string recursion = ".func f() { call f; }\n.entry k() { call f; }";
  CHECK(contains(error_of([&] { emulate_text(recursion, {}); }),
                 "test.ptx:1: thread (0, 0, 0) of block (0, 0, 0) overflows"));
  CHECK(contains(failure_of("call %in;"), "where there is no code"));
}

TEST_CASE("made-up data is reported only where it steers branches or addresses") {
  CHECK_FALSE(work_of_body("ld.global.u32 %r1, [%in]; st.global.u32 [%out], %r1;").depends_on_made_up_data);
  CHECK(work_of_body("ld.global.u32 %r1, [%in]; setp.eq.u32 %p1, %r1, 1; @%p1 ret;").depends_on_made_up_data);
  const auto through_shared =
      emulate_body(R"(ld.global.u32 %r1, [%in]; st.shared.u32 [tile], %r1; ld.shared.u32 %r2, [tile];
      mad.wide.u32 %d1, %r2, 4, %out; st.global.u32 [%d1], 0;)");
  CHECK(contains(through_shared.trace.notes.at(0),
                 "addresses depended on made-up buffer contents (first at PTX line 21)"));
}

}  // namespace portent::test
