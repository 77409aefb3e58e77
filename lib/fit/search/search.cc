#include "fit/search/search.h"

#include "fit/rules/trial.h"

namespace slurmlens::fit {
namespace {

constexpr int kMaxWidenings = 6;

}  // namespace

Search::Search(const FitContext& context, const Request& request, const Constraint& constraint)
    : context_(context),
      request_(request),
      constraint_(constraint),
      not_excluded_(context.inventory.all),
      choices_(context.inventory, constraint),
      any_choice_(&choices_.any()) {
  for (const NodeId node : request.excluded_nodes) not_excluded_.Remove(node);
}

NodeSearch& Search::NodeSearchFor(const Attempt& attempt, bool oversubscribe) {
  const Submission& submission = *attempt.submission;
  const Shape shape(attempt.size, attempt.kind, submission.partition(), context_.policy);
  Sharing sharing = Sharing::In(submission.partition(), oversubscribe);
  sharing.user = submission.charge.user;
  if (!context_.policy.scheduling().mcs.empty()) sharing.account = submission.charge.account;
  if (submission.reservation != nullptr && !submission.reservation->cores.empty())
    sharing.reservation = submission.reservation;
  const auto known = std::find_if(searches_.rbegin(), searches_.rend(), [&](const NodeSearch& one) {
    return one.sharing() == sharing && one.shape() == shape;
  });
  return known != searches_.rend()
             ? *known
             : searches_.emplace_back(context_.inventory, shape, sharing, context_.now);
}

const Backlog& Search::BacklogOf(const Rank& rank) {
  const auto [known, is_new] = backlogs_.try_emplace({rank.qos, rank.Key()});
  if (is_new)
    known->second = context_.waiting != nullptr ? context_.waiting->BacklogOf(rank)
                                                : Backlog{.nodes = context_.inventory.NoNodes()};
  return known->second;
}

const Preemptor& Search::PreemptorOf(const Rank& rank) {
  const Preemptor*& known = preemptor_of_[{rank.qos, rank.Key()}];
  if (known == nullptr) {
    Preemptor preemptor(context_.inventory, rank, context_.now);
    const auto same = std::ranges::find(preemptors_, preemptor);
    known = same != preemptors_.end() ? &*same : &preemptors_.emplace_back(std::move(preemptor));
  }
  return *known;
}

// A limit on each node need not stop a job that Slurm may spread. It then names more nodes.
Verdict Search::Judge(const Attempt& attempt) {
  Verdict first = JudgeAsAsked(attempt);
  const Size& size = attempt.size;
  if (context_.job != nullptr || (size.tasks == 0 && size.total_gpus == 0) ||
      (size.nodes > 0 && size.max_nodes <= size.nodes))
    return first;
  Attempt wider = attempt;
  wider.size.max_nodes = 0;
  Verdict verdict = first;
  for (int round = 0; round < kMaxWidenings; ++round) {
    const auto over = std::ranges::find_if(verdict.rejections, [](const Rejection& one) {
      return one.kind == Rejection::Kind::kLimit &&
             one.limit.rule().measure == Measure::kAmountPerNode;
    });
    if (over == verdict.rejections.end()) break;
    // Slurm rounds the mean down.
    wider.size.nodes =
        std::max(verdict.nodes, over->needed * verdict.nodes / (over->limit.value + 1)) + 1;
    if (size.max_nodes > 0 && wider.size.nodes > size.max_nodes) break;
    verdict = JudgeAsAsked(wider);
    if (verdict.nodes != wider.size.nodes) break;
    verdict.named_nodes = wider.size.nodes;
    if (!verdict.is_permanent()) return verdict;
  }
  return first;
}

// A job on one node is within one choice wherever it runs.
std::span<const NodeSet* const> Search::ChoicesFor(const Attempt& attempt) {
  if (constraint_.choices.size() == 1 ||
      (constraint_.counted.empty() && request_.required_nodes.size() <= 1 &&
       NodeSearchFor(attempt, request_.oversubscribe).shape().max_nodes() == 1))
    return {&any_choice_, 1};
  return choices_.In(attempt.submission->partition());
}

Verdict Search::JudgeAsAsked(const Attempt& attempt) {
  if (context_.is_abandoned()) {
    return {.rejections = {{.kind = Rejection::Kind::kAccess,
                            .permanent = true,
                            .charge = attempt.submission->charge}}};
  }
  std::optional<Verdict> best;
  const auto cost = [](const Verdict& verdict) {
    return std::tuple(!verdict.offer, verdict.is_permanent(),
                      verdict.offer ? verdict.offer->how : How::kIdle);
  };
  for (const NodeSet* choice : ChoicesFor(attempt)) {
    Verdict verdict = Trial(*this, attempt, *choice).Judge();
    if (!best || cost(verdict) < cost(*best)) best = std::move(verdict);
    if (best->offer && best->offer->how == How::kIdle) break;
  }
  for (Rejection& rejection : best->rejections) context_.disclosure.Apply(rejection);
  return *std::move(best);
}

std::optional<Offer> Search::Estimate(Attempt attempt, const Verdict& verdict, int64_t before) {
  if (verdict.named_nodes > 0) {
    attempt.size.nodes = verdict.named_nodes;
    attempt.size.max_nodes = 0;
  }
  std::optional<Offer> first;
  if (verdict.is_permanent() || !context_.disclosure.estimates || context_.waiting == nullptr ||
      context_.is_abandoned())
    return first;
  for (const NodeSet* choice : ChoicesFor(attempt)) {
    std::optional<Offer> offer =
        Trial(*this, attempt, *choice).Estimate(verdict, first ? first->start : before);
    if (offer) first = std::move(offer);
  }
  return first;
}

std::pair<NodeSet, const NodeSearch*> Search::OpenNodes(const Attempt& attempt) {
  return Trial(*this, attempt, *any_choice_).OpenNodes();
}

}  // namespace slurmlens::fit
