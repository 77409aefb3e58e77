#include "api/paging/job_pages.h"

namespace slurmlens::api {
namespace {

constexpr uint32_t kDefaultPageSize = 1000;
constexpr uint32_t kMaxPageSize = 10000;

std::optional<JobList::Place> ParsePlace(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, ".");
  if (parts.size() != 3) return std::nullopt;
  const auto first = ParseNumber<uint32_t>(parts[0]);
  const auto second = ParseNumber<uint64_t>(parts[1]);
  const auto third = ParseNumber<uint32_t>(parts[2]);
  if (!first || !second || !third) return std::nullopt;
  return JobList::Place(*first, *second, *third);
}

}  // namespace

uint32_t SizeOfJobPage(uint32_t asked) {
  return asked == 0 ? kDefaultPageSize : std::min(asked, kMaxPageSize);
}

JobPage::JobPage(JobOrder order, PageStart start, uint32_t size, JobFields fields)
    : order_(std::move(order)),
      start_(std::move(start)),
      size_(SizeOfJobPage(size)),
      fields_(std::move(fields)) {}

absl::StatusOr<std::string> JobPage::Fill(const Context& context, JobList list,
                                          google::protobuf::RepeatedPtrField<v1::Job>& out) const {
  std::vector<const Job*>& jobs = list.jobs;
  if (!order_.empty() && !start_.after) {
    // A numbered page leaves no order to remember.
    order_.Sort(jobs, start_.skip ? size_t{*start_.skip} + size_ : jobs.size(),
                ToUnixTime(context.snapshot().health(SourceId::kJobs).collected->wall));
  }
  PagedList paged{jobs.size(), [&](size_t i) -> const v1::Job& {
                    fields_.Fill(context, *jobs[i], list.observed(*jobs[i]), *out.Add());
                    return *out.rbegin();
                  }};
  if (list.place_of == nullptr || !order_.empty()) {
    paged.key_of = [&](size_t i) { return jobs[i]->raw_id; };
  } else {
    paged.place_of = [&](size_t i) {
      const auto [first, second, third] = list.place_of(*jobs[i]);
      return fmt::format("{}.{}.{}", first, second, third);
    };
    paged.first_after = [&](std::string_view text) -> std::optional<size_t> {
      const std::optional<JobList::Place> place = ParsePlace(text);
      if (!place) return std::nullopt;
      const auto place_of = [&](const Job* job) { return list.place_of(*job); };
      return std::ranges::upper_bound(jobs, *place, {}, place_of) - jobs.begin();
    };
  }
  return FillPage(context, start_, Page(size_, context.transport), paged);
}

}  // namespace slurmlens::api
