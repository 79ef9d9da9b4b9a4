#include "base/number.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>

#include "base/precision.hpp"
#include "base/units.hpp"
#include "tests/support/support.hpp"

namespace portent {

TEST_CASE("numbers in every locale") {
  CHECK(parse_number("1,234.5") == 1234.5);
  CHECK(parse_number(" +1'234.5 ") == 1234.5);
  CHECK(parse_number("8,200E+03", DecimalMark::comma) == 8200);
  CHECK_FALSE(parse_number("8,200E+03"));
  CHECK(parse_number("\u22122.5") == -2.5);
  CHECK(parse_number("12 837 852,30", DecimalMark::comma) == 12837852.30);
  CHECK(parse_number("12\u202F837,5", DecimalMark::comma) == 12837.5);
  CHECK(parse_number("13.490.336", DecimalMark::comma) == 13490336);
  CHECK(parse_number("1,5E+03", DecimalMark::comma) == 1500);
}

TEST_CASE("what is not a finite number gives nothing") {
  for (const char* text : {"", "-", ".", "1,35", "0,123", "1234,567", "1,2345", "1e999", "inf", "nan", "0x10", "1 ms",
                           "--1", "+-1", "1.2.3", "e5", "1e"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_number(text));
  }
}

TEST_CASE("integers are exact to 64 bits") {
  CHECK(parse_integer("1,700,000,000,000,000,001") == 1700000000000000001);
  CHECK(parse_integer("12.00") == 12);
  CHECK_FALSE(parse_integer("12.5"));
  CHECK_FALSE(parse_integer("1.7E+18"));
  CHECK_FALSE(parse_integer("9223372036854775808"));
}

TEST_CASE("a number reads back with either mark") {
  CHECK(rc::check([](double value) {
    std::string text = fmt::format("{}", value);
    RC_ASSERT(parse_number(text).value() == value);
    std::ranges::replace(text, '.', ',');
    RC_ASSERT(parse_number(text, DecimalMark::comma).value() == value);
  }));
}

TEST_CASE("only an unambiguous cell proves the decimal mark") {
  DecimalMarkVote vote;
  for (const char* cell : {"1,024", "2.048", "127.0.0.1", "f(a, b)"}) vote.see(cell);
  CHECK_FALSE(vote.proven());
  vote.see("1,35");
  CHECK(vote.proven() == DecimalMark::comma);
}

TEST_CASE("missing values") {
  for (const char* text : {"", " ", "N/A", "(!) nan", "None", "-"}) CHECK(is_missing(text));
  CHECK_FALSE(is_missing("0"));
}

TEST_CASE("units as profilers write them") {
  struct Case {
    const char* text;
    Dimension dimension;
    double factor;
  };
  using enum Dimension;
  for (const Case& expected : std::vector<Case>{{"usecond", seconds, 1e-6},
                                                {"\u00B5s", seconds, 1e-6},
                                                {"MS", seconds, 1e-3},
                                                {"Mhz", hertz, 1e6},
                                                {"cycle/nsecond", hertz, 1e9},
                                                {"Kbyte/block", bytes, 1e3},
                                                {"MiB", bytes, 1048576},
                                                {"GB/s", bytes_per_second, 1e9},
                                                {"mW", watts, 1e-3},
                                                {"kWh", joules, 3.6e6},
                                                {"%", fraction, 0.01},
                                                {"register/thread", count, 1},
                                                {"", count, 1}}) {
    CAPTURE(expected.text);
    const Unit unit = parse_unit(expected.text).value();
    CHECK(unit.dimension == expected.dimension);
    CHECK(test::relative_error(unit.factor, expected.factor) < 1e-12);
  }
  CHECK_FALSE(parse_unit("furlongs"));
}

TEST_CASE("quantities for people") {
  CHECK(format_quantity(651.7e-6, Dimension::seconds) == "651.7 us");
  CHECK(format_quantity(999.99e-6, Dimension::seconds) == "1.00 ms");
  CHECK(format_quantity(7200, Dimension::seconds) == "7200 s");
  CHECK(format_quantity(1073741824, Dimension::bytes) == "1.07 GB");
  CHECK(format_quantity(2.1e9, Dimension::count) == "2.10 G");
  CHECK(format_quantity(32, Dimension::count) == "32");
  CHECK(format_quantity(0.45, Dimension::fraction) == "45%");
}

TEST_CASE("precisions by name") {
  for (const Precision precision : all_precisions) CHECK(parse_precision(name_of(precision)) == precision);
  CHECK(bytes_of(parse_precision("BFloat16").value()) == 2);
  CHECK_FALSE(parse_precision(""));
}

}  // namespace portent
