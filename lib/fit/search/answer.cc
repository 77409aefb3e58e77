#include "fit/search/answer.h"

namespace slurmlens::fit {
namespace {

constexpr size_t kMaxRejections = 32;

struct Failure {
  Attempt attempt;
  Verdict verdict;
};

// Backfill is in nobody's way.
How Disturbance(const Offer& offer) { return offer.how == How::kBackfill ? How::kIdle : offer.how; }

// Ascending from the tightest. A MIG slice that was not asked for is the last resort.
struct Tightness {
  Tightness(const Inventory& inventory, const Offer& offer) : is_slice(IsSlice(offer.gpu_model)) {
    for (const NodeId id : offer.nodes) {
      const NodeResources& free = inventory.nodes[id].free;
      gpus += free.gpus;
      cpus += free.cpus;
      memory += free.memory;
    }
  }
  auto operator<=>(const Tightness&) const = default;

  bool is_slice;
  uint64_t gpus = 0;
  uint64_t cpus = 0;
  uint64_t memory = 0;
};

// Offers of different partitions are listed in ascending order of this.
struct OrderOfOffer {
  auto operator<=>(const OrderOfOffer&) const = default;

  How disturbance;
  bool is_guess;
  bool is_preemptible;
  bool is_reserved;
  bool excludes_nodes;
  Tightness tightness;
  bool is_elsewhere;  // Than the default partition.
  size_t position;
};

// Of one partition's offers, the least is made.
struct CostOfOffer {
  auto operator<=>(const CostOfOffer&) const = default;

  How disturbance;
  bool chooses_preemptible;
  int named_options;
  How way;
  Tightness tightness;
};

bool WastesGpus(const Inventory& inventory, const Offer& offer) {
  return offer.attempt.kind == nullptr && std::ranges::any_of(offer.nodes, [&](NodeId node) {
           return inventory.with_gpus.Has(node);
         });
}

int NamedOptions(const Submission& submission) {
  return (submission.options.name_account ? 2 : 0) + (submission.options.name_qos ? 1 : 0);
}

class Finder {
 public:
  Finder(Search& search, const Request& request)
      : search_(search), inventory_(search.context().inventory), request_(request) {}

  std::vector<Offer> FindOffers(std::span<const Submission> submissions) {
    std::vector<Offer> offers;
    failures_.reserve(submissions.size());
    for (auto first = submissions.begin(); first != submissions.end();) {
      const auto end = std::find_if(first, submissions.end(), [&](const Submission& other) {
        return &other.partition() != &first->partition();
      });
      if (std::optional<Offer> offer = BestIn({first, end})) offers.push_back(*std::move(offer));
      first = end;
    }
    const auto disturbs_no_one = [&](const Offer& offer) {
      return offer.how <= How::kReservation && !WastesGpus(inventory_, offer);
    };
    if (std::ranges::any_of(offers, disturbs_no_one))
      std::erase_if(offers, [&](const Offer& offer) { return WastesGpus(inventory_, offer); });
    std::vector<OrderOfOffer> order;
    for (const Offer& offer : offers) {
      const Submission& submission = *offer.attempt.submission;
      order.push_back({std::max(Disturbance(offer), How::kReservation), offer.guesses_sockets,
                       IsPreemptible(search_.context(), submission) == true,
                       offer.how == How::kReservation, !offer.additions.excluded_nodes.empty(),
                       Tightness(inventory_, offer),
                       submission.partition().partition->is_default != true, order.size()});
    }
    std::ranges::sort(order);
    std::vector<Offer> sorted;
    sorted.reserve(order.size());
    for (const OrderOfOffer& one : order) sorted.push_back(std::move(offers[one.position]));
    return sorted;
  }

  std::vector<Failure>& failures() { return failures_; }

