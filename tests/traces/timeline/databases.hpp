#pragma once

#include <sqlite3.h>

#include <string>

#include "tests/traces/timeline/reading.hpp"

namespace portent::test {

inline std::string write_database(const TempDir& folder, const std::string& sql) {
  std::string path = folder.path() / "what? #1.sqlite";
  sqlite3* database = nullptr;
  REQUIRE(sqlite3_open(path.c_str(), &database) == SQLITE_OK);
  CHECK(sqlite3_exec(database, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(database);
  return path;
}

inline Trace read_database(const std::string& sql) {
  const TempDir folder;
  Source source = Source::open(write_database(folder, sql));
  return read_input(source);
}

}  // namespace portent::test
