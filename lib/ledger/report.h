#pragma once

// Sums GPU time over a period. docs/gpu-hours.md has the rules.

#include <deque>

#include "ledger/scan.h"
#include "ledger/waits.h"

namespace slurmlens::ledger {

enum class GroupBy : uint8_t { kAccount, kUser, kPartition, kGpuModel, kNode, kDay };
inline constexpr std::array<std::string_view, 6> kGroupByNames = {"account",   "user", "partition",
                                                                  "gpu_model", "node", "day"};

// Whether a reader counts a group's runs.
using SelectGroup = std::function<bool(const store::LedgerGroup&)>;

struct ReportRow {
  double gpu_seconds() const;

  std::array<double, kRunOutcomeNames.size()> by_outcome{};  // In GPU-seconds, as is the next.
  std::array<double, kUseClassNames.size()> by_use{};
  uint64_t jobs = 0;
  uint64_t runs = 0;
  Waits waits;  // Of the runs that started in the period.
  std::string name;
};

class Report {
 public:
  // Days are those of the daemon's time zone.
  Report(TimeRange period, GroupBy by);

  void Add(const Scan::Part& part, const SelectGroup& selects);

  // Those with a run: days in their order, and others with the most GPU time first.
  std::vector<const ReportRow*> Rows() const;
  ReportRow Total() const;
  // Whether a run without GPUs came from accounting, which may not track them.
  bool has_accounted_without_gpus() const { return has_accounted_without_gpus_; }
  size_t bytes() const { return rows_.size() * (sizeof(ReportRow) + 1024); }

 private:
  // A run as a row sees it.
  struct Piece {
    const store::LedgerEntry& entry;
    UnixTime end;
    TimeRange period;
    double share = 1;
  };

  static void AddTime(const Piece& piece, ReportRow& row);
  static void AddRun(const Piece& piece, bool is_each_a_job, ReportRow& row);
  ReportRow* RowNamed(const std::string& name);
  ReportRow* RowOfGroup(const store::LedgerGroup& group, const SelectGroup& selects);
  void AddToDays(const Piece& piece);
  void AddToNodes(const Scan::Part& part, Piece piece, std::span<const store::LedgerWord> nodes);

  const TimeRange period_;
  const GroupBy by_;
  std::deque<ReportRow> rows_;
  absl::flat_hash_map<std::string, ReportRow*> by_name_;
  ByLedgerId<ReportRow*> of_groups_, of_nodes_;
  std::vector<std::pair<TimeRange, ReportRow*>> days_;
  size_t day_ = 0;   // In which the last run ended.
  ReportRow whole_;  // Without its time.
  bool has_accounted_without_gpus_ = false;
};

}  // namespace slurmlens::ledger