 private:
  // Of one partition.
  std::optional<Offer> BestIn(std::span<const Submission> submissions) {
    const std::vector<const GpuKind*> kinds =
        KindsFor(inventory_, request_, submissions[0].partition());
    const auto cost = [&](const Offer& offer) {
      const Submission& submission = *offer.attempt.submission;
      const bool preemptible = IsPreemptible(search_.context(), submission) == true;
      return CostOfOffer{std::max(Disturbance(offer), How::kReservation),
                         preemptible && NamedOptions(submission) > 0, NamedOptions(submission),
                         Disturbance(offer), Tightness(inventory_, offer)};
    };
    std::optional<Offer> best;
    for (const Submission& submission : submissions) {
      // Submissions come with the defaults first.
      if (best && Disturbance(*best) == How::kIdle && !cost(*best).chooses_preemptible &&
          NamedOptions(*best->attempt.submission) <= NamedOptions(submission)) {
        continue;
      }
      for (const GpuKind* kind : kinds) {
        std::optional<Offer> offer = Try({request_.size, request_.seconds, &submission, kind});
        if (offer && (!best || cost(*offer) < cost(*best))) best = std::move(offer);
      }
    }
    return best;
  }

  // Where a partition has several models, the offer names one if that starts as well. Only a
  // minimum on a model can refuse a job that names none and admit one that does.
  std::optional<Offer> Try(const Attempt& attempt) {
    Verdict verdict = search_.Judge(attempt);
    const bool lacks_model = std::ranges::any_of(verdict.rejections, [](const Rejection& one) {
      const auto* broken = one.As<BrokenLimit>();
      return broken != nullptr && broken->limit.rule().measure == Measure::kLeastAmount &&
             !broken->limit.resource().type.empty();
    });
    std::optional<Offer> best;
    if (attempt.kind != nullptr && attempt.kind->is_any() && (verdict.offer || lacks_model)) {
      std::vector<const GpuKind*> kinds = KindsNamed(inventory_, {});
      std::erase_if(kinds, [&](const GpuKind* kind) {
        return kind->gres != attempt.kind->gres ||
               !kind->nodes.Overlaps(inventory_.NodesOf(attempt.submission->partition()));
      });
      if (kinds.size() == 1 && !lacks_model) kinds.clear();
      const auto cost = [&](const Offer& offer) {
        return std::pair(Disturbance(offer), Tightness(inventory_, offer));
      };
      for (const GpuKind* kind : kinds) {
        const Attempt typed{attempt.size, attempt.seconds, attempt.submission, kind};
        Verdict other = search_.Judge(typed);
        if (other.offer && (!best || cost(*other.offer) < cost(*best)))
          best = std::move(other.offer);
        if (lacks_model && !other.rejections.empty())
          failures_.push_back({typed, std::move(other)});
      }
    }
    if (best && (!verdict.offer || Disturbance(*best) <= Disturbance(*verdict.offer))) return best;
    if (verdict.offer) return std::move(verdict.offer);
    failures_.push_back({attempt, std::move(verdict)});
    return std::nullopt;
  }

