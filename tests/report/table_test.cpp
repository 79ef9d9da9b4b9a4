#include "report/table.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

namespace portent {
namespace {

Table two_kernels() {
  return {{{"Kernel", "name"}, {"Time", "time_s"}, {"Speed-up", ""}, {"", "launches"}},
          {{kernel_cell("void größe<float>(float*, int)"), quantity_cell(0.0015, Dimension::seconds), ratio_cell(12.34),
            count_cell(1200)},
           {kernel_cell("b"), quantity_cell(std::nullopt, Dimension::seconds), ratio_cell(0.5), count_cell(1)}}};
}

TEST_CASE("a table aligns text left and figures right, counting letters and not bytes") {
  CHECK(render_table(two_kernels()) ==
        "Kernel           Time  Speed-up\n"
        "größe<float>  1.50 ms     12.3x\n"
        "b                   -     0.50x\n");
}

TEST_CASE("CSV has whole names and base units, and leaves the unknown empty") {
  CHECK(render_csv(two_kernels()) == "name,time_s,launches\n\"void größe<float>(float*, int)\",0.0015,1200\nb,,1\n");
}

TEST_CASE("a name is never a formula or an escape sequence") {
  const Table table{{{"Kernel", "name"}}, {{kernel_cell("=1+1")}, {kernel_cell("\x1b[2Jx")}}};
  CHECK(render_csv(table).starts_with("name\n'=1+1\n"));
  CHECK(render_table(table).find('\x1b') == std::string::npos);
  CHECK(render_table(table, {.colour = true}).starts_with("\x1b[1mKernel\x1b[0m\n"));
}

TEST_CASE("kernel names lose the least telling parts first") {
  CHECK(short_kernel_name("void ns::triad<double>(double*, double const*)") == "ns::triad<double>");
  CHECK(short_kernel_name("(anonymous namespace)::step(void (*)(int))") == "step");
  CHECK(short_kernel_name("Memcpy HtoD (Pinned)") == "Memcpy HtoD (Pinned)");
  CHECK(short_kernel_name("void at::native::each<4, at::native::Add<float>>(int)", 24) == "each<4, Add<float>>");
  CHECK(short_kernel_name("each<4, Add<unsigned long long>>", 24) == "each<4, Add<...>>");
  CHECK(short_kernel_name("ääääääää", 8) == "ää...");
}

TEST_CASE("a name that is cut keeps its end") {
  CHECK(short_kernel_name("triton_poi_fused_add_mul_native_layer_norm_17", 24) == "triton_poi_fus...norm_17");
}

TEST_CASE("names that would look alike in a table show where they differ") {
  const std::string start = "Cijk_Alik_Bljk_BBS_BH_Bias_HAS_SAV_UserArgs_";
  const std::string end = "_MI16x16x1_SN_LDSB1_AFC1_WG32_8_1";
  const Table table{{{"Kernel", "name"}},
                    {{kernel_cell(start + "MT128x64" + end)},
                     {kernel_cell(start + "MT256x64" + end)},
                     {kernel_cell("scale(float*)")},
                     {kernel_cell("scale(double*)")},
                     {kernel_cell("copy(int*)")},
                     {kernel_cell("copy(int*)")}}};
  CHECK(render_table(table) ==
        "Kernel\n"
        "Cijk_Alik_Bljk_BBS_BH_Bias_HA...MT128x64_MI16x16\n"
        "Cijk_Alik_Bljk_BBS_BH_Bias_HA...MT256x64_MI16x16\n"
        "scale...float*)\nscale...double*)\ncopy\ncopy\n");
}

TEST_CASE("any name fits its width") {
  CHECK(rc::check([] {
    const auto name = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a:<>(), ")));
    RC_ASSERT(short_kernel_name(name, 12).size() <= 12U);
  }));
}

}  // namespace
}  // namespace portent
