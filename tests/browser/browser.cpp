#include "tests/browser/browser.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/io/source.hpp"
#include "tests/support/schema.hpp"
#include "tests/support/support.hpp"

namespace portent::test {
namespace {

Outcome open_in_chromium(const TempDir& dir, const std::string& page_path) {
  std::vector<std::string> command{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--enable-logging=stderr",
                                   "--window-size=1200,900",
                                   "--virtual-time-budget=1000",
                                   "--dump-dom",
                                   "--user-data-dir=" + (dir.path() / "profile").string()};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");  // Chromium's sandbox refuses to start as root.
  command.push_back("file://" + page_path);
  return run(command);
}

}  // namespace

std::string printed_by(Words command, const Words& more, std::string_view input) {
  command.insert(command.end(), more.begin(), more.end());
  const Outcome outcome = run_portent(command, input);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.out;
}

void check_in_browser(std::string page, std::string_view call) {
  if (!has_program("chromium")) return;
  std::string checks;
  for (const char* file : {"checks.js", "report_checks.js", "agreement_checks.js", "page_checks.js"})
    checks += Source::open((source_dir() / "tests/browser" / file).string()).read_all();
  page.insert(page.find("</head>"), fmt::format("<script>{}runChecks(() => {});</script>", checks,
                                                boost::replace_all_copy(std::string(call), "<", "\\u003c")));
  const TempDir dir;
  const Outcome browser = open_in_chromium(dir, dir.write("page.html", page));
  const std::size_t start = browser.out.rfind("<output>");
  REQUIRE_MESSAGE(start != std::string::npos, browser.err);
  CHECK(browser.out.substr(start, browser.out.find("</output>", start) - start) == "<output>all passed");
  const std::size_t logged = browser.err.find("CONSOLE");
  CHECK_MESSAGE(logged == std::string::npos, browser.err.substr(std::min(logged, browser.err.size())));
}

}  // namespace portent::test
