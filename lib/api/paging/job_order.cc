#include "api/paging/job_order.h"

#include "api/paging/order_keys.h"

namespace slurmlens::api {

struct JobOrder::Key {
  using Number = std::optional<uint64_t>;

  std::string_view name;
  // One of the three is set. Empty text and an empty list are no value.
  Number (*number)(const Job&, UnixTime now) = nullptr;
  std::string_view (*text)(const Job&) = nullptr;
  Names (*names)(const Job&) = nullptr;
};

namespace {

using Key = JobOrder::Key;

template <auto kMember>
std::string_view TextOf(const Job& job) {
  return job.*kMember;
}

template <auto kMember>
Names NamesOf(const Job& job) {
  return job.*kMember;
}

template <auto kMember>
Key::Number NumberOf(const Job& job, UnixTime) {
  return (job.*kMember).get();
}

template <auto kMember>
Key::Number ResourceOf(const Job& job, UnixTime) {
  return ((*job.resources).*kMember).get();
}

Key::Number TimeLeft(const Job& job, UnixTime now) {
  if (!job.time_limit_seconds) return UINT64_MAX;
  return *job.time_limit_seconds -
         std::min(*job.time_limit_seconds, RunSeconds(job, now).value_or(0));
}

constexpr Key kOrderKeys[] = {
    {"id", [](const Job& job, UnixTime) -> Key::Number { return OrderOf(job); }},
    {"name", nullptr, TextOf<&Job::name>},
    {"user", nullptr, TextOf<&Job::user>},
    {"uid", NumberOf<&Job::uid>},
    {"account", nullptr, TextOf<&Job::account>},
    {"qos", nullptr, TextOf<&Job::qos>},
    {"partition", nullptr, nullptr, NamesOf<&Job::partitions>},
    {"reservation", nullptr, [](const Job& job) { return job.extras->reservation.view(); }},
    {"state", nullptr, TextOf<&Job::state>},
    {"reason", nullptr, TextOf<&Job::reason>},
    {"priority", NumberOf<&Job::priority>},
    {"gpus", [](const Job& job, UnixTime) -> Key::Number { return job.gpus; }},
    {"cpus", ResourceOf<&JobResources::cpus>},
    {"memory", ResourceOf<&JobResources::memory_bytes>},
    {"min_memory", ResourceOf<&JobResources::min_memory_bytes>},
    {"node_count", ResourceOf<&JobResources::node_count>},
    {"nodes", nullptr, nullptr, NamesOf<&Job::nodes>},
    {"submit_time", [](const Job& job, UnixTime) -> Key::Number { return FirstSubmitTime(job); }},
    {"start_time", NumberOf<&Job::start_time>},
    {"end_time",
     [](const Job& job, UnixTime) -> Key::Number {
       if (job.phase == Phase::kRunning && !job.expected_end_time) return UINT32_MAX;
       return (job.end_time ? job.end_time : job.expected_end_time).get();
     }},
    {"time_limit",
     [](const Job& job, UnixTime) -> Key::Number {
       return job.time_limit_seconds.value_or(UINT32_MAX);
     }},
    {"time_left", TimeLeft},
    {"run_time",
     [](const Job& job, UnixTime now) -> Key::Number { return RunSeconds(job, now).value_or(0); }},
    {"wait_time", [](const Job& job, UnixTime) -> Key::Number { return WaitSeconds(job); }}};

// Negative if `a` comes first.
int CompareBy(const Key& key, bool descends, const Job& a, const Job& b, UnixTime now) {
  bool is_less = false;
  if (key.number != nullptr) {
    const Key::Number x = key.number(a, now);
    const Key::Number y = key.number(b, now);
    if (x == y) return 0;
    if (!x || !y) return x ? -1 : 1;
    is_less = x < y;
  } else if (key.names != nullptr) {
    const Names x = key.names(a);
    const Names y = key.names(b);
    if (std::ranges::equal(x, y)) return 0;
    if (x.empty() || y.empty()) return x.empty() ? 1 : -1;
    is_less = std::ranges::lexicographical_compare(x, y, NaturalLess);
  } else {
    const std::string_view x = key.text(a);
    const std::string_view y = key.text(b);
    if (x == y) return 0;
    if (x.empty() || y.empty()) return x.empty() ? 1 : -1;
    is_less = x < y;
  }
  return is_less != descends ? -1 : 1;
}

}  // namespace

absl::StatusOr<JobOrder> JobOrder::Parse(std::string_view text) {
  JobOrder order;
  ASSIGN_OR_RETURN(order.keys_, ParseOrderKeys<Key>(text, kOrderKeys));
  return order;
}

int JobOrder::Compare(const Job& a, const Job& b, UnixTime now) const {
  for (const auto& [key, descends] : keys_) {
    if (const int order = CompareBy(*key, descends, a, b, now)) return order;
  }
  return 0;
}

void JobOrder::Sort(std::vector<const Job*>& jobs, size_t count, UnixTime now) const {
  std::vector<std::pair<const Job*, size_t>> sorted;  // With where each was.
  sorted.reserve(jobs.size());
  for (const Job* job : jobs) sorted.emplace_back(job, sorted.size());
  const auto is_before = [&](const auto& a, const auto& b) {
    const int order = Compare(*a.first, *b.first, now);
    return order != 0 ? order < 0 : a.second < b.second;
  };
  jobs.resize(std::min(count, jobs.size()));
  const auto end = sorted.begin() + std::ssize(jobs);
  std::nth_element(sorted.begin(), end, sorted.end(), is_before);
  std::sort(sorted.begin(), end, is_before);
  for (size_t i = 0; i < jobs.size(); ++i) jobs[i] = sorted[i].first;
}

}  // namespace slurmlens::api
