#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/source.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace portent {

class DamagedDatabase : public Error {
 public:
  using Error::Error;
};

/// The current row of a query. NULL gives nothing.
class DatabaseRow {
 public:
  explicit DatabaseRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::optional<std::int64_t> integer(int column) const;
  /// Nothing for a number that is not above zero, which these databases write for "unknown".
  std::optional<double> positive(int column) const;
  std::string_view text(int column) const;
  std::string_view blob(int column) const;

 private:
  sqlite3_stmt* statement_;
};

/// An SQLite file, read without writing to it or beside it. Throws DamagedDatabase.
class Database {
 public:
  explicit Database(Source& source);
  /// For a file that was made from the input `name`, which messages then speak of.
  Database(Source& source, std::string name);

  /// Views do not count: reading one would run the file's own SQL.
  std::vector<std::string> tables() const;
  bool has_table(std::string_view table) const;
  /// Visits the rows of a table, if it exists. A column that this version of the schema lacks reads as NULL.
  void for_each_row(std::string_view table, std::initializer_list<std::string_view> columns,
                    const std::function<void(const DatabaseRow&)>& visit) const;

 private:
  void query(const std::string& sql, const std::function<void(const DatabaseRow&)>& visit) const;
  [[noreturn]] void fail() const;

  std::string name_;
  std::string bytes_;  ///< The whole database, if it came packed or through a pipe.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace portent
