#include "api/messages/disclosure.h"
#include "api/messages/freshness.h"
#include "api/messages/limit_blockers.h"
#include "api/messages/offers.h"
#include "api/messages/sentences.h"
#include "api/messages/start_estimates.h"
#include "api/methods/answers.h"
#include "api/requests/access.h"
#include "api/requests/fit_request.h"
#include "base/shell.h"
#include "base/utf8.h"
#include "fit/search/as_written.h"
#include "fit/search/smaller_request.h"
#include "fit/search/submissions.h"
#include "fit/words/words.h"
#include "sbatch/commands.h"
#include "usage/descriptions/array_end.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxPartitionsForNearest = 32;
constexpr size_t kMaxBytesOfOffers = size_t{512} * 1024;

absl::Status CheckNodeCount(const fit::Request& request, const fit::Constraint& constraint) {
  uint64_t counted = 0;
  for (const fit::CountedNodes& one : constraint.counted) counted += one.count;
  const uint64_t most = std::max(request.size.nodes, request.size.max_nodes);
  if (most > 0 && counted > most)
    return Invalid("nodes: the constraint counts {} nodes, which is more than {}", counted, most);
  return absl::OkStatus();
}

// Its functions return their sentences, with marks.
class FitReply {
 public:
  FitReply(const Context& call, fit::Search& search, const sbatch::AskedJob& job,
           const fit::Request& request, bool is_for_caller, v1::FindCapacityResponse& out)
      : call_(call),
        search_(search),
        context_(search.context()),
        job_(job),
        request_(request),
        is_for_caller_(is_for_caller),
        submissions_(SubmissionsFor(search, request)),
        answer_(FindAnswer(search, request, submissions_)),
        out_(out) {}

  void Fill(bool has_script) {
    if (has_script) written_ = JudgeAsWritten(search_, request_, submissions_);
    out_.set_fits(!answer_.offers.empty());
    std::string text = out_.fits() ? AddOffers() : AddRefusal();
    SetSentences(text, *out_.mutable_verdict());
    out_.mutable_unchecked()->Assign(unchecked_.phrases.begin(), unchecked_.phrases.end());
    if (!out_.fits()) {
      AddSentence(AddLater(), text);
      AddSentence(AddNearest(), text);
    }
    if (written_) AddSentence(AddAsWritten(*written_), text);
    out_.set_may_be_refused(unchecked_.may_be_refused);
    SetSentences(text, *out_.mutable_explanation(), out_);
  }

 private:
  void AddTimes(const fit::Request& offered, const fit::Offer& offer, v1::PartitionFit& fit) {
    if (offer.start > 0) {
      const fit::Tres& tres = search_.TresOf(offer.attempt);
      const PlannedWait plan{
          SecondsUntil(offer.start, context_.now), static_cast<uint32_t>(tres.gpus),
          static_cast<uint32_t>(tres.cpus),
          offer.seconds < fit::kNoEnd ? static_cast<uint32_t>(offer.seconds) : 0};
      FillStartEstimate(call_, fit.name(), context_.now, plan, *fit.mutable_start_estimate());
    }
    if (offered.array_tasks == 1) return;
    const usage::ArrayStart start{
        std::max(context_.now, fit.start_estimate().latest_time().seconds()),
        search_.TasksAtOnce(offer.attempt)};
    if (const auto end = EndOfNewArray(start, offered.array_tasks, offer.seconds))
      fit.mutable_last_task_end_time()->set_seconds(*end);
  }

  // Returns what it costs.
  std::vector<fit::Cost> AddOffer(const fit::Request& offered, const fit::Offer& offer,
                                  v1::PartitionFit& fit) {
    FillOffer(context_, job_, offered, offer, fit);
    AddTimes(offered, offer, fit);
    std::vector<fit::Cost> costs = CostsOf(context_, request_, offer);
    FillCosts(costs, *fit.mutable_costs());
    const fit::Unchecked own = UncheckedOfOffer(context_, offered, offer);
    if (out_.fits()) {
      unchecked_.Add(own);
    } else {
      fit.mutable_unchecked()->Assign(own.phrases.begin(), own.phrases.end());
    }
    return costs;
  }

  // Returns what the first costs.
  std::vector<fit::Cost> AddEach(std::span<const fit::Offer> offers,
                                 google::protobuf::RepeatedPtrField<v1::PartitionFit>& fits) {
    std::vector<fit::Cost> first;
    size_t bytes = 0;
    for (const fit::Offer& offer : offers) {
      if (bytes > kMaxBytesOfOffers) {
        AddWarning("reply_cut", "the offers of further partitions are left out; name a partition",
                   *out_.mutable_snapshot());
        break;
      }
      std::vector<fit::Cost> costs = AddOffer(request_, offer, *fits.Add());
      if (bytes == 0) first = std::move(costs);
      bytes += fits.rbegin()->ByteSizeLong();
    }
    return first;
  }

