#include "fit/search/as_written.h"

#include "fit/search/answer.h"
#include "fit/words/flags.h"

namespace slurmlens::fit {
namespace {

bool NeedsNoFlag(const Request& request, const Submission& submission) {
  const ReservedNodes* reserved = submission.reservation;
  return (!request.partitions.empty() || submission.partition().partition->is_default == true) &&
         (!request.account.empty() || !submission.options.name_account) &&
         (!request.qos.empty() || !submission.options.name_qos) &&
         (!request.reservation.empty() || reserved == nullptr ||
          reserved->reservation->is_magnetic);
}

bool StartsUnchanged(const Request& request, const Offer& offer) {
  const GpuKind* kind = offer.attempt.kind;
  // `sbatch` refuses GPUs for each task unless it can tell the tasks.
  const bool lacks_tasks = LacksTasks(request.size) &&
                           (request.size.tasks_per_node == 0 || !request.size.has_exact_nodes());
  return !offer.additions.are_needed() && offer.attempt.size == request.size && !lacks_tasks &&
         (kind == nullptr || kind->is_any() || !kind->type.empty());
}

}  // namespace

AsWritten JudgeAsWritten(Search& search, const Request& request,
                         std::span<const Submission> submissions) {
  const FitContext& context = search.context();
  AsWritten written;
  std::vector<const PartitionPolicy*> accepting;
  for (const Submission& submission : submissions) {
    if (!NeedsNoFlag(request, submission)) continue;
    if (written.submission == nullptr) written.submission = &submission;
    for (const GpuKind* kind : KindsFor(context.inventory, request, submission.partition())) {
      const Attempt attempt{request.size, request.seconds, &submission, kind};
      Verdict verdict = search.Judge(attempt);
      written.starts |= verdict.offer && StartsUnchanged(request, *verdict.offer);
      if (!verdict.is_permanent() && !Contains(accepting, &submission.partition()))
        accepting.push_back(&submission.partition());
      if (verdict.offer ||
          (written.rejection && (verdict.is_permanent() || !written.rejection->permanent)))
        continue;
      search.Complete(attempt, written.rejection.emplace(verdict.rejections[0]));
    }
  }
  if (context.policy.scheduling().needs_all_partitions &&
      accepting.size() < request.partitions.size())
    written.starts = false;
  if (!written.starts && !written.rejection && written.submission != nullptr && accepting.empty())
    written.rejection = {&kGpuModelRule, /*permanent=*/true, written.submission->charge};
  return written;
}

std::vector<std::string> FlagsChanged(const Inventory& inventory, const Request& request,
                                      const AsWritten& written, const Offer& offer) {
  const Submission& submission =
      written.submission != nullptr ? *written.submission : *offer.attempt.submission;
  const std::vector<const GpuKind*> kinds =
      KindsFor(inventory, request, offer.attempt.submission->partition());
  const Offer unchanged{
      .attempt = {request.size, request.seconds, &submission, kinds.empty() ? nullptr : kinds[0]},
      .nodes = offer.nodes,
      .seconds = request.seconds};
  std::vector<std::string> own = SbatchFlags(inventory, request, unchanged);
  std::erase_if(own, [&](const std::string& flag) {
    const std::string_view name = Cut(flag, '=').first;
    if (written.submission == nullptr && (name == "--partition" || name == "--account" ||
                                          name == "--qos" || name == "--reservation"))
      return true;
    return (name == "--ntasks" && request.size.tasks == 0) ||
           (name == "--constraint" && request.constraint.empty()) ||
           (name == "--partition" && request.partitions.size() > 1);
  });
  const Size& size = request.size;
  if (size.nodes == 0 && size.tasks == 0 && size.total_gpus == 0) own.emplace_back("--nodes=1");
  std::vector<std::string> flags = SbatchFlags(inventory, request, offer);
  std::erase_if(flags, [&](const std::string& flag) { return Contains(own, flag); });
  return flags;
}

}  // namespace slurmlens::fit
