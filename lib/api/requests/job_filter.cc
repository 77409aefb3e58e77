#include "api/requests/job_filter.h"

#include "base/hostlist.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/jobs/job_id.h"

namespace slurmlens::api {
namespace {

// Each task of an array is compared with each.
constexpr size_t kMaxTaskRanges = 500;

bool HasAllWords(const Job& job, const std::vector<SearchChoices>& words) {
  if (words.empty()) return true;
  const std::string text =
      FoldCase(ToString(job.id).append(" ").append(job.name).append(" ").append(job.user));
  const auto has = [&](const std::string& part) { return text.find(part) != text.npos; };
  return std::ranges::all_of(
      words, [&](const SearchChoices& word) { return std::ranges::any_of(word, has); });
}

bool IsAnyOf(const JobFilter::Words& wanted, std::string_view value) {
  return wanted.empty() || wanted.contains(FoldCase(value));
}

bool HasAnyOf(const JobFilter::Words& wanted, Names values) {
  return wanted.empty() ||
         std::ranges::any_of(values, [&](std::string_view one) { return wanted.contains(one); });
}

template <typename Request>
absl::StatusOr<JobFilter> ReadFilter(const Request& request) {
  JobFilter filter{.name = request.name(), .min_gpus = request.min_gpus()};
  ASSIGN_OR_RETURN(const std::vector<std::string> search, SearchWords(request.q()));
  for (const std::string& word : search) {
    SearchChoices& choices = filter.search.emplace_back(SplitCopy(word, ","));
    if (choices.empty()) choices = {word};
    if (choices.size() > kMaxSearchChoices)
      return Invalid("q has a list of more than {} words", kMaxSearchChoices);
  }
  const auto add = [](JobFilter::Words& words, std::string_view list, const auto& more,
                      bool folds) {
    for (const std::string_view word : Split(list, ","))
      words.insert(folds ? FoldCase(word) : std::string(word));
    for (const std::string& word : more) words.insert(folds ? FoldCase(word) : word);
    words.erase("");
  };
  add(filter.users, request.user(), request.users(), false);
  add(filter.partitions, request.partition(), request.partitions(), false);
  add(filter.accounts, request.account(), request.accounts(), true);
  add(filter.qos, "", request.qos(), true);
  add(filter.names, "", request.names(), true);
  for (const std::string& user : filter.users) {
    if (const auto uid = ParseNumber<uint32_t>(user)) filter.uids.insert(*uid);
  }
  for (const auto& [field, list] :
       {std::pair("node", &request.node()), std::pair("nodes", &request.nodes())}) {
    const auto hosts = list->empty() ? std::vector<std::string>() : ExpandHostlist(*list);
    if (!hosts.ok()) return Annotate(field, hosts.status());
    add(filter.nodes, "", *hosts, false);
  }
  // A query's commas have also split "14_[1,3]".
  const std::string ids = Join(request.ids(), ",");
  for (const std::string_view id : SplitTopLevel(ids))
    RETURN_IF_ERROR(Annotate("ids", filter.ids.Add(id)));
  ASSIGN_OR_RETURN(filter.phases, PhaseFilter::Of("phase", request.phase()));
  for (const std::string& state : request.state()) filter.states.insert(ToUpper(state));
  return filter;
}

}  // namespace

absl::StatusOr<PhaseFilter> PhaseFilter::Of(
    std::string_view field, const google::protobuf::RepeatedPtrField<std::string>& names) {
  PhaseFilter filter;
  for (const std::string& name : names) {
    const auto known = std::ranges::find(kPhaseNames, ToUpper(name));
    if (known == kPhaseNames.end())
      return Invalid("{}: {} is none of {}", field, Quoted(name), Join(kPhaseNames, ", "));
    filter.bits |= 1U << (known - kPhaseNames.begin());
  }
  return filter;
}

absl::Status IdFilter::Add(std::string_view text) {
  const auto [job, tasks] = CutTaskList(text);
  ASSIGN_OR_RETURN(const JobId id, ParseJobId(job));
  TaskList list{{{id.index, id.index}}};
  if (tasks) {
    if (id.kind != JobId::Kind::kNumber) return ParseJobId(text).status();
    ASSIGN_OR_RETURN(list, ParseTaskList(*tasks));
  }
  Members& members = by_number_[id.number];
  if (id.kind == JobId::Kind::kComponent) {
    members.components.insert(id.index);
  } else if (list.cut || (id.kind == JobId::Kind::kNumber && !tasks)) {
    members.all = true;
  } else {
    for (const TaskRange& range : list.ranges) {
      range.first == range.last ? void(members.tasks.insert(range.first))
                                : members.ranges.push_back(range);
      ranges_ += range.first < range.last ? 1 : 0;
    }
  }
  if (ranges_ > kMaxTaskRanges) return Invalid("there are more than 500 ranges of tasks");
  return absl::OkStatus();
}

bool IdFilter::Matches(const Job& job) const {
  if (const auto raw = by_number_.find(job.raw_id); raw != by_number_.end() && raw->second.all)
    return true;
  const auto found = by_number_.find(job.id.number);
  if (found == by_number_.end()) return false;
  const Members& members = found->second;
  if (members.all) return true;
  if (job.id.kind == JobId::Kind::kComponent) return members.components.contains(job.id.index);
  if (job.id.kind == JobId::Kind::kArrayTask)
    return members.tasks.contains(job.id.index) || HasTask(members.ranges, job.id.index);
  return std::ranges::any_of(job.extras->task_ranges, [&](const TaskRange& range) {
    return std::any_of(members.tasks.lower_bound(range.first),
                       members.tasks.upper_bound(range.last),
                       [&](uint32_t task) { return range.Has(task); }) ||
           std::ranges::any_of(members.ranges, std::bind_front(Overlap, range));
  });
}

std::vector<uint32_t> IdFilter::numbers() const {
  std::vector<uint32_t> numbers;
  for (const auto& [number, members] : by_number_) numbers.push_back(number);
  return numbers;
}

absl::StatusOr<JobFilter> JobFilter::Of(const v1::ListJobsRequest& request) {
  return ReadFilter(request);
}

absl::StatusOr<JobFilter> JobFilter::Of(const v1::ListFinishedJobsRequest& request) {
  return ReadFilter(request);
}

absl::StatusOr<JobFilter> JobFilter::Of(const v1::ListRunsRequest& request) {
  return ReadFilter(request);
}

bool JobFilter::Matches(const Job& job) const {
  return phases.Matches(job) && job.gpus >= min_gpus &&
         (users.empty() || users.contains(job.user.view()) ||
          (job.uid && uids.contains(*job.uid))) &&
         (states.empty() || states.contains(job.state.view())) &&
         (name.empty() || job.name == name) && IsAnyOf(accounts, job.account) &&
         IsAnyOf(qos, job.qos) && IsAnyOf(names, job.name) &&
         HasAnyOf(partitions, job.partitions) && HasAnyOf(nodes, job.nodes) &&
         (ids.empty() || ids.Matches(job)) && HasAllWords(job, search);
}

// Reads only the smallest index that the filter names.
std::vector<const Job*> SelectJobs(const Context& context, const usage::Queue& queue,
                                   const JobFilter& filter) {
  std::optional<usage::JobGroup> smallest;
  const auto narrow = [&](const usage::JobGroups& groups, const JobFilter::Words& keys) {
    if (keys.size() == 1 && (!smallest || groups[*keys.begin()].size() < smallest->size()))
      smallest = groups[*keys.begin()];
  };
  if (filter.only_user() != nullptr) narrow(queue.by_user, filter.users);
  narrow(queue.by_partition, filter.partitions);
  narrow(queue.by_node, filter.nodes);
  std::vector<const Job*> jobs;
  const auto consider = [&](const Job& job) {
    if (context.Sees(job) && filter.Matches(job)) jobs.push_back(&job);
  };
  if (!filter.ids.empty()) {
    for (const uint32_t number : filter.ids.numbers()) {
      for (const Job& job : queue.index.Find({number})) consider(job);
    }
  } else if (smallest) {
    for (const Job* job : *smallest) consider(*job);
  } else {
    for (const Job& job : queue.index.table().jobs) consider(job);
  }
  return jobs;
}

}  // namespace slurmlens::api
