#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace slurmlens::store {

// A parameter or a column that is no text.
struct Blob {
  std::string_view bytes;
};

// The rows of a statement that is running.
class Rows {
 public:
  explicit Rows(SQLite::Statement& statement) : statement_(statement) {}
  ~Rows() { statement_.tryReset(); }
  Rows(const Rows&) = delete;

  bool Next() { return statement_.executeStep(); }
  int64_t Number(int column) const { return statement_.getColumn(column).getInt64(); }
  // Of text or a blob. Valid until Next.
  std::string_view Bytes(int column) const;

 private:
  SQLite::Statement& statement_;
};

// One connection to the database, for one thread at a time. Every function throws
// SQLite::Exception, which Database turns into a status.
class Connection {
 public:
  Connection(const std::string& path, int flags);

  // `sql` is prepared once, so it must be one of few texts, and runs once at a time.
  template <typename... Values>
  Rows Query(std::string_view sql, const Values&... values) {
    SQLite::Statement& statement = Prepared(sql);
    [[maybe_unused]] int index = 0;
    (Bind(statement, ++index, values), ...);
    return Rows(statement);
  }
  // The first column of the first row. NULL reads as 0.
  template <typename... Values>
  std::optional<int64_t> Number(std::string_view sql, const Values&... values) {
    Rows rows = Query(sql, values...);
    return rows.Next() ? std::optional(rows.Number(0)) : std::nullopt;
  }
  template <typename... Values>
  void Execute(std::string_view sql, const Values&... values) {
    Query(sql, values...).Next();
  }

  SQLite::Database& sqlite() { return database_; }

 private:
  SQLite::Statement& Prepared(std::string_view sql);
  static void Bind(SQLite::Statement& statement, int index, int64_t value);
  static void Bind(SQLite::Statement& statement, int index, std::string_view text);
  static void Bind(SQLite::Statement& statement, int index, Blob blob);

  SQLite::Database database_;
  std::map<std::string, SQLite::Statement, std::less<>> statements_;
};

// For what SQLite reads without complaint, but cannot have been written so.
[[noreturn]] void ThrowDamaged(const char* what);

}  // namespace slurmlens::store
