#include "fit/search/search.h"

#include "fit/placement/offer_maker.h"
#include "fit/search/first_start.h"

namespace slurmlens::fit {
namespace {

constexpr int kMaxWidenings = 6;

// Returns whether the search for nodes may go on.
bool AskRulesBeforeSearch(const Facts& facts, Rejections& all) {
  bool may_search = true;
  for (const Rule* rule : Rules()) {
    Rejections own = rule->before_search != nullptr ? rule->before_search(facts) : Rejections();
    if (own.empty()) continue;
    if (std::ranges::any_of(own, &Rejection::permanent)) {
      all = std::move(own);
      std::erase_if(all, [](const Rejection& one) { return !one.permanent; });
      return false;
    }
    if (!may_search) continue;  // Only a later rule's "never" counts then.
    std::ranges::move(own, std::back_inserter(all));
    may_search = rule->on_chosen_nodes != nullptr;
  }
  return may_search;
}

Rejection AskRulesWithoutNodes(const Facts& facts, const Shortage& shortage) {
  Rejections found;
  for (const Rule* rule : Rules()) {
    if (found.empty() && rule->without_nodes != nullptr)
      found = rule->without_nodes(facts, shortage);
  }
  return std::move(found.at(0));
}

Rejections AskRulesOnChosenNodes(const Facts& facts, const Demand& demand) {
  Rejections found;
  for (const Rule* rule : Rules()) {
    if (found.empty() && rule->on_chosen_nodes != nullptr)
      found = rule->on_chosen_nodes(facts, demand);
  }
  return found;
}

}  // namespace

Search::Search(const FitContext& context, const Request& request, const Constraint& constraint)
    : cache_(context, request, constraint),
      choices_(context.inventory, constraint),
      any_choice_(&choices_.any()) {
  if (context.job == nullptr) return;
  for (const std::string_view name : context.job->partitions) {
    if (const PartitionPolicy* partition = context.policy.FindPartition(name))
      std::ranges::copy(
          LimitsOn(context.inventory, ChargeOf(context.policy, *context.job, *partition)),
          std::back_inserter(counted_in_));
  }
}

Search::QueuePosition Search::PositionOf(const Facts& facts, const StartFinder& finder) {
  const Rank& rank = facts.submission().rank;
  return {&facts.hardware, rank.qos, rank.Key(), facts.terms.least_seconds(),
          finder.backfill_limit().empty()};
}

JobTerms Search::TermsOf(const Attempt& attempt, const Hardware& hardware) const {
  return {context(), cache_.request(), attempt, hardware, counted_in_};
}

// A job on one node is within one choice wherever it runs.
std::span<const NodeSet* const> Search::ChoicesFor(const Attempt& attempt) {
  const Request& request = cache_.request();
  if (constraint().choices.size() == 1 ||
      (constraint().counted.empty() && request.required_nodes.size() <= 1 &&
       cache_.SearchFor(attempt, request.oversubscribe, 0).shape().max_nodes() == 1))
    return {&any_choice_, 1};
  return choices_.In(attempt.submission->partition());
}

Verdict Search::JudgeOn(const Attempt& attempt, const NodeSet& choice) {
  const Hardware& hardware = cache_.HardwareFor(attempt, choice);
  const JobTerms terms = TermsOf(attempt, hardware);
  const Facts facts{context(), cache_.request(), attempt, hardware, terms};
  Verdict verdict{.nodes = hardware.selection ? hardware.selection->nodes.size()
                                              : hardware.shape->min_nodes()};
  if (!AskRulesBeforeSearch(facts, verdict.rejections)) return verdict;

  const StartFinder finder(cache_, attempt, hardware, terms.least_seconds());
  const QueuePosition position = PositionOf(facts, finder);
  auto known = without_nodes_.find(position);
  if (known == without_nodes_.end()) {
    auto [candidates, start] = finder.Find();
    if (start) {
      OfferAndDemand made = OfferMaker(cache_, attempt, hardware, terms, finder)
                                .ForNow(std::move(candidates), *std::move(start));
      verdict.rejections = AskRulesOnChosenNodes(facts, made.demand);
      if (verdict.rejections.empty()) verdict.offer = std::move(made.offer);
      return verdict;
    }
    known =
        without_nodes_.emplace(position, AskRulesWithoutNodes(facts, {finder, candidates})).first;
  }
  verdict.rejections.emplace_back(known->second).charge = attempt.submission->charge;
  return verdict;
}

Verdict Search::JudgeAsAsked(const Attempt& attempt) {
  if (context().is_abandoned())
    return {.rejections = {{&kAccessRule, /*permanent=*/true, attempt.submission->charge}}};
  std::optional<Verdict> best;
  const auto cost = [](const Verdict& verdict) {
    return std::tuple(!verdict.offer, verdict.is_permanent(),
                      verdict.offer ? verdict.offer->how : How::kIdle);
  };
  for (const NodeSet* choice : ChoicesFor(attempt)) {
    Verdict verdict = JudgeOn(attempt, *choice);
    if (!best || cost(verdict) < cost(*best)) best = std::move(verdict);
    if (best->offer && best->offer->how == How::kIdle) break;
  }
  return *std::move(best);
}

// A limit on each node need not stop a job that Slurm may spread. It then names more nodes.
std::optional<Verdict> Search::OnMoreNodes(const Attempt& attempt, Verdict verdict) {
  const Size& size = attempt.size;
  Attempt wider = attempt;
  wider.size.max_nodes = 0;
  for (int round = 0; round < kMaxWidenings; ++round) {
    const BrokenLimit* over = nullptr;
    for (const Rejection& one : verdict.rejections) {
      const auto* broken = one.As<BrokenLimit>();
      if (over == nullptr && broken != nullptr &&
          broken->limit.rule().measure == Measure::kAmountPerNode)
        over = broken;
    }
    if (over == nullptr) break;
    // Slurm rounds the mean down.
    wider.size.nodes =
        std::max(verdict.nodes, over->needed * verdict.nodes / (over->limit.value + 1)) + 1;
    if (size.max_nodes > 0 && wider.size.nodes > size.max_nodes) break;
    verdict = JudgeAsAsked(wider);
    if (verdict.nodes != wider.size.nodes) break;
    verdict.named_nodes = wider.size.nodes;
    if (!verdict.is_permanent()) return verdict;
  }
  return std::nullopt;
}

// For tasks that Slurm would miscount, where the script does not let the flags name --mem.
std::optional<Verdict> Search::InWholeCores(const Attempt& attempt, const Offer& offer) {
  const Shape& shape = cache_.SearchFor(attempt, cache_.request().oversubscribe, 0).shape();
  const NodeState& node = context().inventory.nodes[offer.nodes[0]];
  const uint64_t tasks = EvenAllocation(shape, offer.nodes.size()).tasks;
  if (!shape.IsMiscounted(tasks, attempt.size.cpus_per_task, node)) return std::nullopt;
  Attempt rounded = offer.attempt;
  rounded.size.cpus_per_task =
      DivideUp(attempt.size.cpus_per_task, node.cpus_per_core) * node.cpus_per_core;
  Verdict verdict = JudgeAsAsked(rounded);
  return verdict.is_permanent() ? std::nullopt : std::optional(std::move(verdict));
}

// Slurm refuses or holds some jobs whose counts do not divide. They are given the nearest that do.
Attempt Search::WithEvenCounts(Attempt attempt) const {
  const SchedulingConfig& site = context().policy.scheduling();
  Size& size = attempt.size;
  if (MindsUnevenTasks(size, site) && size.tasks % size.nodes_of_tasks() == 0 &&
      (size.gpus == 0 || size.gpus_per_task == 0))
    size.tasks_per_node = size.tasks / size.nodes_of_tasks();
  if (site.binds_tasks_to_gpus && size.nodes > 1 && size.cpus_per_task > 0 &&
      size.cpus > size.cpus_per_task)
    size.cpus = DivideUp(size.cpus, size.cpus_per_task) * size.cpus_per_task;
  return attempt;
}

Verdict Search::Judge(const Attempt& asked) {
  const Attempt attempt = WithEvenCounts(asked);
  Verdict verdict = JudgeAsAsked(attempt);
  const Size& size = attempt.size;
  if (context().job != nullptr) return verdict;
  std::optional<Verdict> other;
  if (verdict.offer && cache_.request().keeps_way_of_memory &&
      context().policy.scheduling().miscounts_part_cores) {
    other = InWholeCores(attempt, *verdict.offer);
  } else if (!verdict.offer && (size.tasks > 0 || size.total_gpus > 0) && !size.has_exact_nodes()) {
    other = OnMoreNodes(attempt, verdict);
  }
  return other ? *std::move(other) : std::move(verdict);
}

void Search::Complete(const Attempt& asked, Rejection& rejection) {
  if (rejection.rule->complete == nullptr) return;
  const Attempt attempt = WithEvenCounts(asked);
  const Hardware& hardware =
      cache_.HardwareFor(attempt, rejection.permanent ? *ChoicesFor(attempt)[0] : *any_choice_);
  const JobTerms terms = TermsOf(attempt, hardware);
  rejection.rule->complete({context(), cache_.request(), attempt, hardware, terms},
                           StartFinder(cache_, attempt, hardware, terms.least_seconds()),
                           rejection);
}

std::optional<Offer> Search::Estimate(Attempt attempt, const Verdict& verdict, int64_t before) {
  attempt = WithEvenCounts(attempt);
  if (verdict.named_nodes > 0) {
    attempt.size.nodes = verdict.named_nodes;
    attempt.size.max_nodes = 0;
  }
  int64_t from = context().now;
  for (const Rejection& rejection : verdict.rejections)
    from = std::max(from, rejection.holds_until);
  std::optional<Offer> first;
  if (verdict.is_permanent() || from >= before || !context().disclosure.estimates ||
      context().waiting == nullptr || context().is_abandoned())
    return first;
  const How how = verdict.rejections.back().rule == &kGraceTimeRule ? How::kPreemption
                  : attempt.submission->reservation != nullptr      ? How::kReservation
                                                                    : How::kIdle;
  for (const NodeSet* choice : ChoicesFor(attempt)) {
    const Hardware& hardware = cache_.HardwareFor(attempt, *choice);
    if (!hardware.selection) continue;
    const JobTerms terms = TermsOf(attempt, hardware);
    const Facts facts{context(), cache_.request(), attempt, hardware, terms};
    const StartFinder finder(cache_, attempt, hardware, terms.least_seconds());
    if (!estimated_from_.emplace(PositionOf(facts, finder), from).second) continue;
    if (auto start = EstimateStart(cache_, facts, finder, from, first ? first->start : before))
      first = OfferMaker(cache_, attempt, hardware, terms, finder).ForLater(how, *std::move(start));
  }
  return first;
}

const Tres& Search::TresOf(const Attempt& attempt) {
  return cache_.HardwareFor(attempt, *any_choice_).demand.given;
}

uint64_t Search::TasksAtOnce(const Attempt& attempt) {
  const Inventory& inventory = context().inventory;
  const Hardware& hardware = cache_.HardwareFor(attempt, *any_choice_);
  if (!hardware.selection) return 0;
  uint64_t places = 0;
  (hardware.capable & inventory.up).ForEach([&](NodeId id) {
    places += hardware.shape->is_fixed() ? hardware.shape->TimesOn(inventory.nodes[id]) : 1;
  });
  uint64_t tasks = places / hardware.selection->nodes.size();
  if (const uint32_t own = cache_.request().array_limit; own > 0)
    tasks = std::min<uint64_t>(tasks, own);
  for (const AppliedLimit& limit : LimitsOn(inventory, attempt.submission->charge)) {
    const Measure measure = limit.rule().measure;
    const uint64_t each = measure == Measure::kRunningJobs ? 1
                          : measure == Measure::kAmount
                              ? hardware.demand.given.Count(limit.resource()).value_or(0)
                              : 0;
    if (limit.rule().pool != Pool::kJob && each > 0 && context().disclosure.ShowsLimit(limit))
      tasks = std::min(tasks, limit.value / each);
  }
  return tasks;
}

std::pair<NodeSet, const NodeSearch*> Search::OpenNodes(const Attempt& attempt) {
  const StartFinder finder(cache_, attempt, cache_.HardwareFor(attempt, *any_choice_),
                           attempt.seconds);
  return {finder.OpenNodes(), &finder.node_search()};
}

}  // namespace slurmlens::fit
