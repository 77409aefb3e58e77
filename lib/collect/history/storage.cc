#include "collect/history/storage.h"

#include "base/utf8.h"
#include "store/folder.h"
#include "store/runs.h"
#include "store/starts.h"

namespace slurmlens::collect {

void Storage::Close() {
  if (database_) database_->Close();
}

void Storage::UseMemory(std::string_view cause) {
  Close();
  lock_ = Descriptor();
  database_ = store::Database::Open("").value();
  cluster_.clear();
  if (!cause.empty())
    problem_ = fmt::format("{}; until a restart, the history is kept in memory", Printable(cause));
}

void Storage::OpenFile() {
  const std::string path = store::DatabaseIn(settings_.state_dir);
  absl::StatusOr<std::shared_ptr<store::Database>> opened = store::Database::Open(path);
  if (absl::IsDataLoss(opened.status())) return ReplaceDamaged(opened.status());
  if (!opened.ok())
    return UseMemory(fmt::format("{} is left as it is: {}", path, MessageOf(opened.status())));
  database_ = *std::move(opened);
  cluster_ = database_->cluster_at_opening();
}

void Storage::Open() {
  if (settings_.state_dir.empty()) return UseMemory("");
  absl::StatusOr<Descriptor> lock = store::TakeFolder(settings_.state_dir);
  if (!lock.ok()) return UseMemory(MessageOf(lock.status()));
  lock_ = *std::move(lock);
  OpenFile();
}

// A disk that damages a second file is not given a third.
void Storage::ReplaceDamaged(const absl::Status& damage) {
  if (!lock_) return UseMemory("the database was damaged: " + MessageOf(damage));
  Close();
  const std::string cause =
      fmt::format("{} is damaged ({})", store::DatabaseIn(settings_.state_dir), MessageOf(damage));
  if (std::exchange(has_set_aside_, true)) return UseMemory(cause + " again");
  const absl::StatusOr<std::string> aside = store::SetAside(settings_.state_dir);
  if (!aside.ok()) return UseMemory(fmt::format("{}, and {}", cause, MessageOf(aside.status())));
  problem_ = Printable(
      fmt::format("{}; it was set aside as {}, and the history has begun anew", cause, *aside));
  OpenFile();
}

absl::Status Storage::Load(const std::string& cluster, History& history) {
  History loaded{.database = database_, .limits = settings_.limits, .counts = history.counts};
  if (!lock_ && !settings_.state_dir.empty()) {
    const HistoryLimits in_memory;
    loaded.limits = {std::min(in_memory.max_age, loaded.limits.max_age),
                     std::min(in_memory.max_jobs, loaded.limits.max_jobs)};
  }
  RETURN_IF_ERROR(database_->Write([&](store::Connection& connection) {
    static_cast<Coverage&>(loaded) = store::ReadCoverage(connection);
    loaded.starts = std::make_shared<StartHistory>(store::ReadStartHistory(connection));
    if (cluster_.empty()) store::SaveCluster(connection, cluster);
  }));
  if (cluster_.empty()) cluster_ = cluster;
  history = std::move(loaded);
  return absl::OkStatus();
}

bool Storage::Prepare(const std::optional<std::string>& cluster, History& history) {
  if (!database_) Open();
  if (const absl::Status damage = database_->damage(); !damage.ok()) ReplaceDamaged(damage);
  const std::string name = cluster.value_or("");
  if (lock_ && !name.empty() && !cluster_.empty() && name != cluster_) {
    UseMemory(fmt::format("{} is left as it is: it is of another cluster, {}, and this is {}",
                          store::DatabaseIn(settings_.state_dir), Quoted(cluster_), Quoted(name)));
  }
  if (history.database == database_) return false;
  history = {.counts = history.counts};
  if (lock_ && !cluster) return true;
  write_error_ = Load(name, history);
  return absl::IsDataLoss(write_error_) ? Prepare(cluster, history) : true;
}

std::string Storage::problem() const {
  if (write_error_.ok()) return problem_;
  return Printable(fmt::format("{} cannot be written ({}), so the history stands still",
                               lock_ ? store::DatabaseIn(settings_.state_dir) : "the database",
                               MessageOf(write_error_)));
}

}  // namespace slurmlens::collect
