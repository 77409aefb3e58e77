#pragma once

#include <optional>
#include <string>

#include "store/database.h"
#include "system/files.h"
#include "usage/access/visibility.h"

namespace slurmlens::collect {

struct HistorySettings {
  std::string state_dir;  // Empty keeps the database in memory.
  HistoryLimits limits;
  usage::PrivacyPolicy policy;  // Tells whether Slurm shows the daemon all jobs.
  bool is_recording = false;    // As in history::QueueReading.
};

// Chooses the history's database: the state folder's where that can be used, else one in memory.
// It never deletes a file, and changes none that is not this cluster's and this release's to
// change.
class Storage {
 public:
  // `settings` must outlive it.
  explicit Storage(const HistorySettings& settings) : settings_(settings) {}
  // Snapshots may hold the database for longer than this holds the lock.
  ~Storage() { Close(); }

  // Waits for the disk. The file then holds everything, without its log.
  void Close();

  // Gives `history` a database, or another if its own is damaged or of another cluster. Returns
  // whether it did. A file is not used while `cluster` is unknown.
  bool Prepare(const std::optional<std::string>& cluster, History& history);
  void NoteWrite(const absl::Status& written) { write_error_ = written; }

  // For people. Empty if all is well.
  std::string problem() const;

 private:
  // Each leaves `database_` open.
  void Open();
  void OpenFile();
  void ReplaceDamaged(const absl::Status& damage);
  void UseMemory(std::string_view cause);
  absl::Status Load(const std::string& cluster, History& history);

  const HistorySettings& settings_;
  Descriptor lock_;  // Of the folder, while its file is in use.
  std::shared_ptr<store::Database> database_;
  std::string cluster_;  // Whose it is, or empty.
  std::string problem_;
  absl::Status write_error_;
  bool has_set_aside_ = false;
};

}  // namespace slurmlens::collect
