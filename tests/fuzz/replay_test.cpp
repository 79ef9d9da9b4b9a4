#include <doctest/doctest.h>

#include <fstream>
#include <iterator>

#include "base/embedded.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/support.hpp"

namespace portent {

TEST_CASE("each input in found/PARSER, which once broke that parser, now gives a result or an Error") {
  const auto parsers = test::fuzzed_parsers();
  const std::filesystem::path found = test::source_dir() / "tests/fuzz/found";
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(found, none_yet)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path(), std::ios::binary);
    const std::string bytes{std::istreambuf_iterator<char>(file), {}};
    INFO(entry.path().string());
    CHECK_NOTHROW(test::accepts(parsers.at(entry.path().parent_path().filename()), bytes));
  }
}

TEST_CASE("every parser gives a result or an Error for any start of a table or of a device file") {
  for (const auto& named : test::fuzzed_parsers()) {
    for (const std::string_view path : {"traces/examples/demo.csv", "devices/catalog/t4.toml"}) {
      const std::string_view text = embedded_text(path);
      for (std::size_t size = 0; size < text.size(); size += 37) {
        INFO(named.first, ", cut at ", size);
        CHECK_NOTHROW(test::accepts(named.second, std::string(text.substr(0, size))));
      }
    }
  }
}

}  // namespace portent