  void NoteChanges(const fit::Offer& offer) {
    if (!written_ || written_->starts) return;
    const std::vector<std::string> flags =
        Respelled(job_, FlagsChanged(context_.inventory, request_, *written_, offer));
    out_.mutable_changed_flags()->Assign(flags.begin(), flags.end());
  }

  std::string AddOffers() {
    const std::vector<fit::Cost> costs = AddEach(answer_.offers, *out_.mutable_partitions());
    const fit::Offer& best = answer_.offers[0];
    NoteChanges(best);
    const std::string offer = DescribeOffer(context_.inventory, request_, best);
    std::string text = unchecked_.phrases.empty()
                           ? fmt::format("It fits now: {}.", offer)
                           : fmt::format("It should fit now, though {}. It would have {}.",
                                         DescribeUnchecked(unchecked_), offer);
    AddSentence(DescribeTerms(context_, request_, best, costs), text);
    return text;
  }

  std::string AddRefusal() {
    unchecked_ = UncheckedOfRefusal(search_, request_, submissions_, answer_.rejections);
    const bool is_permanent = answer_.rejections[0].permanent;
    out_.set_never(is_permanent && !unchecked_.may_loosen);
    std::string text = is_permanent ? "It will never fit." : "It does not fit now.";
    if (!unchecked_.phrases.empty())
      text = fmt::format("It should {}, though {}.", is_permanent ? "never fit" : "have to wait",
                         DescribeUnchecked(unchecked_));
    for (const fit::Rejection& rejection : answer_.rejections) {
      const std::string words =
          FillBlocker(rejection, is_for_caller_, &request_, *out_.add_blockers());
      if (out_.blockers_size() == 1) AddSentence(words, text);
    }
    return text;
  }

  std::string AddLater() {
    AddEach(answer_.later, *out_.mutable_later());
    if (answer_.later.empty()) return "";
    if (const v1::StartEstimate& start = out_.later(0).start_estimate(); start.basis() != "plan") {
      return fmt::format(
          "It is likely to start about {} in partition {}; nine in ten such jobs start by {}.",
          MarkTime(start.likely_time().seconds()), MarkPartition(out_.later(0).name()),
          MarkTime(start.latest_time().seconds()));
    }
    return fmt::format(
        "It should start by {} in partition {}; that is an estimate from time limits.",
        MarkTime(answer_.later[0].start), MarkPartition(out_.later(0).name()));
  }

  std::string AddNearest() {
    const std::optional<fit::SmallerRequest> similar =
        FindSmallerRequest(search_, request_, submissions_);
    if (!similar) return "";
    // It is asked as a caller would ask it, so that both get the same.
    const v1::FindCapacityRequest message = WithChanges(job_.request, similar->request);
    fit::Request nearest = similar->request;
    nearest.size.nodes = message.nodes();
    if (!ReadRequest(message, context_.data.gpu_gres()).ok() ||
        !CheckNodeCount(nearest, search_.constraint()).ok())
      return "";
    // Any offer will do, where finding the best would take as long as the answer itself.
    if (context_.policy.partitions().size() > kMaxPartitionsForNearest)
      nearest.partitions = {similar->partition->name()};
    const std::vector<fit::Submission> submissions = SubmissionsFor(search_, nearest);
    const std::vector<fit::Offer> offers = FindOffers(search_, nearest, submissions);
    if (offers.empty()) return "";
    v1::NearestFit& out = *out_.mutable_nearest();
    *out.mutable_request() = message;
    const std::vector<fit::Cost> costs = AddOffer(nearest, offers[0], *out.mutable_partition());
    NoteChanges(offers[0]);
    std::string text = fmt::format("The nearest that {}: {}.",
                                   out.partition().unchecked().empty() ? "fits" : "should fit",
                                   DescribeOffer(context_.inventory, nearest, offers[0]));
    AddSentence(DescribeTerms(context_, nearest, offers[0], costs), text);
    SetSentences(text, *out.mutable_description());
    return text;
  }

