#include "store/connection.h"

#include <sqlite3.h>

namespace slurmlens::store {
namespace {

// Only another program, such as one that makes a backup, can hold a lock.
constexpr int kBusyMilliseconds = 1000;

}  // namespace

std::string_view Rows::Bytes(int column) const {
  const SQLite::Column value = statement_.getColumn(column);
  const auto* bytes = static_cast<const char*>(value.getBlob());
  return {bytes, static_cast<size_t>(value.getBytes())};
}

Connection::Connection(const std::string& path, int flags)
    : database_(path, flags | SQLITE_OPEN_NOMUTEX, kBusyMilliseconds) {}

SQLite::Statement& Connection::Prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
  const std::string text(sql);
  return statements_.try_emplace(text, database_, text).first->second;
}

void Connection::Bind(SQLite::Statement& statement, int index, int64_t value) {
  statement.bind(index, value);
}

void Connection::Bind(SQLite::Statement& statement, int index, std::string_view text) {
  statement.bind(index, std::string(text));
}

void Connection::Bind(SQLite::Statement& statement, int index, Blob blob) {
  statement.bind(index, blob.bytes.empty() ? "" : blob.bytes.data(),
                 static_cast<int>(blob.bytes.size()));
}

void ThrowDamaged(const char* what) { throw SQLite::Exception(what, SQLITE_CORRUPT); }

}  // namespace slurmlens::store
