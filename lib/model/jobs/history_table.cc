// Records lie in immutable segments, each with its own arena. A change writes only new segments:
// for the records added, and for those of segments that are not worth keeping.

#include "model/jobs/history_table.h"

#include <algorithm>

#include "model/jobs/job_copier.h"

namespace slurmlens {
namespace {

constexpr size_t kRecordsPerSegment = 8192;

auto TimeKey(const HistoryRecord* record) { return LatestFirst(*record); }
auto UserKey(const HistoryRecord* record) {
  return std::pair(record->user.view(), LatestFirst(*record));
}
auto IdKey(const HistoryRecord* record) { return KeyOf(*record); }
uint32_t RawIdKey(const HistoryRecord* record) { return record->raw_id; }

template <typename Key>
std::vector<const HistoryRecord*> Merged(HistoryTable::Records index,
                                         std::vector<const HistoryRecord*>& added,
                                         const HistoryTable::RecordSet& removed, Key key) {
  std::ranges::sort(added, {}, key);
  std::vector<const HistoryRecord*> merged;
  merged.reserve(index.size() + added.size() - removed.size());
  auto next = index.begin();
  const auto keep_until = [&](auto end) {
    for (; next != end; ++next) {
      if (!removed.contains(*next)) merged.push_back(*next);
    }
  };
  for (const HistoryRecord* record : added) {
    keep_until(std::ranges::lower_bound(next, index.end(), key(record), {}, key));
    merged.push_back(record);
  }
  keep_until(index.end());
  return merged;
}

}  // namespace

std::vector<HistoryTable::UsedSegment> HistoryTable::SegmentsToKeep(Index& added,
                                                                    RecordSet& removed) const {
  std::vector<UsedSegment> kept = segments_;
  for (const HistoryRecord* record : removed) {
    std::ranges::find_if(kept, [record](const UsedSegment& one) {
      const std::vector<HistoryRecord>& records = one.segment->records;
      return !std::less()(record, &records.front()) && !std::less()(&records.back(), record);
    })->used--;
  }
  // A small segment waits until as much again is added, so a record is copied only a few times.
  for (auto one = kept.rbegin(); one != kept.rend(); ++one) {
    const std::vector<HistoryRecord>& records = one->segment->records;
    const bool is_small = records.size() < kRecordsPerSegment / 2 && one->used <= 2 * added.size();
    if (!is_small && 2 * one->used > records.size()) continue;
    for (const HistoryRecord& record : records) {
      if (WithRawId(record.raw_id) == &record && removed.insert(&record).second)
        added.push_back(&record);
    }
    one->used = 0;
  }
  std::erase_if(kept, [](const UsedSegment& one) { return one.used == 0; });
  return kept;
}

HistoryTable HistoryTable::With(Index added, RecordSet removed) const {
  HistoryTable table;
  table.segments_ = SegmentsToKeep(added, removed);
  // Records of one age are dropped together.
  std::ranges::sort(added, std::greater(), TimeKey);
  for (size_t start = 0; start < added.size(); start += kRecordsPerSegment) {
    const size_t count = std::min(kRecordsPerSegment, added.size() - start);
    const auto segment = std::make_shared<Segment>();
    segment->records.reserve(count);
    JobCopier copier(segment->arena);
    for (const HistoryRecord*& record : std::span(added).subspan(start, count)) {
      HistoryRecord& copy = segment->records.emplace_back(*record);
      static_cast<Job&>(copy) = copier.Copy(*record);
      record = &copy;
    }
    table.segments_.push_back({segment, count});
  }
  table.by_time_ = Merged(by_time_, added, removed, TimeKey);
  table.by_user_ = Merged(by_user_, added, removed, UserKey);
  table.by_id_ = Merged(by_id_, added, removed, IdKey);
  table.by_raw_id_ = Merged(by_raw_id_, added, removed, RawIdKey);
  return table;
}

HistoryTable::Records HistoryTable::OfUser(std::string_view user) const {
  const auto user_of = [](const HistoryRecord* record) { return record->user.view(); };
  return {std::ranges::lower_bound(by_user_, user, {}, user_of),
          std::ranges::upper_bound(by_user_, user, {}, user_of)};
}

HistoryTable::Records HistoryTable::WithNumber(uint32_t number) const {
  const auto number_of = [](const HistoryRecord* record) { return record->id.number; };
  return {std::ranges::lower_bound(by_id_, number, {}, number_of),
          std::ranges::upper_bound(by_id_, number, {}, number_of)};
}

size_t HistoryTable::bytes() const {
  size_t sum = 0;
  for (const auto& [segment, used] : segments_)
    sum += segment->arena.bytes() * used / segment->records.size();
  return sum;
}

const HistoryRecord* HistoryTable::WithRawId(uint32_t raw_id) const {
  const auto found = std::ranges::lower_bound(by_raw_id_, raw_id, {}, RawIdKey);
  return found != by_raw_id_.end() && (*found)->raw_id == raw_id ? *found : nullptr;
}

}  // namespace slurmlens
