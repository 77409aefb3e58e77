#include "ledger/report.h"

#include <numeric>

#include <absl/time/time.h>

namespace slurmlens::ledger {
namespace {

// A run of less than a second counts in the second that it had.
bool IsWithin(UnixTime start, UnixTime end, TimeRange period) {
  return start < period.to && (end > period.from || start >= period.from);
}

}  // namespace

double ReportRow::gpu_seconds() const {
  return std::accumulate(by_outcome.begin(), by_outcome.end(), 0.0);
}

Report::Report(TimeRange period, GroupBy by) : period_(period), by_(by) {
  if (by != GroupBy::kDay) return;
  const absl::TimeZone zone = absl::LocalTimeZone();
  absl::CivilDay day = absl::ToCivilDay(absl::FromUnixSeconds(period.from), zone);
  for (UnixTime from = period.from; from < period.to; ++day) {
    const auto to = static_cast<UnixTime>(
        std::clamp<int64_t>(absl::ToUnixSeconds(absl::FromCivil(day + 1, zone)), from, period.to));
    days_.emplace_back(TimeRange{from, to}, RowNamed(absl::FormatCivilTime(day)));
    from = to;
  }
}

inline void Report::AddTime(const Piece& piece, ReportRow& row) {
  const uint32_t seconds =
      std::min(piece.end, piece.period.to) - std::max(piece.entry.start, piece.period.from);
  const double gpu_seconds = piece.share * piece.entry.gpus * seconds;
  row.by_outcome[piece.entry.outcome] += gpu_seconds;
  row.by_use[piece.entry.use] += gpu_seconds;
}

// A job counts with the first of its runs in the period.
inline void Report::AddRun(const Piece& piece, bool is_each_a_job, ReportRow& row) {
  const store::LedgerEntry& entry = piece.entry;
  const bool has_wait = entry.wait_seconds != store::kNoWait;
  ++row.runs;
  if (is_each_a_job || !entry.follows_requeue ||
      int64_t{entry.start} - (has_wait ? entry.wait_seconds : 0) - entry.delay_seconds <=
          piece.period.from)
    ++row.jobs;
  if (has_wait && entry.start >= piece.period.from) row.waits.Add(entry.wait_seconds);
}

ReportRow* Report::RowNamed(const std::string& name) {
  ReportRow*& row = by_name_[name];
  if (row == nullptr) row = &rows_.emplace_back(ReportRow{.name = name});
  return row;
}

// Null if its runs do not count.
ReportRow* Report::RowOfGroup(const store::LedgerGroup& group, const SelectGroup& selects) {
  if (!selects(group)) return nullptr;
  if (group.gpu_model.empty()) {
    has_accounted_without_gpus_ |= group.from_accounting;
    return nullptr;
  }
  if (by_ >= GroupBy::kNode) return &whole_;
  const std::array names = {&group.account, &group.user, &group.partition, &group.gpu_model};
  return RowNamed(*names[static_cast<size_t>(by_)]);
}

void Report::AddToDays(const Piece& piece) {
  while (day_ + 1 < days_.size() && days_[day_].first.to <= piece.end) ++day_;
  for (size_t day = day_ + 1; day-- > 0 && days_[day].first.to > piece.entry.start;) {
    const auto& [period, row] = days_[day];
    if (!IsWithin(piece.entry.start, piece.end, period)) continue;
    AddTime({piece.entry, piece.end, period}, *row);
    if (piece.entry.begins_run) AddRun({piece.entry, piece.end, period}, false, *row);
  }
}

// Accounting does not say how a run's GPUs were spread, so its nodes have equal shares.
void Report::AddToNodes(const Scan::Part& part, Piece piece,
                        std::span<const store::LedgerWord> nodes) {
  static const std::string kNoNode;
  piece.share = 1 / static_cast<double>(std::max<size_t>(nodes.size(), 1));
  const auto add = [&](ReportRow& row) {
    AddTime(piece, row);
    if (piece.entry.begins_run) AddRun(piece, /*is_each_a_job=*/true, row);
  };
  if (nodes.empty()) add(*RowNamed(kNoNode));
  for (const store::LedgerWord node : nodes)
    add(*of_nodes_.Get(part, node.value, [&] { return RowNamed(part.names.nodes[node.value]); }));
}

void Report::Add(const Scan::Part& part, const SelectGroup& selects) {
  std::span<const store::LedgerWord> words = part.chunk.words, nodes;
  if (period_.empty()) return;
  for (const store::LedgerEntry& entry : part.chunk.entries) {
    if (by_ == GroupBy::kNode && entry.begins_run) nodes = TakeRun(words).subspan(1);
    const Piece piece{entry, part.chunk.start + entry.end, period_};
    if (!IsWithin(entry.start, piece.end, period_)) continue;
    ReportRow* row = of_groups_.Get(
        part, entry.group, [&] { return RowOfGroup(part.names.groups[entry.group], selects); });
    if (row == nullptr) continue;
    if (entry.begins_run) AddRun(piece, false, whole_);
    if (by_ == GroupBy::kDay) {
      AddToDays(piece);
    } else if (by_ == GroupBy::kNode) {
      AddToNodes(part, piece, nodes);
    } else {
      AddTime(piece, *row);
      if (by_ == GroupBy::kGpuModel ? entry.begins_model : entry.begins_run)
        AddRun(piece, false, *row);
    }
  }
}

std::vector<const ReportRow*> Report::Rows() const {
  std::vector<const ReportRow*> rows;
  for (const ReportRow& row : rows_) {
    if (row.runs > 0) rows.push_back(&row);
  }
  if (by_ == GroupBy::kDay) return rows;
  std::ranges::sort(rows, {}, [](const ReportRow* row) {
    return std::pair(-row->gpu_seconds(), std::string_view(row->name));
  });
  return rows;
}

ReportRow Report::Total() const {
  ReportRow total = whole_;
  for (const ReportRow& row : rows_) {
    std::ranges::transform(total.by_outcome, row.by_outcome, total.by_outcome.begin(), std::plus());
    std::ranges::transform(total.by_use, row.by_use, total.by_use.begin(), std::plus());
  }
  return total;
}

}  // namespace slurmlens::ledger
