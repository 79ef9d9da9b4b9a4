#include "base/formats/csv.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "base/formats/csv_row.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "tests/support/support.hpp"

namespace portent {
namespace {

using NamedTimes = std::vector<std::pair<std::string, double>>;

bool has_name_and_time(const Header& header) { return header.has_all({"Name", "Time"}); }

NamedTimes times_in(const std::string& text) {
  Source source = Source::from_memory("t.csv", text);
  CsvReader csv(source);
  NamedTimes times;
  if (!csv.find_header(has_name_and_time)) return times;
  while (csv.next_row()) {
    if (csv.row_repeats_header()) continue;
    times.emplace_back(csv.text(csv.header().find("Name")), csv.amount(csv.header().find("Time")).value_or(-1));
  }
  return times;
}

std::string complaint_about(const std::string& text) {
  return test::error_of([&] { times_in(text); });
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const char* saved : {
           "Name,Time\n\"f(a, b)\",1024\ng,1.5\nh,\n",
           "\"Name\",\"Time [us]\"\r\n\"f(a, b)\",\"1,024\"\r\n\"g\",\"1.5\"\r\n\"h\",\"n/a\"",
           "Results; run 1, \"final\nsep=;\n;;\nNAME;TIME (us);\n;;\nf(a, b);1.024;\ng;1,5;\nh\n",
           "name\ttime\nf(a, b)\t1 024\nname\ttime\ng\t1,50\nh\t\n",
           " Name , Time \n \"f(a, b)\" , 1024 \n\n g , 1.5 \nh,-\n",
           "| Name | Time |\n|---|--:|\n| f(a, b) | 1024 |\n| g | 1.5 |\n| h | |\n",
       }) {
    CAPTURE(saved);
    CHECK(has_header(saved, has_name_and_time));
    CHECK(times_in(saved) == NamedTimes{{"f(a, b)", 1024}, {"g", 1.5}, {"h", -1}});
  }
}

TEST_CASE("a version with a point does not outvote decimal commas") {
  CHECK(times_in("Name,CC,Time,Share\na,8.0,\"1.024\",\"1,35\"\nb,8.0,2,3\nc,8.0,2,3\n")[0].second == 1024);
}

TEST_CASE("quoted cells hold quotes and line ends") {
  CHECK(times_in("Name,Time\n\"say \"\"a\"\"\nand b\",1\n5\" disk,2\n") ==
        NamedTimes{{"say \"a\"\nand b", 1}, {"5\" disk", 2}});
}

TEST_CASE("a bad cell is named with its line and column") {
  CHECK(test::contains(complaint_about("Name,Time\n\na,fast\n"), "t.csv:3: 'fast' in column 'Time' is not a finite"));
  CHECK(test::contains(complaint_about("Name,Time\na,inf\n"), "not a finite number"));
  CHECK(test::contains(complaint_about("Name,Time\n\"a\nb\",-1\n"), "t.csv:2: '-1' in column 'Time' is negative"));
  CHECK(test::contains(complaint_about("Name;Time\na;1,024\n"), "ambiguous: it may be 1024 or 1.024"));
  CHECK(test::contains(complaint_about("Name;Time\na;1,5\nb;2,5\nc;3.5\n"), "another decimal mark"));
  CHECK(test::contains(complaint_about("Name,Time\na,1,5\n"), "3 cells and the header 2"));
  CHECK(test::contains(complaint_about("Name,Time\na,\"1"), "t.csv:2: a quoted cell is never closed"));
  CHECK(test::contains(complaint_about("Name,Time\n" + std::string(limits::columns, ',')), "limit"));
}

TEST_CASE("a header's names and units") {
  const Header header({"Memory [%]", " Memory ", "Start ( ns )", "Compute (SM) [%]"});
  CHECK(header.find("memory") == 1);
  CHECK(header.find("Memory [%]") == 0);
  CHECK(header.find_any({"Begin", "Start"}) == 2);
  CHECK(header.unit(2) == "ns");
  CHECK(header.name(3) == "Compute (SM)");
  CHECK_FALSE(header.find("Mem"));
}

TEST_CASE("a written cell is never a formula, and reads back") {
  CHECK(csv_cell("=cmd|x") == "\"'=cmd|x\"");
  CHECK(csv_cell("@SUM(A1)") == "'@SUM(A1)");
  CHECK(csv_cell("-1.5") == "-1.5");
  CHECK(rc::check([](const std::string& bytes) {
    const std::string name = "k" + printable(bytes) + "k";
    RC_ASSERT(times_in("Name,Time\n" + csv_cell(name) + ",1\n").at(0).first == name);
  }));
}

TEST_CASE("a row is cut the same whatever row came before it") {
  CHECK(rc::check([] {
    const auto text = rc::gen::container<std::string>(rc::gen::element(',', ',', '"', ' ', 'a', '\0'));
    const std::string start = *text;
    CsvRow row;
    for (int i = 0; i < 4; ++i) {
      const std::string line = start.substr(0, *rc::gen::inRange<std::size_t>(0, start.size() + 1)) + *text;
      const std::vector<std::string> above(row.cells().begin(), row.cells().end());
      CsvRow fresh;
      RC_ASSERT(row.cut(line, ',') == fresh.cut(line, ','));
      RC_ASSERT(row.cells() == fresh.cells());
      for (std::size_t cell = 0; cell < row.repeated_cells(); ++cell)
        RC_ASSERT(std::string(row.cells()[cell]) == above[cell]);
    }
  }));
}

}  // namespace portent