  std::string AddAsWritten(const fit::AsWritten& written) {
    out_.set_as_written(written.starts && job_.refusals.empty());
    std::string text;
    if (out_.as_written()) {
      text = unchecked_.phrases.empty() ? "It starts as written." : "It should start as written.";
    } else {
      text = "As written, it does not start now.";
      for (const std::string& refusal : job_.refusals) AddSentence(refusal + ".", text);
    }
    // The verdict has the reason of a request that does not fit at all.
    if (!written.starts && out_.fits() && written.submission == nullptr)
      AddSentence("Slurm's defaults would send it where it may not go.", text);
    if (!written.starts && out_.fits() && written.rejection)
      AddSentence(
          written.rejection->rule->describe(*written.rejection, {is_for_caller_, &request_}), text);
    if (!out_.changed_flags().empty()) {
      const std::vector<std::string> flags(out_.changed_flags().begin(),
                                           out_.changed_flags().end());
      AddSentence(fmt::format("{} {}.", out_.fits() ? "It needs" : "The nearest differs by",
                              Printable(ShellLine(flags))),
                  text);
    }
    SetSentences(text, *out_.mutable_as_written_description());
    return text;
  }

  const Context& call_;
  fit::Search& search_;
  const fit::FitContext& context_;
  const sbatch::AskedJob& job_;
  const fit::Request& request_;
  const bool is_for_caller_;
  const std::vector<fit::Submission> submissions_;
  const fit::Answer answer_;
  std::optional<fit::AsWritten> written_;
  fit::Unchecked unchecked_;
  v1::FindCapacityResponse& out_;
};

Outcome<v1::FindCapacityResponse> FindCapacityFor(const Context& context,
                                                  const sbatch::AskedJob& job, bool has_script) {
  const v1::FindCapacityRequest& message = job.request;
  ASSIGN_OR_RETURN(fit::Request request,
                   ReadRequest(message, context.data->rules.gpu_gres, job.amends_gres));
  request.unjudged.insert(request.unjudged.end(), job.unjudged.begin(), job.unjudged.end());
  request.keeps_way_of_memory = job.keeps_way_of_memory;
  request.size.has_mincpus = job.has_mincpus;
  const sbatch::GivenOption* exclusive = FindGiven(job.in_force, "exclusive");
  request.owns_nodes = exclusive != nullptr && EqualsIgnoringCase(exclusive->value, "user");
  RETURN_IF_ERROR(context.NodesAndPartitions().status());
  for (const std::string& name : request.partitions)
    RETURN_IF_ERROR(context.NodePartition(name).status());
  v1::FindCapacityResponse response;
  v1::Snapshot& snapshot = *response.mutable_snapshot();
  DescribeSnapshot(context, Needs::kNodes, snapshot);
  RETURN_IF_ERROR(RequireFreshRules(context, snapshot));
  if (const auto read = RulesReadAt(context)) SetTime(*read, *response.mutable_rules_read_at());
  ASSIGN_OR_RETURN(const Asker asker, AskerFor(context, message.user(), snapshot));
  const std::string& user = asker.submitter.user;
  ASSIGN_OR_RETURN(const std::string caller, user.empty() ? std::string() : NameOfCaller(context));
  if (!context.snapshot().layout.reservations || !context.visibility.has_all_reservations) {
    AddWarning("reservations_unknown",
               "the daemon cannot read reservations, so one may begin within the time limit",
               snapshot);
  }

  fit::FitContext fit_context(*context.data, context.Now(), context.visibility.has_all_jobs,
                              asker.submitter,
                              DisclosureFor(context, asker.submitter, asker.is_caller));
  fit_context.is_abandoned = [&] { return context.IsAbandoned(); };
  RETURN_IF_ERROR(ResolveNames(context, fit_context, message, request));
  const fit::Inventory& inventory = fit_context.inventory;
  const auto constraint =
      fit::ReadConstraint(request.constraint, inventory.all,
                          [&](std::string_view feature) { return inventory.NodesWith(feature); });
  RETURN_IF_ERROR(Annotate("constraint", constraint.status()));
  RETURN_IF_ERROR(CheckNodeCount(request, *constraint));
  fit::Search search(fit_context, request, *constraint);
  FitReply(context, search, job, request, /*is_for_caller=*/caller == user, response)
      .Fill(has_script);
  if (context.IsAbandoned()) return absl::CancelledError();
  response.mutable_notices()->Add(job.refusals.begin(), job.refusals.end());
  response.mutable_notices()->Add(job.notices.begin(), job.notices.end());
  return response;
}

}  // namespace

Outcome<v1::FindCapacityResponse> FindCapacity(const Context& context,
                                               const v1::FindCapacityRequest& message) {
  const ControllerConfig* config = context.snapshot().layout.config.get();
  ASSIGN_OR_RETURN(
      const sbatch::AskedJob job,
      sbatch::ReadAskedJob(message, config != nullptr ? sbatch::Cluster{config->cluster_name,
                                                                        config->scheduling.release}
                                                      : sbatch::Cluster()));
  Outcome<v1::FindCapacityResponse> reply =
      FindCapacityFor(context, job, !message.script().empty());
  if (!reply.failed()) return reply;
  return NameOption(job, reply.error());
}

}  // namespace slurmlens::api
