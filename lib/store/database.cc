#include "store/database.h"

#include <sqlite3.h>

#include <system_error>

#include <absl/cleanup/cleanup.h>

#include "store/schema.h"

namespace slurmlens::store {
namespace {

// With less than `synchronous = FULL`, a loss of power could take back an event that was sent.
constexpr const char* kWriterSettings =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16000000;"
    "PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST";
constexpr const char* kReaderSettings = "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY";

absl::Status StatusOf(const SQLite::Exception& error) {
  const int code = error.getErrorCode() & 0xff;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return absl::DataLossError(error.what());
  return absl::UnavailableError(error.what());
}

template <typename Task>
auto CatchErrors(Task task) -> decltype(task()) {
  try {
    return task();
  } catch (const SQLite::Exception& error) {
    return StatusOf(error);
  }
}

void Transact(Connection& connection, bool writes, const Database::Work& work) {
  connection.Execute(writes ? "BEGIN IMMEDIATE" : "BEGIN");
  // After some errors SQLite has rolled back by itself.
  const absl::Cleanup roll_back = [handle = connection.sqlite().getHandle()] {
    if (sqlite3_get_autocommit(handle) == 0)
      sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
  };
  work(connection);
  connection.Execute("COMMIT");
}

// Closing would otherwise move the log into the file, and delete it.
void LeaveAsItIs(Connection& connection, bool leaves = true) {
  sqlite3_db_config(connection.sqlite().getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                    leaves ? 1 : 0, nullptr);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Database>> Database::Open(const std::string& path) {
  return CatchErrors([&]() -> absl::StatusOr<std::shared_ptr<Database>> {
    auto writer = std::make_unique<Connection>(path.empty() ? ":memory:" : path,
                                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    LeaveAsItIs(*writer);
    ASSIGN_OR_RETURN(const int version, ReadSchemaVersion(*writer));
    writer->sqlite().exec(kWriterSettings);
    Migrate(*writer, version);
    return std::shared_ptr<Database>(new Database(path, std::move(writer)));
  });
}

absl::StatusOr<std::string> Database::Inspect(const std::string& path) {
  return CatchErrors([&]() -> absl::StatusOr<std::string> {
    Connection connection(path, SQLITE_OPEN_READONLY);
    ASSIGN_OR_RETURN(const int version, ReadSchemaVersion(connection));
    if (version == 0) return "";
    // A check of every page of a large file takes minutes. Damage that this misses shows in use.
    Tick deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    sqlite3* handle = connection.sqlite().getHandle();
    const std::string cluster = connection.sqlite().execAndGet("SELECT cluster FROM state");
    sqlite3_progress_handler(
        handle, 1000,
        [](void* end) { return int{std::chrono::steady_clock::now() > *static_cast<Tick*>(end)}; },
        &deadline);
    SQLite::Statement check(connection.sqlite(), "PRAGMA quick_check(1)");
    const int code = check.tryExecuteStep();
    if (code == SQLITE_INTERRUPT) return cluster;
    if (code != SQLITE_ROW) throw SQLite::Exception(handle, code);
    if (check.getColumn(0).getString() != "ok") ThrowDamaged("SQLite's check of it fails");
    return cluster;
  });
}

absl::Status Database::Peek(const std::string& path, const Work& work) {
  return CatchErrors([&]() -> absl::Status {
    Connection connection(path, SQLITE_OPEN_READONLY);
    ASSIGN_OR_RETURN(const int version, ReadSchemaVersion(connection));
    if (version == LatestSchemaVersion()) Transact(connection, /*writes=*/false, work);
    return absl::OkStatus();
  });
}

Database::Database(std::string path, ConnectionPtr writer) : path_(std::move(path)) {
  {
    Rows state = writer->Query("SELECT cluster, cursor_key, last_event FROM state");
    if (!state.Next() || state.Bytes(1).size() != Cursors::kKeyBytes)
      ThrowDamaged("it has lost its state");
    cluster_ = state.Bytes(0);
    cursors_ = Cursors(state.Bytes(1));
    last_event_ = state.Number(2);
  }
  writer_ = std::move(writer);
}

Database::~Database() { Close(); }

absl::Status Database::Read(const Work& work) { return Run(/*writes=*/false, work); }

absl::Status Database::Write(const Work& work) {
  int64_t last_event = 0;
  RETURN_IF_ERROR(Run(/*writes=*/true, [&](Connection& connection) {
    work(connection);
    last_event = connection.Number("SELECT last_event FROM state").value_or(0);
  }));
  last_event_ = last_event;
  return absl::OkStatus();
}

absl::Status Database::Run(bool writes, const Work& work) {
  const bool takes_writer = writes || path_.empty();
  ConnectionPtr connection;
  {
    const MutexLock lock(mutex_);
    if (writes) writer_waits_ = true;
    while (!is_closed_ && takes_writer && (!writer_ || (writer_waits_ && !writes)))
      returned_.Wait(mutex_);
    if (writes) writer_waits_ = false;
    if (is_closed_) return Unavailable("the database has been closed");
    if (takes_writer) {
      connection = std::move(writer_);
    } else if (!readers_.empty()) {
      connection = std::move(readers_.back());
      readers_.pop_back();
    }
    ++in_use_;
  }
  absl::Status status;
  const absl::Cleanup give_back = [&] {
    const MutexLock lock(mutex_);
    if (takes_writer) writer_ = std::move(connection);
    if (connection) readers_.push_back(std::move(connection));
    if (absl::IsDataLoss(status)) damage_.Update(status);
    --in_use_;
    returned_.NotifyAll();
  };
  status = CatchErrors([&] {
    if (!connection) {
      connection = std::make_unique<Connection>(path_, SQLITE_OPEN_READWRITE);
      connection->sqlite().exec(kReaderSettings);
      LeaveAsItIs(*connection);
    }
    Transact(*connection, writes, work);
    return absl::OkStatus();
  });
  return {status};  // A copy, as `give_back` reads it.
}

void Database::Close() {
  const MutexLock lock(mutex_);
  is_closed_ = true;
  returned_.NotifyAll();
  while (in_use_ > 0) returned_.Wait(mutex_);
  readers_.clear();
  if (writer_) LeaveAsItIs(*writer_, !damage_.ok());
  writer_.reset();
}

absl::Status Database::damage() const {
  const MutexLock lock(mutex_);
  return damage_;
}

}  // namespace slurmlens::store
