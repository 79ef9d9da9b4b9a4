#include "traces/import/sqlite/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace portent {
namespace {

/// As immutable, so that SQLite takes no locks and makes no journal.
std::string read_only_uri(const std::string& path) {
  std::string uri = "file:";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    uri += std::isalnum(byte) != 0 ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri + "?immutable=1";
}

}  // namespace

std::optional<std::int64_t> DatabaseRow::integer(int column) const {
  const std::int64_t value = sqlite3_column_int64(statement_, column);
  if (value == 0 && sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return value;
}

std::optional<double> DatabaseRow::positive(int column) const {
  const double value = sqlite3_column_double(statement_, column);
  return value > 0 && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string_view DatabaseRow::blob(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

std::string_view DatabaseRow::text(int column) const {
  const unsigned char* characters = sqlite3_column_text(statement_, column);
  return characters == nullptr ? std::string_view() : reinterpret_cast<const char*>(characters);
}

Database::Database(Source& source) : Database(source, source.name()) {}

Database::Database(Source& source, std::string name) : name_(std::move(name)), connection_(nullptr, sqlite3_close) {
  const std::optional<std::string> path = source.plain_path();
  sqlite3* connection = nullptr;
  int status = sqlite3_open_v2(path ? read_only_uri(*path).c_str() : ":memory:", &connection,
                               SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status == SQLITE_OK && !path) {
    bytes_ = source.read_all();
    // These two bytes mark a write-ahead log, which a database in memory cannot have.
    if (bytes_.size() > 19) bytes_[18] = bytes_[19] = 1;
    const auto size = static_cast<sqlite3_int64>(bytes_.size());
    status = sqlite3_deserialize(connection, "main", reinterpret_cast<unsigned char*>(bytes_.data()), size, size,
                                 SQLITE_DESERIALIZE_READONLY);
  }
  if (status != SQLITE_OK) fail();
  query("PRAGMA trusted_schema = OFF", {});
  query("PRAGMA cell_size_check = ON", {});
}

void Database::fail() const {
  throw DamagedDatabase({name_},
                        fmt::format("the database cannot be read ({})", printable(sqlite3_errmsg(connection_.get()))),
                        "it may be damaged or cut short; copy or export it again");
}

void Database::query(const std::string& sql, const std::function<void(const DatabaseRow&)>& visit) const {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  int status = sqlite3_step(prepared);
  for (; status == SQLITE_ROW; status = sqlite3_step(prepared)) {
    if (visit) visit(DatabaseRow(prepared));
  }
  if (status != SQLITE_DONE) fail();
}

std::vector<std::string> Database::tables() const {
  std::vector<std::string> names;
  query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0",
        [&](const DatabaseRow& row) { names.emplace_back(row.text(0)); });
  return names;
}

bool Database::has_table(std::string_view table) const { return std::ranges::count(tables(), table) > 0; }

void Database::for_each_row(std::string_view table, std::initializer_list<std::string_view> columns,
                            const std::function<void(const DatabaseRow&)>& visit) const {
  if (!has_table(table)) return;
  std::set<std::string, std::less<>> present;
  query(fmt::format("PRAGMA table_info({})", table), [&](const DatabaseRow& row) { present.emplace(row.text(1)); });
  std::vector<std::string> selected;
  selected.reserve(columns.size());
  for (const std::string_view column : columns) {
    selected.push_back(present.contains(column) ? fmt::format("\"{}\"", column) : "NULL");
  }
  query(fmt::format("SELECT {} FROM {}", join(selected, ", "), table), visit);
}

}  // namespace portent
