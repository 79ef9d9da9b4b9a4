#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/support.hpp"
#include "traces/import/import.hpp"

namespace portent::test {

using Words = std::vector<std::string>;

/// A machine on which only stand-in programs are installed. Each writes its arguments to a log.
class Machine {
 public:
  Machine() {
    install("app", "echo \"app got [$1] [$2]\"; exit ${APP_STATUS-0}");
    std::filesystem::create_directory(path("tmp"));
  }

  Machine& install(const std::string& name, std::string_view script) {
    const std::string text = fmt::format("#!/bin/sh\necho {} \"$@\" >> \"$HOME/log\"\n{}\n", name, script);
    std::filesystem::permissions(home_.write("bin/" + name, text), std::filesystem::perms::owner_all);
    return *this;
  }

  Outcome profile(Words arguments = {"--", "app"}, Words environment = {}) const {
    arguments.insert(arguments.begin(), {"profile", "-o", path("trace.json")});
    environment.insert(environment.begin(), {"PATH=" + path("bin"), "HOME=" + path(""), "TMPDIR=" + path("tmp"),
                                             "CUDA_HOME=" + path("cuda"), "ROCM_PATH=" + path("rocm")});
    return run_portent(arguments, "", environment);
  }

  std::string path(const std::string& name) const { return (home_.path() / name).string(); }
  Trace trace() const { return import_trace({path("trace.json")}); }
  std::string log() const { return (std::ostringstream() << std::ifstream(path("log")).rdbuf()).str(); }

 private:
  TempDir home_;
};

}  // namespace portent::test
