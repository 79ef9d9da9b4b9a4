// libFuzzer's entry points. PORTENT_FUZZ names the parser; without it, the program lists the names.
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/parsers.hpp"

namespace {

portent::test::Parser chosen_parser;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const auto parsers = portent::test::fuzzed_parsers();
  const char* name = std::getenv("PORTENT_FUZZ");
  if (name == nullptr || !parsers.contains(name)) {
    for (const auto& [known, parser] : parsers) fmt::print("{}\n", known);
    std::exit(name == nullptr ? 0 : 2);
  }
  chosen_parser = parsers.at(name);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  portent::test::accepts(chosen_parser, {reinterpret_cast<const char*>(data), size});
  return 0;
}
