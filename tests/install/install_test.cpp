#include <doctest/doctest.h>

#include "base/number.hpp"
#include "base/text.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace portent {
namespace {

std::string output_of(const std::vector<std::string>& command) {
  const test::Outcome outcome = test::run(command);
  INFO(join(command, " "), "\n", outcome.out, outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

void configure_example(const test::TempDir& dir, const std::vector<std::string>& options) {
  std::filesystem::copy(test::source_dir() / "examples/library", dir.path() / "example");
  std::vector<std::string> command{"cmake", "-GNinja", "-S", dir.path() / "example", "-B", dir.path() / "build"};
  command.insert(command.end(), options.begin(), options.end());
  output_of(command);
}

}  // namespace

TEST_CASE("an install works after it is moved, and the example that is built on it agrees with the program") {
  const test::TempDir dir;
  const std::filesystem::path prefix = dir.path() / "moved here";
  output_of({"cmake", "--install", test::binary_dir(), "--prefix", dir.path() / "prefix"});
  std::filesystem::rename(dir.path() / "prefix", prefix);
  for (const char* file :
       {"man/man1/portent.1", "bash-completion/completions/portent", "zsh/vendor-completions/_portent"}) {
    CHECK(std::filesystem::file_size(prefix / "share" / file) > 0);
  }

  configure_example(dir, {"-DCMAKE_PREFIX_PATH=" + prefix.string()});
  output_of({"cmake", "--build", dir.path() / "build"});
  const std::string line = output_of({dir.path() / "build/predict_example", "example:demo", "h100-sxm"});

  const test::Json result(
      output_of({prefix / "bin/portent", "predict", "example:demo", "--device", "h100-sxm", "--format", "json"}));
  const double time_s = result.number("/devices/0/time_s");
  CHECK(test::relative_error(parse_number(split(line, ' ').at(1)).value(), time_s) < 1e-5);
}

TEST_CASE("a program written against release 0.1 builds and runs") {
  const test::TempDir dir;
  const std::filesystem::path release = test::source_dir() / "tests/release/0.1";
  output_of({"cmake", "--install", test::binary_dir(), "--prefix", dir.path() / "prefix"});
  output_of({"cmake", "-GNinja", "-S", release / "program", "-B", dir.path() / "build",
             "-DCMAKE_PREFIX_PATH=" + (dir.path() / "prefix").string()});
  output_of({"cmake", "--build", dir.path() / "build"});
  output_of({dir.path() / "build/released_interface", release});
}

// Linking would compile the whole library once more, so this runs only the command for the example's own source.
TEST_CASE("the example fetches Portent from a git URL and compiles against its headers") {
  const test::Outcome head = test::run({"git", "-C", test::source_dir(), "rev-parse", "HEAD"});
  if (head.status != 0) {
    test::skip("this is not a git checkout");
    return;
  }
  const test::TempDir dir;
  configure_example(dir, {"-DPORTENT_GIT_URL=file://" + test::source_dir().string(),
                          "-DPORTENT_GIT_TAG=" + std::string(trim(head.out))});
  const std::filesystem::path object = "CMakeFiles/predict_example.dir/main.cpp.o";
  output_of({"sh", "-c", R"(cd "$0" && ninja -t commands -s "$1" | sh)", dir.path() / "build", object});
  CHECK(std::filesystem::exists(dir.path() / "build" / object));
}

}  // namespace portent
