#include "api/messages/offers.h"

#include "base/mentions.h"
#include "fit/search/answer.h"
#include "fit/words/flags.h"
#include "sbatch/commands.h"

namespace slurmlens::api {

void FillCosts(std::span<const fit::Cost> costs,
               google::protobuf::RepeatedPtrField<v1::Cost>& out) {
  for (const fit::Cost& cost : costs) {
    v1::Cost& message = *out.Add();
    message.mutable_kind()->assign(cost.kind);
    message.set_message(ReadMentions(cost.sentence).text);
    if (cost.asked) message.set_asked(*cost.asked);
    if (cost.offered) message.set_offered(*cost.offered);
  }
}

void FillOffer(const fit::FitContext& context, const sbatch::AskedJob& job,
               const fit::Request& request, const fit::Offer& offer, v1::PartitionFit& out) {
  const fit::Submission& submission = *offer.attempt.submission;
  out.set_name(submission.partition().name());
  for (const fit::NodeId node : offer.nodes)
    out.add_nodes(context.inventory.nodes[node].node->name);
  if (!submission.options.account.empty()) out.set_account(submission.options.account);
  if (!submission.options.qos.empty()) out.set_qos(submission.options.qos);
  if (!offer.gpu_model.empty()) out.mutable_gpu_model()->assign(offer.gpu_model);
  out.set_matching_nodes(offer.matching_nodes);
  out.mutable_how()->assign(fit::kHowNames[static_cast<size_t>(offer.how)]);
  if (submission.reservation != nullptr)
    out.set_reservation(submission.reservation->reservation->name);
  if (const std::optional<bool> preemptible = IsPreemptible(context, submission))
    out.set_preemptible(*preemptible);
  if (offer.start > 0) out.mutable_expected_start_time()->set_seconds(offer.start);
  sbatch::SetCommands(job, fit::SbatchFlags(context.inventory, request, offer), out);
}

}  // namespace slurmlens::api
