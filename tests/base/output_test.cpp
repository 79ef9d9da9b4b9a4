// What the program does with the file of -o.
#include <doctest/doctest.h>

#include <csignal>
#include <filesystem>

#include "base/io/embedded.hpp"
#include "base/io/source.hpp"
#include "tests/support/support.hpp"

namespace portent::test {
namespace {

const std::string one_kernel = "Kernel Name,Device,Duration [us]\nk,t4,5\n";

/// The script has the program as $1 and the folder as $2.
Outcome run_script(const std::string& script, const TempDir& folder) {
  return run({"sh", "-c", script, "sh", binary_dir() / "portent", folder.path()});
}

TEST_CASE("an output may be no file that the command reads") {
  const TempDir folder;
  const std::string profile = folder.write("run/k.csv", one_kernel);
  const std::string prices = folder.write("prices.csv", "GPU,Price\nt4,900\n");
  const std::string device = folder.write("gpus/t4.toml", embedded_text("devices/catalog/t4.toml"));
  const std::string constants = folder.write("constants.toml", "\n");
  const std::string study = folder.write("study.toml", "[[application]]\nname = 'a'\ninput = ['run']\n");
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"import", folder.path() / "run", "-o", profile},
           {"import", profile, "--reference", device, "-o", device},
           {"report", profile, "--prices", prices, "-o", prices},
           {"report", profile, "-d", device + ":sms=20", "-o", device},
           {"report", profile, "--constants", constants, "-o", constants},
           {"report", study, "-o", profile},
           {"sweep", profile, "--catalog", folder.path() / "gpus", "-o", device},
           {"predict", "example:demo", "--also", folder.path() / "run", "-d", "t4", "--timeline", profile},
       }) {
    const std::string before = Source::open(words.back()).read_all();
    const Outcome outcome = run_portent(words);
    CHECK_MESSAGE(contains(outcome.err, "is also an input"), outcome.err);
    CHECK(Source::open(words.back()).read_all() == before);
  }
  CHECK(contains(run_script(R"("$1" import - -o "$2/run/k.csv" < "$2/run/k.csv")", folder).err, "is also an input"));
  CHECK(run_portent({"report", folder.path() / "run", "-d", "t4", "-o", folder.write("run/page.html", "<p>")}).status ==
        0);
}

TEST_CASE("nor may it be the file that fills a kernel's buffer or variable") {
  const TempDir folder;
  const std::string data = folder.write("in.bin", "data");
  for (std::vector<std::string> words : std::vector<std::vector<std::string>>{
           {"--arg", "buffer:4:" + data, "-o", data},
           {"--arg", "7,buffer:4:" + data + ",8", "-o", data},
           {"--set", "table=" + data, "-o", data},
           {"--arg", "buffer:4:" + data, "--save", "1=" + data, "-o", "-"},
       }) {
    words.insert(words.begin(), {"ptx", "k.ptx", "--kernel", "k", "--grid", "1", "--block", "1"});
    CHECK(contains(run_portent(words).err, "is also an input"));
  }
}

TEST_CASE("an output that cannot be written is refused before any input is read") {
  for (const std::string command : {"import", "report", "sweep", "validate"})
    CHECK(contains(run_portent({command, "absent.csv", "-o", "absent/x.html"}).err, "absent/x.html: cannot write"));
}

TEST_CASE("a limit on the size of files gives a message and leaves nothing") {
  const TempDir folder;
  CHECK(contains(run_script(R"(ulimit -f 1; "$1" import example:demo -o "$2/t.json")", folder).err, "File too large"));
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a signal during the writing leaves nothing") {
  const TempDir folder;
  // The shell becomes the program, and its child sends the signal once rows are being written.
  const std::string script =
      R"((while kill -0 $$ && [ -z "`find "$2" -name '*.part' -size +0`" ]; do sleep 0.02; done; kill -TERM $$) &
      exec "$1" sweep example:demo -d t4 --vary core_mhz=500:1500:1 --vary mem_mhz=3000:5000:1 -o "$2/rows.csv")";
  const Outcome outcome = run_script(script, folder);
  CHECK_MESSAGE(outcome.status == 128 + SIGTERM, outcome.err);
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace portent::test