  Search& search_;
  const Inventory& inventory_;
  const Request& request_;
  std::vector<Failure> failures_;
};

std::vector<Offer> EstimateEach(Search& search, std::span<const Failure> failures) {
  std::vector<Offer> later;
  for (const Failure& failure : failures) {
    const bool has_earlier = !later.empty() && &later.back().attempt.submission->partition() ==
                                                   &failure.attempt.submission->partition();
    std::optional<Offer> offer = search.Estimate(failure.attempt, failure.verdict,
                                                 has_earlier ? later.back().start : kNoEnd);
    if (offer) (has_earlier ? later.back() : later.emplace_back()) = *std::move(offer);
  }
  std::ranges::stable_sort(later, {}, [](const Offer& offer) {
    return std::pair(offer.start,
                     offer.attempt.submission->partition().partition->is_default != true);
  });
  return later;
}

bool SayTheSame(const Rejection& a, const Rejection& b) {
  if (a.rule != b.rule || a.charge.partition != b.charge.partition) return false;
  const auto* broken = a.As<BrokenLimit>();
  return broken != nullptr ? broken->limit.IsSame(b.As<BrokenLimit>()->limit) : a.gpus == b.gpus;
}

std::vector<Rejection> MostTelling(Search& search, const Request& request,
                                   std::span<const Failure> failures) {
  using Entry = std::pair<const Failure*, const Rejection*>;
  std::vector<Entry> all;
  for (const Failure& failure : failures) {
    // A reservation that nobody asked for is no reason, unless it is the only way.
    const bool unasked =
        failure.attempt.submission->reservation != nullptr && request.reservation.empty();
    for (const Rejection& rejection : failure.verdict.rejections) {
      if (!unasked || !rejection.permanent) all.emplace_back(&failure, &rejection);
    }
  }
  std::ranges::stable_sort(all, {}, [&](const Entry& entry) {
    const Submission& submission = *entry.first->attempt.submission;
    const Rejection& rejection = *entry.second;
    const Subject subject = rejection.rule->subject;
    return std::tuple(
        rejection.permanent, subject == Subject::kPlace, submission.reservation != nullptr,
        rejection.permanent ? subject : Subject::kLimit,
        submission.partition().partition->is_default != true, NamedOptions(submission), subject);
  });
  std::vector<Rejection> kept;
  for (auto entry = all.begin(); entry != all.end() && kept.size() < kMaxRejections; ++entry) {
    const auto is_same = [&](const Rejection& other) { return SayTheSame(other, *entry->second); };
    if (std::ranges::none_of(kept, is_same))
      search.Complete(entry->first->attempt, kept.emplace_back(*entry->second));
  }
  return kept;
}

// Those that leave a request without anything to try.
void AddAbsences(const FitContext& context, const Request& request,
                 std::span<const Submission> submissions, Answer& answer) {
  const auto add = [&](const Rule& rule, const PartitionPolicy* partition) {
    answer.rejections.push_back({&rule, /*permanent=*/true, {.partition = partition}});
  };
  for (const std::string& name : request.partitions) {
    const PartitionPolicy* partition = context.policy.FindPartition(name);
    const auto is_in_it = [&](const Submission& one) { return &one.partition() == partition; };
    if (std::ranges::none_of(submissions, is_in_it)) add(kAccessRule, partition);
  }
  if (submissions.empty() && request.partitions.empty()) add(kAccessRule, nullptr);
  if (!submissions.empty() && answer.rejections.empty())
    add(request.size.has_gpus() ? kGpuModelRule : kHardwareRule, nullptr);
}

}  // namespace

std::optional<bool> IsPreemptible(const FitContext& context, const Submission& submission) {
  return IsPreemptible(context.data, submission.partition().name(), submission.options.qos);
}

std::vector<const GpuKind*> KindsFor(const Inventory& inventory, const Request& request,
                                     const PartitionPolicy& partition) {
  if (!request.size.has_gpus()) return {nullptr};
  std::vector<const GpuKind*> kinds;
  for (const GpuKind* kind : KindsNamed(inventory, request.gpu_models)) {
    const auto names_gres = [&](const std::string& name) {
      return EqualsIgnoringCase(name, kind->gres);
    };
    if (request.gpu_models.empty() || std::ranges::any_of(request.gpu_models, names_gres))
      kind = &AnyModelOf(inventory, *kind);
    if (!Contains(kinds, kind) && kind->nodes.Overlaps(inventory.NodesOf(partition)))
      kinds.push_back(kind);
  }
  return kinds;
}

std::vector<Offer> FindOffers(Search& search, const Request& request,
                              std::span<const Submission> submissions) {
  return Finder(search, request).FindOffers(submissions);
}

Answer FindAnswer(Search& search, const Request& request, std::span<const Submission> submissions) {
  Finder finder(search, request);
  Answer answer{.offers = finder.FindOffers(submissions)};
  if (!answer.offers.empty()) return answer;
  answer.later = EstimateEach(search, finder.failures());
  answer.rejections = MostTelling(search, request, finder.failures());
  AddAbsences(search.context(), request, submissions, answer);
  return answer;
}

}  // namespace slurmlens::fit
