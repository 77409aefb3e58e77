#include "api/messages/disclosure.h"
#include "api/messages/freshness.h"
#include "api/messages/limit_blockers.h"
#include "api/messages/sentences.h"
#include "api/methods/answers.h"
#include "api/requests/access.h"
#include "api/requests/fit_request.h"
#include "base/shell.h"
#include "fit/rules/unchecked.h"
#include "fit/search/nearest.h"
#include "fit/search/submissions.h"
#include "fit/words/flags.h"
#include "fit/words/words.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxPartitionsForNearest = 32;
constexpr size_t kMaxBytesOfOffers = size_t{512} * 1024;

void FillFit(const fit::FitContext& context, const fit::Request& request, const fit::Offer& offer,
             v1::PartitionFit& out) {
  const fit::Submission& submission = *offer.attempt.submission;
  out.set_name(submission.partition().name());
  for (const fit::NodeId node : offer.nodes)
    out.add_nodes(context.inventory.nodes[node].node->name);
  if (!submission.options.account.empty()) out.set_account(submission.options.account);
  if (!submission.options.qos.empty()) out.set_qos(submission.options.qos);
  if (!offer.gpu_model.empty()) out.mutable_gpu_model()->assign(offer.gpu_model);
  std::vector<std::string> flags = fit::SbatchFlags(context.inventory, request, offer);
  out.set_command("sbatch " + ShellLine(flags));
  for (std::string& flag : flags) out.add_sbatch_flags(std::move(flag));
  out.set_matching_nodes(offer.matching_nodes);
  out.mutable_how()->assign(fit::kHowNames[static_cast<size_t>(offer.how)]);
  if (submission.reservation != nullptr)
    out.set_reservation(submission.reservation->reservation->name);
  if (const std::optional<bool> preemptible = IsPreemptible(context, submission))
    out.set_preemptible(*preemptible);
  if (offer.start > 0) out.mutable_expected_start_time()->set_seconds(offer.start);
}

void AddSentence(std::string_view sentence, std::string& text) {
  if (!sentence.empty()) text.append(text.empty() ? "" : " ").append(sentence);
}

absl::Status CheckNodeCount(const fit::Request& request, const fit::Constraint& constraint) {
  uint64_t counted = 0;
  for (const fit::CountedNodes& one : constraint.counted) counted += one.count;
  const uint64_t most = std::max(request.size.nodes, request.size.max_nodes);
  if (most > 0 && counted > most)
    return Invalid("nodes: the constraint counts {} nodes, which is more than {}", counted, most);
  return absl::OkStatus();
}

// Returns its description with its marks, or nothing if there is none.
std::string AddNearest(fit::Search& search, const v1::FindCapacityRequest& asked,
                       const fit::Request& request, std::vector<fit::Submission> tried,
                       v1::FindCapacityResponse& out) {
  const std::optional<fit::Nearest> similar = fit::FindNearest(search, request, std::move(tried));
  if (!similar) return "";
  // It is asked as a caller would ask it, so that both get the same.
  const v1::FindCapacityRequest message = WithChanges(asked, similar->request);
  fit::Request nearest = similar->request;
  nearest.size.nodes = message.nodes();
  if (!ReadRequest(message, search.context().data.gpu_gres()).ok() ||
      !CheckNodeCount(nearest, search.constraint()).ok())
    return "";
  // Any offer will do, where finding the best would take as long as the answer itself.
  if (search.context().policy.partitions().size() > kMaxPartitionsForNearest)
    nearest.partitions = {similar->partition->name()};
  const std::vector<fit::Submission> submissions = SubmissionsFor(search, nearest);
  const std::vector<fit::Offer> offers = FindOffers(search, nearest, submissions);
  if (offers.empty()) return "";
  *out.mutable_nearest()->mutable_request() = message;
  FillFit(search.context(), nearest, offers[0], *out.mutable_nearest()->mutable_partition());
  std::string text = fmt::format("The nearest that fits: {}.",
                                 DescribeOffer(search.context().inventory, offers[0]));
  AddSentence(DescribeTerms(search.context(), offers[0]), text);
  v1::Sentences& description = *out.mutable_nearest()->mutable_description();
  SetSentences(text, *description.mutable_text(), description);
  return text;
}

// Returns the explanation so far, with its marks.
std::string FillAnswer(const fit::FitContext& context, const fit::Request& request,
                       const fit::Answer& answer, v1::FindCapacityResponse& out) {
  out.set_fits(!answer.offers.empty());
  out.set_never(answer.never);
  size_t bytes = 0;
  for (const fit::Offer& offer : out.fits() ? answer.offers : answer.later) {
    if (bytes > kMaxBytesOfOffers) {
      AddWarning("reply_cut", "the offers of further partitions are left out; name a partition",
                 *out.mutable_snapshot());
      break;
    }
    v1::PartitionFit& fit = out.fits() ? *out.add_partitions() : *out.add_later();
    FillFit(context, request, offer, fit);
    bytes += fit.ByteSizeLong();
  }
  std::string text;
  if (out.fits()) {
    text = fmt::format("It fits now: {}.", DescribeOffer(context.inventory, answer.offers[0]));
    AddSentence(DescribeTerms(context, answer.offers[0]), text);
  }
  for (const fit::Rejection& rejection : answer.rejections) {
    const std::string words =
        FillBlocker(rejection, /*to_owner=*/true, &request, *out.add_blockers());
    if (text.empty())
      text = (answer.never ? "It will never fit. " : "It does not fit now. ") + words;
  }
  for (std::string& phrase : Unchecked(context, request, answer))
    out.add_unchecked(std::move(phrase));
  SetSentences(text, *out.mutable_verdict()->mutable_text(), *out.mutable_verdict());
  if (answer.later.empty()) return text;
  AddSentence(
      fmt::format(
          "It could start at about {} in partition {}; that is an estimate from time limits.",
          MarkTime(answer.later[0].start), MarkPartition(out.later(0).name())),
      text);
  return text;
}

}  // namespace

Outcome<v1::FindCapacityResponse> FindCapacity(const Context& context,
                                               const v1::FindCapacityRequest& message) {
  ASSIGN_OR_RETURN(fit::Request request, ReadRequest(message, context.data->rules.gpu_gres));
  RETURN_IF_ERROR(context.NodesAndPartitions().status());
  for (const std::string& name : request.partitions)
    RETURN_IF_ERROR(context.NodePartition(name).status());
  v1::FindCapacityResponse response;
  v1::Snapshot& snapshot = *response.mutable_snapshot();
  DescribeSnapshot(context, Needs::kNodes, snapshot);
  RETURN_IF_ERROR(RequireFreshRules(context, snapshot));
  if (const auto read = RulesReadAt(context)) SetTime(*read, *response.mutable_rules_read_at());
  ASSIGN_OR_RETURN(const Asker asker, AskerFor(context, message.user(), snapshot));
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
  std::vector<fit::Submission> submissions = SubmissionsFor(search, request);
  const fit::Answer answer = FindAnswer(search, request, submissions);
  if (context.IsAbandoned()) return absl::CancelledError();
  std::string text = FillAnswer(fit_context, request, answer, response);
  if (!response.fits())
    AddSentence(AddNearest(search, message, request, std::move(submissions), response), text);
  SetSentences(text, *response.mutable_explanation(), response);
  return response;
}

}  // namespace slurmlens::api
