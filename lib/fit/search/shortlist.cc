#include "fit/search/shortlist.h"

#include "fit/search/answer.h"

namespace slurmlens::fit {
namespace {

std::optional<uint64_t> MaxWallOf(const Qos& qos) {
  const auto found = std::ranges::find(qos.limits, Measure::kTimeLimit,
                                       [](const Limit& limit) { return limit.rule->measure; });
  return found != qos.limits.end() ? std::optional(found->value) : std::nullopt;
}

}  // namespace

// For one partition, reservation and kind of GPUs.
class Shortlist::Round {
 public:
  Round(const Shortlist& list, const PartitionPolicy& partition, const ReservedNodes* reservation,
        const GpuKind* kind, Ways ways, std::vector<bool>& kept)
      : list_(list),
        partition_(partition),
        reservation_(reservation),
        kind_(kind),
        ways_(ways),
        kept_(kept),
        qos_is_out_(list.qos_.size()),
        pair_is_out_(list.qos_.size() * list.account_priorities_.size()) {}

  void Run() {
    Result result = Result::kRuledOut;
    size_t first = 0;
    for (; first < ways_.size() && result == Result::kRuledOut; ++first) {
      if (!IsOut(*ways_[first])) result = Try(first);
    }
    if (result == Result::kNoRoom) TryHighest(first - 1);
    if (freed_first_) kept_[freed_first_->second] = true;
  }

 private:
  // Of each group of QOS, the highest in rank that no limit stops.
  void TryHighest(size_t tried) {
    std::vector<bool> is_done(list_.groups_.size());
    for (bool again = true; std::exchange(again, false);) {
      std::vector<std::optional<size_t>> highest(is_done.size());
      for (size_t i = tried; i < ways_.size(); ++i) {
        std::optional<size_t>& best = highest[QosOf(*ways_[i]).group];
        if (!IsOut(*ways_[i]) && (!best || PriorityOf(i) > PriorityOf(*best))) best = i;
      }
      for (size_t group = 0; group < highest.size(); ++group) {
        const std::optional<size_t> best = highest[group];
        if (is_done[group] || !best) continue;
        is_done[group] =
            *best == tried || (!IsOut(*ways_[*best]) && Try(*best) != Result::kRuledOut);
        again |= !is_done[group];
      }
    }
  }

  Result Try(size_t position) {
    const usage::SubmitOptions& way = *ways_[position];
    const FitContext& context = list_.search_.context();
    const Submission submission = SubmissionOf(context, partition_, way, reservation_);
    const Verdict verdict =
        list_.search_.Judge({list_.request_.size, list_.request_.seconds, &submission, kind_});
    if (RuleOut(position, verdict)) return Result::kRuledOut;
    kept_[position] = true;
    if (!verdict.offer)
      return !verdict.is_permanent() && verdict.rejections[0].rule->subject <= Subject::kSize
                 ? Result::kNoRoom
                 : Result::kSettled;
    const bool is_default = !way.name_account && !way.name_qos;
    return verdict.offer->how <= How::kReservation &&
                   (is_default || IsPreemptible(context, submission) != true)
               ? Result::kSettled
               : Result::kNoRoom;
  }

  // Returns whether the way's account or QOS is what stops the job.
  bool RuleOut(size_t position, const Verdict& verdict) {
    const usage::SubmitOptions& way = *ways_[position];
    std::optional<int64_t> freed_at;
    for (const Rejection& rejection : verdict.rejections) {
      if (rejection.rule == &kReservationRequiredRule && !partition_.rules->requires_reservation) {
        qos_is_out_[way.qos_number] = 1;
        return true;
      }
      const auto* broken = rejection.As<BrokenLimit>();
      if (broken == nullptr) continue;
      freed_at = std::max(freed_at.value_or(0), rejection.holds_until);
      RuleOutAllWith(broken->limit, way);
      // Naming a model of GPUs may lift it.
      if (broken->limit.rule().measure == Measure::kLeastAmount) kept_[position] = true;
    }
    if (freed_at && !verdict.is_permanent() && (!freed_first_ || *freed_at < freed_first_->first))
      freed_first_.emplace(*freed_at, position);
    return freed_at.has_value();
  }

  void RuleOutAllWith(const AppliedLimit& limit, const usage::SubmitOptions& way) {
    const bool is_of_account = limit.association != nullptr || limit.rule().pool == Pool::kAccount;
    for (size_t number = 0; number < list_.qos_.size(); ++number) {
      const std::optional<KnownQos>& other = list_.qos_[number];
      if (!other || !HoldsAlike(limit, QosOf(way).qos, other->qos)) continue;
      (is_of_account ? pair_is_out_[way.association_number * list_.qos_.size() + number]
                     : qos_is_out_[number]) = 1;
    }
  }

  bool IsOut(const usage::SubmitOptions& way) const {
    return qos_is_out_[way.qos_number] != 0 ||
           pair_is_out_[way.association_number * list_.qos_.size() + way.qos_number] != 0;
  }

  KnownQos QosOf(const usage::SubmitOptions& way) const {
    return list_.qos_[way.qos_number].value_or(KnownQos());
  }

  uint64_t PriorityOf(size_t position) const {
    const usage::SubmitOptions& way = *ways_[position];
    return uint64_t{QosOf(way).priority} +
           list_.account_priorities_[way.association_number].value_or(0);
  }

  const Shortlist& list_;
  const PartitionPolicy& partition_;
  const ReservedNodes* const reservation_;
  const GpuKind* const kind_;
  const Ways ways_;
  std::vector<bool>& kept_;
  std::vector<uint8_t> qos_is_out_;
  std::vector<uint8_t> pair_is_out_;  // By association, and in that by QOS.
  // When the first of those that limits hold back is free of them, and its position.
  std::optional<std::pair<int64_t, size_t>> freed_first_;
};

void Shortlist::Learn(const usage::SubmitOptions& way) {
  if (way.qos_number >= qos_.size()) qos_.resize(way.qos_number + 1);
  if (way.association_number >= account_priorities_.size())
    account_priorities_.resize(way.association_number + 1);
  const Policy& policy = search_.context().policy;
  // A partition adds the same to all priorities.
  const PartitionPolicy& any = policy.partitions()[0];
  if (auto& priority = account_priorities_[way.association_number]; !priority)
    priority = policy.PriorityOfNewJob(any, nullptr, way.association);
  if (qos_[way.qos_number]) return;
  const Qos* qos = policy.FindQos(way.qos);
  decltype(groups_)::value_type group;
  if (qos != nullptr) {
    if (!qos->preempts.empty() || policy.PreemptsWithin(*qos)) group.first = qos;
    // A job without a time limit is given its QOS's.
    if (request_.seconds == 0) group.second = MaxWallOf(*qos);
  }
  if (!Contains(groups_, group)) groups_.push_back(group);
  qos_[way.qos_number] = {qos, policy.PriorityOfNewJob(any, qos, nullptr),
                          static_cast<size_t>(std::ranges::find(groups_, group) - groups_.begin())};
}

std::vector<const usage::SubmitOptions*> Shortlist::Of(const PartitionPolicy& partition,
                                                       const ReservedNodes* reservation,
                                                       Ways ways) {
  for (const usage::SubmitOptions* way : ways) Learn(*way);
  std::vector<bool> kept(ways.size());
  for (const GpuKind* kind : KindsFor(search_.context().inventory, request_, partition))
    Round(*this, partition, reservation, kind, ways, kept).Run();
  std::vector<const usage::SubmitOptions*> shortlist;
  for (size_t i = 0; i < ways.size(); ++i) {
    if (i == 0 || kept[i]) shortlist.push_back(ways[i]);
  }
  return shortlist;
}

}  // namespace slurmlens::fit
